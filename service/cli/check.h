// `detent check FILE… [--json]`: checks world files without a service.
#ifndef DT_CLI_CHECK_H
#define DT_CLI_CHECK_H

// argv[0] is "check". Returns the exit status: 0 with no errors, 1 with errors, 2 for a wrong call.
int dt_check_command(int argc, char **argv);

#endif
