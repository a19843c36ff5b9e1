// The commands that work on a store without serving it: backup, accept-loss and copy.
#include "api/text.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "observe/logs.h"
#include "store/store.h"

#include <stdlib.h>

// Reads `--name VALUE` or `--name=VALUE` at `*index`, and moves past it.
static bool read_flag(int argc, char **argv, int *index, const char *name, const char **value) {
    dt_bytes rest = dt_string(argv[*index]);
    if (!dt_text_skip(&rest, dt_string(name))) {
        return false;
    }
    if (dt_text_skip(&rest, DT_LITERAL("="))) {
        *value = rest.data;
        return true;
    }
    if (rest.size || *index + 1 == argc) {
        return false;
    }
    *value = argv[++*index];
    return true;
}

static bool wrong_call(const char *command, bool takes_file, const char *problem,
                       const char *argument) {
    return dt_complain("%s%s; the call is: detent %s --store STORE%s", problem, argument, command,
                       takes_file ? " FILE" : "");
}

// `file` is NULL for a command that takes none. False after a complaint.
static bool read_call(int argc, char **argv, const char **store, const char **file) {
    *store = getenv("DETENT_STORE");
    *store = *store && **store ? *store : "detent.db";
    for (int i = 1; i < argc; i++) {
        if (read_flag(argc, argv, &i, "--store", store)) {
            continue;
        }
        if (strcmp(argv[i], "--store") == 0) {
            return wrong_call(argv[0], file, "--store needs a value", "");
        }
        if (argv[i][0] == '-' || !file || *file) {
            return wrong_call(argv[0], file, "unexpected argument ", argv[i]);
        }
        *file = argv[i];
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
    for (int i = 1; i < argc && is_right; i++) {
        is_right =
            read_flag(argc, argv, &i, "--from", &from) || read_flag(argc, argv, &i, "--to", &to);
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
