#include "cli/options.h"

#include "api/server.h"
#include "api/text.h"
#include "observe/logs.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

typedef enum flag_kind { FLAG_TEXT, FLAG_LIST, FLAG_WORD, FLAG_NUMBER } flag_kind;

typedef struct flag {
    const char *name;
    const char *placeholder;
    flag_kind kind;
    size_t offset;
    const char *help;
    const char *usual_text;
    const dt_names *words;
    // For a list: what is wrong with an item, or NULL.
    const char *(*find_fault)(dt_bytes item);
    int64_t usual, least, most;
} flag;

static const char *find_origin_fault(dt_bytes origin) {
    bool is_all = dt_bytes_equal(origin, DT_LITERAL("*"));
    dt_text_take(&origin, ':');
    bool is_origin = dt_text_skip(&origin, DT_LITERAL("//")) && origin.size &&
                     !memchr(origin.data, '/', origin.size) &&
                     !memchr(origin.data, '*', origin.size);
    return is_all || is_origin ? NULL : "* or an origin with no path, as in https://game.example";
}

static const char *find_proxy_fault(dt_bytes text) {
    dt_network network;
    return dt_network_parse(text, &network) ? NULL : "an address, or a range as in 10.0.0.0/8";
}

#define AT(member) offsetof(dt_options, member)
#define LIMIT_FLAG(member, name, usual_value, least_value, most_value, help) \
    {name, \
     "N", \
     FLAG_NUMBER, \
     AT(limits.member), \
     help, \
     .usual = (usual_value), \
     .least = (least_value), \
     .most = (most_value)},

// clang-format off
static const flag flags[] = {
    {"listen", "HOST:PORT", FLAG_TEXT, AT(listen),
     "The address for HTTP and WebSocket. Any but a loopback address needs a key. Port 0 picks a free one.",
     .usual_text = "127.0.0.1:7770"},
    {"metrics-listen", "HOST:PORT", FLAG_TEXT, AT(metrics_listen),
     "A further address, which serves only /metrics, to anyone, with no key."},
    {"store", "STORE", FLAG_TEXT, AT(store),
     "A SQLite file, which is created if need be; `memory`, which keeps nothing; or a postgres:// URL, which makes this a node of a cluster.",
     .usual_text = "detent.db"},
    {"world", "FILE", FLAG_LIST, AT(worlds),
     "A document to apply at the start, with prune, to the world named after the file."},
    {"key-file", "FILE", FLAG_TEXT, AT(key_file),
     "Keys, one a line. The first signs tokens. It is read again when it changes, and on SIGHUP. One key may also be given as DETENT_KEY."},
    {"cors-origin", "ORIGIN", FLAG_LIST, AT(origins),
     "An origin whose pages may call the service, or * for all.", .find_fault = find_origin_fault},
    {"trusted-proxy", "RANGE", FLAG_LIST, AT(proxies),
     "An address or range whose X-Forwarded-For header is believed.", .find_fault = find_proxy_fault},
    {"log-level", "LEVEL", FLAG_WORD, AT(log_level),
     "The least that is logged: debug, info, warn or error.",
     .usual_text = "info", .words = &dt_log_level_names},
    {"log-format", "FORMAT", FLAG_WORD, AT(log_format),
     "text, json, or auto for text on a terminal and JSON otherwise.",
     .usual_text = "auto", .words = &dt_log_format_names},
    {"drain-delay-ms", "N", FLAG_NUMBER, AT(drain_delay_ms),
     "After SIGTERM, how long to go on serving while /readyz fails.", .most = 3600000},
    {"drain-timeout-ms", "N", FLAG_NUMBER, AT(drain_timeout_ms),
     "After that, how long the last flush and the last answers may take.",
     .usual = 10000, .least = 10, .most = 3600000},
    {"advertise", "HOST:PORT", FLAG_TEXT, AT(advertise),
     "In a cluster, the address at which the other nodes reach this one. The default is that of --listen, with this machine's name in place of a wildcard."},
    {"lease-ms", "N", FLAG_NUMBER, AT(lease_ms),
     "In a cluster, how long after a node falls silent the others may take its worlds.",
     .usual = 6000, .least = 600, .most = 600000},
    {"rebalance-after-ms", "N", FLAG_NUMBER, AT(rebalance_after_ms),
     "In a cluster, how long another node must have been up before this one gives it worlds. 0 gives none.",
     .usual = 15000, .most = 86400000},
    DT_LIMITS(LIMIT_FLAG)
};
// clang-format on

enum { VARIABLE_BYTES = 64, HELP_COLUMNS = 80, HELP_INDENT = 6 };

static void name_variable(const flag *row, char out[VARIABLE_BYTES]) {
    snprintf(out, VARIABLE_BYTES, "DETENT_%s", row->name);
    for (; *out; out++) {
        *out = (char)(*out == '-' ? '_' : toupper((unsigned char)*out));
    }
}

static void *slot_of(dt_options *options, const flag *row) {
    return (char *)options + row->offset;
}

// `source` is the flag or the variable, as the user wrote it.
static bool add_item(dt_options *options, const flag *row, const char *source, dt_bytes item) {
    dt_flag_list *list = slot_of(options, row);
    const char *wanted = row->find_fault ? row->find_fault(item) : NULL;
    if (wanted) {
        return dt_complain("%s takes %s, not '%.*s'", source, wanted, DT_PRINT(item));
    }
    if (list->count == DT_FLAG_REPEATS_MAX) {
        return dt_complain("%s takes at most %d values", source, DT_FLAG_REPEATS_MAX);
    }
    list->items[list->count++] = item;
    return true;
}

