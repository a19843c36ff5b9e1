#include "cli/backup.h"

#include "cli/options.h"
#include "observe/logs.h"
#include "store/store.h"

#include <stdlib.h>

static int wrong_call(const char *problem, const char *argument) {
    dt_complain("%s%s; the call is: detent backup --store STORE FILE", problem, argument);
    return DT_EXIT_WRONG_CALL;
}

int dt_backup_command(int argc, char **argv) {
    static const char joined[] = "--store=";
    const char *store = getenv("DETENT_STORE");
    const char *file = NULL;
    if (!store || !store[0]) {
        store = "detent.db";
    }
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--store") == 0) {
            if (++i == argc) {
                return wrong_call("--store needs a value", "");
            }
            store = argv[i];
        } else if (strncmp(argv[i], joined, sizeof joined - 1) == 0) {
            store = argv[i] + sizeof joined - 1;
        } else if (argv[i][0] == '-' || file) {
            return wrong_call("unexpected argument ", argv[i]);
        } else {
            file = argv[i];
        }
    }
    if (!file || !file[0]) {
        return wrong_call("the file to write is missing", "");
    }
    char message[DT_STORE_MESSAGE_BYTES];
    if (!dt_store_backup(store, file, message)) {
        dt_complain("%s", message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
