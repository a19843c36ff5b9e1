// Each takes its own name as `argv[0]`, and returns the exit status.
#ifndef DT_SERVICE_COMMANDS_H
#define DT_SERVICE_COMMANDS_H

int dt_serve_command(int argc, char **argv);
int dt_check_command(int argc, char **argv);
int dt_backup_command(int argc, char **argv);
int dt_accept_loss_command(int argc, char **argv);
int dt_copy_command(int argc, char **argv);
int dt_health_command(int argc, char **argv);

#endif