static bool set_number(dt_options *options, const flag *row, const char *source, const char *text) {
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (errno || *end || !isdigit((unsigned char)text[0]) || value < row->least ||
        value > row->most) {
        return dt_complain("%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                           source, row->least, row->most, text);
    }
    *(int64_t *)slot_of(options, row) = value;
    return true;
}

static bool set_word(dt_options *options, const flag *row, const char *source, const char *text) {
    int word = dt_name_find(row->words, dt_string(text));
    if (word < 0) {
        char words[128] = "";
        for (int i = 0; i < row->words->count; i++) {
            size_t size = strlen(words);
            snprintf(words + size, sizeof words - size, "%s%s", i ? ", " : "",
                     row->words->names[i]);
        }
        return dt_complain("%s takes one of %s, not '%s'", source, words, text);
    }
    *(int *)slot_of(options, row) = word;
    return true;
}

static bool set(dt_options *options, const flag *row, const char *source, const char *text) {
    switch (row->kind) {
    case FLAG_LIST:
        return add_item(options, row, source, dt_string(text));
    case FLAG_WORD:
        return set_word(options, row, source, text);
    case FLAG_NUMBER:
        return set_number(options, row, source, text);
    default:
        *(const char **)slot_of(options, row) = text;
        return true;
    }
}

static bool set_from_environment(dt_options *options, const flag *row) {
    char variable[VARIABLE_BYTES];
    name_variable(row, variable);
    const char *text = getenv(variable);
    if (!text || !text[0]) {
        if (row->kind == FLAG_NUMBER) {
            *(int64_t *)slot_of(options, row) = row->usual;
        }
        return !row->usual_text || set(options, row, variable, row->usual_text);
    }
    if (row->kind != FLAG_LIST) {
        return set(options, row, variable, text);
    }
    for (dt_bytes list = dt_string(text); list.size;) {
        dt_bytes item = dt_text_trim(dt_text_take(&list, ','));
        if (item.size && !add_item(options, row, variable, item)) {
            return false;
        }
    }
    return true;
}

// getopt_long takes any prefix of a name, which the next new flag could make ambiguous.
int dt_next_flag(int argc, char **argv, const struct option *known) {
    size_t size = strcspn(argv[optind], "=");
    int found = getopt_long(argc, argv, "-:", known, NULL);
    int index = (found == ':' ? optopt : found) - DT_FIRST_FLAG;
    return index >= 0 && size == strlen("--") + strlen(known[index].name) ? index : -1;
}

static bool refuse_argument(const char *command, const char *argument) {
    if (strncmp(argument, "--", 2) != 0) {
        return dt_complain("%s takes only flags, and '%s' is not one; see detent --help", command,
                           argument);
    }
    return dt_complain("there is no flag %.*s; see detent --help", (int)strcspn(argument, "="),
                       argument);
}

static bool set_from_flag(dt_options *options, const flag *row, const char *value) {
    char source[VARIABLE_BYTES];
    snprintf(source, sizeof source, "--%s", row->name);
    if (!value || !value[0]) {
        return dt_complain("%s needs a value: %s %s", source, source, row->placeholder);
    }
    return set(options, row, source, value);
}

bool dt_options_read(dt_options *options, int argc, char **argv) {
    memset(options, 0, sizeof *options);
    struct option known[DT_COUNT(flags) + 1] = {{0}};
    for (size_t i = 0; i < DT_COUNT(flags); i++) {
        known[i] = DT_FLAG(flags[i].name, (int)i);
    }
    bool is_given[DT_COUNT(flags)] = {0};
    while (optind < argc) {
        const char *argument = argv[optind];
        int index = dt_next_flag(argc, argv, known);
        if (index < 0) {
            return refuse_argument(argv[0], argument);
        }
        bool took_a_flag = optarg == argv[optind - 1] && strncmp(optarg, "--", 2) == 0;
        if (!set_from_flag(options, &flags[index], took_a_flag ? NULL : optarg)) {
            return false;
        }
        is_given[index] = true;
    }
    for (size_t i = 0; i < DT_COUNT(flags); i++) {
        if (!is_given[i] && !set_from_environment(options, &flags[i])) {
            return false;
        }
    }
    return true;
}

static void print_wrapped(FILE *out, const char *paragraph) {
    size_t column = HELP_COLUMNS;
    for (dt_bytes text = dt_string(paragraph); text.size;) {
        dt_bytes word = dt_text_take(&text, ' ');
        if (column + 1 + word.size > HELP_COLUMNS) {
            column = HELP_INDENT - 1;
            fprintf(out, "\n%*s", (int)column, "");
        }
        fprintf(out, " %.*s", DT_PRINT(word));
        column += 1 + word.size;
    }
    fputc('\n', out);
}

void dt_options_describe(FILE *out) {
    for (const flag *row = flags; row < flags + DT_COUNT(flags); row++) {
        char variable[VARIABLE_BYTES];
        char help[512];
        name_variable(row, variable);
        if (row->kind == FLAG_NUMBER) {
            snprintf(help, sizeof help, "%s Default %" PRId64 "; from %" PRId64 " to %" PRId64 ".",
                     row->help, row->usual, row->least, row->most);
        } else if (row->usual_text) {
            snprintf(help, sizeof help, "%s Default %s.", row->help, row->usual_text);
        } else {
            snprintf(help, sizeof help, "%s%s", row->help,
                     row->kind == FLAG_LIST ? " May be repeated." : "");
        }
        fprintf(out, "%s  --%s %s  (%s)", row->offset == AT(limits) ? "\nLimits:\n" : "", row->name,
                row->placeholder, variable);
        print_wrapped(out, help);
    }
}
