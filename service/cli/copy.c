// detent copy: from a SQLite store into PostgreSQL.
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
        dt_complain("%s", message);
        return EXIT_FAILURE;
    }
    printf("copied %zu world%s\n", count, count == 1 ? "" : "s");
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
