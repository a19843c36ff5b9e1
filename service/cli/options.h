// The flags of `detent serve`, and their DETENT_* variables.
#ifndef DT_SERVICE_OPTIONS_H
#define DT_SERVICE_OPTIONS_H

#include "core/limits.h"
#include "core/names.h"

#include <getopt.h>
#include <stdio.h>

enum { DT_EXIT_WRONG_CALL = 2, DT_FLAG_REPEATS_MAX = 256, DT_FIRST_FLAG = 256 };

typedef struct dt_flag_list {
    dt_bytes items[DT_FLAG_REPEATS_MAX];
    size_t count;
} dt_flag_list;

// The texts point into the arguments and the environment.
typedef struct dt_options {
    const char *listen;
    const char *metrics_listen; // NULL if there is none.
    const char *store;
    const char *advertise; // NULL for the address that it listens on.
    const char *key_file;  // NULL if there is none.
    dt_flag_list worlds;
    dt_flag_list origins;
    dt_flag_list proxies;
    int log_level;
    int log_format;
    int64_t drain_delay_ms;
    int64_t drain_timeout_ms;
    int64_t lease_ms;
    int64_t rebalance_after_ms;
    dt_limits limits;
} dt_options;

// Flag number `index` of a command, for getopt_long.
#define DT_FLAG(name, index) \
    ((struct option){name, required_argument, NULL, DT_FIRST_FLAG + (index)})

// Reads the argument at `optind`. Returns its flag's index, with the value or NULL in `optarg`, or
// -1 if it is none of these flags.
int dt_next_flag(int argc, char **argv, const struct option *known);
// A flag wins over its variable. `argv[0]` is the command. False after a complaint.
bool dt_options_read(dt_options *options, int argc, char **argv);
void dt_options_describe(FILE *out);

#endif
