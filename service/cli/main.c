#include "cli/commands.h"
#include "cli/options.h"
#include "observe/logs.h"

#include <stdlib.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"serve", dt_serve_command},   {"check", dt_check_command},
    {"backup", dt_backup_command}, {"copy", dt_copy_command},
    {"health", dt_health_command}, {"accept-loss", dt_accept_loss_command},
};

static void print_help(void) {
    fputs("Detent keeps the state of a multiplayer game's interactable objects, answers\n"
          "presses over HTTP, and pushes changes over WebSocket.\n"
          "\n"
          "Commands:\n"
          "  detent serve [FLAG]...\n"
          "      Serve until SIGTERM or SIGINT. Once ready, print the URL on standard\n"
          "      output. Logs go to standard error.\n"
          "  detent check FILE... [--json]\n"
          "      Report what is wrong with world documents, as text or as JSON.\n"
          "  detent backup --store STORE FILE\n"
          "      Copy a store to FILE, even while it is being served.\n"
          "  detent copy --from STORE --to STORE\n"
          "      Copy a SQLite store that is not being served into PostgreSQL.\n"
          "  detent accept-loss --store STORE\n"
          "      Let a SQLite store that has lost its log be served without it.\n"
          "  detent health [--listen HOST:PORT]\n"
          "      Ask the service at that address whether it is ready.\n"
          "  detent --version\n"
          "      Print the version.\n"
          "  detent --help\n"
          "      Print this text.\n"
          "\n"
          "The exit status is 0 for success, 1 for failure and 2 for a wrong call.\n"
          "\n"
          "Each flag of serve has a variable, which the flag overrides. In the variable of\n"
          "a flag that may be repeated, put commas between the values.\n"
          "\n"
          "Flags:\n",
          stdout);
    dt_options_describe(stdout);
}

static bool asks_for_help(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            return true;
        }
    }
    return strcmp(argv[1], "help") == 0;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        dt_complain(
            "name a command: serve, check, backup, copy, accept-loss or health; see detent --help");
        return DT_EXIT_WRONG_CALL;
    }
    if (asks_for_help(argc, argv)) {
        print_help();
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("detent " DT_VERSION);
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    for (size_t i = 0; i < DT_COUNT(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    dt_complain("there is no command '%s'; see detent --help", argv[1]);
    return DT_EXIT_WRONG_CALL;
}
