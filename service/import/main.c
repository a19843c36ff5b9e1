// detent-import: turns what Blender or an engine exports into a world file.
#include "cli/files.h"
#include "import/faults.h"
#include "import/import.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STATUS_DONE, STATUS_FAULTY, STATUS_WRONG_CALL };

typedef struct call {
    const char *model;
    const char *base;
    dt_limits limits;
    const char *answer; // To --help or --version, in place of a world.
} call;

static const char help[] =
    "Usage: detent-import LEVEL.glb [--base FILE] > world.json\n"
    "\n"
    "Turns what Blender or an engine exports into a world file. A node with the\n"
    "custom property preset is an object, and its other properties are its fields.\n"
    "Every mesh is a blocker, unless its node has the property blocks set to false.\n"
    "\n"
    "  --base FILE\n"
    "      A world file, in metres, whose presets, settings and all else are kept.\n"
    "  --max-triangles N, --max-document-bytes N, --max-objects N\n"
    "      The limits of your service, if you changed them. The flags of its other\n"
    "      limits are taken too.\n"
    "  --version\n"
    "      Print the version.\n"
    "  --help\n"
    "      Print this text.\n"
    "\n"
    "Errors and warnings go to standard error. After an error no world is written.\n"
    "The exit status is 0 for success, 1 for a fault in a file, and 2 for a wrong\n"
    "call or a file that cannot be read.\n";

#define LIMIT_OPTION(member, flag, ...) {flag, required_argument, NULL, 'l'},
static const struct option options[] = {DT_LIMITS(LIMIT_OPTION) // These come first.
                                        {"base", required_argument, NULL, 'b'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, 'v'},
                                        {0}};

#define LIMIT_ROW(member, flag, usual, least, most, ...) {offsetof(dt_limits, member), least, most},
static const struct {
    size_t offset;
    int64_t least, most;
} limit_rows[] = {DT_LIMITS(LIMIT_ROW)};

static bool set_limit(dt_limits *limits, int index, const char *text) {
    char *end;
    int64_t value = strtoll(text, &end, 10);
    if (end == text || *end || value < limit_rows[index].least || value > limit_rows[index].most) {
        dt_say("detent-import: --%s must be a whole number from %lld to %lld, not '%s'",
               options[index].name, (long long)limit_rows[index].least,
               (long long)limit_rows[index].most, text);
        return false;
    }
    memcpy((char *)limits + limit_rows[index].offset, &value, sizeof value);
    return true;
}

static bool read_call(call *c, int argc, char **argv) {
    int base_count = 0;
    for (int index = 0, letter; (letter = getopt_long(argc, argv, "h", options, &index)) != -1;) {
        if (letter == 'h' || letter == 'v') {
            c->answer = letter == 'h' ? help : "detent-import " DT_VERSION "\n";
            return true;
        }
        if (letter == 'b' && !base_count++) {
            c->base = optarg;
        } else if (letter != 'l' || !set_limit(&c->limits, index, optarg)) {
            dt_say("detent-import: %ssee detent-import --help",
                   letter == 'b' ? "give --base once; " : "");
            return false;
        }
    }
    if (optind != argc - 1) {
        dt_say("detent-import: name one model, as in detent-import level.glb > world.json");
        return false;
    }
    c->model = argv[optind];
    return true;
}

static int print(dt_bytes text) {
    if (fwrite(text.data, 1, text.size, stdout) != text.size || fflush(stdout) != 0) {
        dt_say("detent-import: cannot write the output: %s", strerror(errno));
        return STATUS_WRONG_CALL;
    }
    return STATUS_DONE;
}

static bool could_read(const char *path, int error) {
    if (error) {
        dt_say("detent-import: cannot read %s: %s", path, strerror(error));
    }
    return !error;
}

// assimp opens the model itself, since it may name other files, but does not say why it could not.
static int model_error(const char *path) {
    struct stat status;
    if (access(path, R_OK) != 0 || stat(path, &status) != 0) {
        return errno;
    }
    return S_ISREG(status.st_mode) ? 0 : S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
}

static int convert(const call *c, dt_base *base) {
    dt_buffer world = {0};
    int status = dt_import(&world, c->model, base, &c->limits) ? print(dt_buffer_bytes(&world))
                                                               : STATUS_FAULTY;
    dt_buffer_free(&world);
    return status;
}

int main(int argc, char **argv) {
    call c = {.limits = dt_limits_default()};
    if (!read_call(&c, argc, argv)) {
        return STATUS_WRONG_CALL;
    }
    if (c.answer) {
        return print(dt_string(c.answer));
    }
    dt_buffer content = {0};
    dt_base base = {0};
    int status = STATUS_WRONG_CALL;
    if (could_read(c.model, model_error(c.model)) &&
        (!c.base ||
         could_read(c.base, dt_read_file(c.base, (size_t)c.limits.document_bytes, &content)))) {
        status = !c.base || dt_base_read(&base, c.base, dt_buffer_bytes(&content), &c.limits)
                     ? convert(&c, &base)
                     : STATUS_FAULTY;
    }
    dt_base_free(&base);
    dt_buffer_free(&content);
    return status;
}
