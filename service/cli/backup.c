#include "cli/backup.h"

#include "store/store.h"

#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: detent backup [--store STORE] FILE\n"
    "\n"
    "Copies the store, as of one moment, to the new file FILE and checks the copy.\n"
    "The service may be running.\n"
    "\n"
    "  --store STORE  The store's file (DETENT_STORE; default detent.db).\n";

static int wrong_call(const char *problem, const char *argument) {
    fprintf(stderr, "detent backup: %s%s\n\n%s", problem, argument, usage);
    return 2;
}

int dt_backup_command(int argc, char **argv) {
    static const char joined[] = "--store=";
    const char *store = getenv("DETENT_STORE");
    const char *file = NULL;
    if (!store || !store[0]) {
        store = "detent.db";
    }
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(usage, stdout);
            return 0;
        }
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
        fprintf(stderr, "detent backup: %s\n", message);
        return 1;
    }
    return 0;
}
