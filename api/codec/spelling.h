// Names as other languages spell them, and the nearest name to a misspelt one.
#ifndef DT_CODEC_SPELLING_H
#define DT_CODEC_SPELLING_H

#include "core/names.h"

// Whether the two are the same but for case and underscores.
bool dt_spelt_like(dt_bytes text, const char *name);
// The value whose name is spelt like the text, or -1.
int dt_name_match(const dt_names *names, dt_bytes text);

// Start with `text` set and the rest zero, then offer each name.
typedef struct dt_nearest {
    dt_bytes text;
    dt_bytes name; // None until one is offered.
    size_t distance;
} dt_nearest;

void dt_nearest_offer(dt_nearest *nearest, dt_bytes name);
// Whether the nearest name is near enough to be what was meant.
bool dt_nearest_is_close(const dt_nearest *nearest);

// Writes "a, b or c", cut to fit.
void dt_names_list(const dt_names *names, char *out, size_t size);

#endif
