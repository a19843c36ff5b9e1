// `public` and `custom` may hold any JSON, and cJSON refuses a whole text for half of a surrogate
// pair or a very long number. One such object must not keep the game from the rest of its world.
#include "internal.h"

#include <stdlib.h>
#include <string.h>

enum { ESCAPE_CHARS = 6, NUMBER_CHARS_MAX = 63 };

static bool is_surrogate(const char *at, const char *third_digits) {
    return at[0] == '\\' && at[1] == 'u' && (at[2] == 'd' || at[2] == 'D') && at[3] &&
           strchr(third_digits, at[3]) && at[4] && at[5];
}

// Returns where the string ends.
static char *mend_string(char *at) {
    static const char high[] = "89abAB", low[] = "cdefCDEF";
    static const char replacement[ESCAPE_CHARS] = {'\\', 'u', 'f', 'f', 'f', 'd'};
    while (*at && *at != '"') {
        if (is_surrogate(at, high) && is_surrogate(at + ESCAPE_CHARS, low)) {
            at += ESCAPE_CHARS;
        } else if (is_surrogate(at, high) || is_surrogate(at, low)) {
            memcpy(at, replacement, sizeof replacement);
        }
        at += *at == '\\' && at[1] ? 2 : 1;
    }
    return *at ? at + 1 : at;
}

static void mend(char *at) {
    static const char null[] = {'n', 'u', 'l', 'l'};
    while (*at) {
        size_t digits = strspn(at, "0123456789+-.eE");
        if (digits > NUMBER_CHARS_MAX) {
            memset(at, ' ', digits);
            memcpy(at, null, sizeof null);
        }
        at = *at == '"' ? mend_string(at + 1) : at + (digits ? digits : 1);
    }
}

cJSON *dt_mirror_parse(const char *text, size_t size) {
    cJSON *json = cJSON_ParseWithLength(text, size);
    char *copy = json || !size ? NULL : calloc(size + 1, 1);
    if (copy) {
        memcpy(copy, text, size);
        mend(copy);
        json = memcmp(copy, text, size) != 0 ? cJSON_ParseWithLength(copy, size) : NULL;
        free(copy);
    }
    return json;
}
