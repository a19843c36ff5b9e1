// `detent backup --store STORE FILE`.
#ifndef DT_SERVICE_BACKUP_H
#define DT_SERVICE_BACKUP_H

// argv[0] is "backup". Returns the exit status: 0 done, 1 failed, 2 wrong call.
int dt_backup_command(int argc, char **argv);

#endif
