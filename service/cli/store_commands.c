// The commands that work on a store without serving it: backup, accept-loss and copy.
#include "cli/commands.h"
#include "cli/options.h"
#include "observe/logs.h"
#include "store/store.h"

#include <stdlib.h>

static bool wrong_call(const char *command, bool takes_file, const char *problem,
                       const char *argument) {
    return dt_complain("%s%s; the call is: detent %s --store STORE%s", problem, argument, command,
                       takes_file ? " FILE" : "");
}

// `file` is NULL for a command that takes none. False after a complaint.
static bool read_call(int argc, char **argv, const char **store, const char **file) {
    *store = getenv("DETENT_STORE");
    *store = *store && **store ? *store : "detent.db";
    const struct option known[] = {DT_FLAG("store", 0), {0}};
    while (optind < argc) {
        const char *argument = argv[optind];
        if (dt_next_flag(argc, argv, known) == 0) {
            if (!(*store = optarg)) {
                return wrong_call(argv[0], file, "--store needs a value", "");
            }
        } else if (argument[0] == '-' || !file || *file) {
            return wrong_call(argv[0], file, "unexpected argument ", argument);
        } else {
            *file = argument;
        }
    }
    return !file || (*file && **file) ||
           wrong_call(argv[0], true, "the file to write is missing", "");
}

static int fail(const char *message) {
    dt_complain("%s", message);
    return EXIT_FAILURE;
}

int dt_backup_command(int argc, char **argv) {
    const char *store;
    const char *file = NULL;
    if (!read_call(argc, argv, &store, &file)) {
        return DT_EXIT_WRONG_CALL;
    }
    char message[DT_STORE_MESSAGE_BYTES];
    return dt_store_backup(store, file, message) ? EXIT_SUCCESS : fail(message);
}

int dt_accept_loss_command(int argc, char **argv) {
    const char *store;
    if (!read_call(argc, argv, &store, NULL)) {
        return DT_EXIT_WRONG_CALL;
    }
    bool was_lost;
    char message[DT_STORE_MESSAGE_BYTES];
    if (!dt_store_accept_loss(store, &was_lost, message)) {
        return fail(message);
    }
    puts(was_lost ? "the store can be served again, without what was in its log"
                  : "the store has lost no log, so nothing was changed");
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int dt_copy_command(int argc, char **argv) {
    const char *from = getenv("DETENT_FROM");
    const char *to = getenv("DETENT_TO");
    bool is_right = true;
    const struct option known[] = {DT_FLAG("from", 0), DT_FLAG("to", 1), {0}};
    while (optind < argc && is_right) {
        int index = dt_next_flag(argc, argv, known);
        *(index == 0 ? &from : &to) = optarg;
        is_right = index >= 0;
    }
    // No argument is repeated here, since a URL may hold a password.
    if (!is_right || !from || !to) {
        dt_complain("the call is: detent copy --from FILE --to postgres://...");
        return DT_EXIT_WRONG_CALL;
    }
    size_t count;
    char message[DT_STORE_MESSAGE_BYTES];
    if (!dt_store_copy(from, to, &count, message)) {
        return fail(message);
    }
    printf("copied %zu world%s\n", count, count == 1 ? "" : "s");
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
