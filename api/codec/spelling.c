#include "codec/spelling.h"

#include <stdio.h>
#include <strings.h>
#include <sys/param.h>

enum { COMPARED_MAX = 32 };

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter | 0x20 : (unsigned char)letter;
}

bool dt_spelt_like(dt_bytes text, const char *name) {
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] == '_' && at > 0 && text.data[at - 1] != '_' && at + 1 < text.size) {
            continue;
        }
        name += *name == '_';
        if (!*name || lower(*name++) != lower(text.data[at])) {
            return false;
        }
    }
    return text.size && !*name;
}

int dt_name_match(const dt_names *names, dt_bytes text) {
    int exact = dt_name_find(names, text);
    for (int value = 0; exact < 0 && value < names->count; value++) {
        if (dt_spelt_like(text, names->names[value])) {
            return value;
        }
    }
    return exact;
}

// Edits, where swapping two neighbours is one.
static size_t distance_between(dt_bytes a, dt_bytes b) {
    size_t height = MIN(a.size, COMPARED_MAX);
    size_t width = MIN(b.size, COMPARED_MAX);
    size_t rows[3][COMPARED_MAX + 1] = {{0}};
    for (size_t j = 0; j <= width; j++) {
        rows[0][j] = j;
    }
    for (size_t i = 1; i <= height; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= width; j++) {
            size_t change = lower(a.data[i - 1]) != lower(b.data[j - 1]);
            row[j] = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(row[j], above[j - 1] + change);
            if (i > 1 && j > 1 && lower(a.data[i - 1]) == lower(b.data[j - 2]) &&
                lower(a.data[i - 2]) == lower(b.data[j - 1])) {
                row[j] = MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
            }
        }
    }
    return rows[height % 3][width];
}

// As in "cooldown" for "cooldownMs", or "actorId" for "actor".
static bool one_starts_the_other(dt_bytes a, dt_bytes b) {
    size_t shared = MIN(a.size, b.size);
    return shared >= 3 && strncasecmp(a.data, b.data, shared) == 0;
}

void dt_nearest_offer(dt_nearest *nearest, dt_bytes name) {
    size_t distance = distance_between(nearest->text, name);
    if (one_starts_the_other(nearest->text, name)) {
        distance = (distance + 1) / 2;
    }
    if (name.size && (!nearest->name.size || distance < nearest->distance)) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

bool dt_nearest_is_close(const dt_nearest *nearest) {
    return nearest->name.size && nearest->distance <= 1 + MIN(nearest->text.size, 12) / 4;
}

void dt_names_list(const dt_names *names, char *out, size_t size) {
    int last = names->count - 1;
    while (last > 0 && !*names->names[last]) {
        last--;
    }
    size_t used = 0;
    out[0] = '\0';
    for (int value = 0; value <= last && used < size; value++) {
        if (*names->names[value]) {
            const char *joint = !used ? "" : value == last ? " or " : ", ";
            used += (size_t)snprintf(out + used, size - used, "%s%s", joint, names->names[value]);
        }
    }
}
