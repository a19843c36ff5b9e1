// The walk among views. views.c moves actors and objects about, and knows what each reader must
// have and may have. watchers.c has the readers, each of which keeps a copy from what it is sent
// alone.
#ifndef SIM_WATCHERS_H
#define SIM_WATCHERS_H

#include "callers.h"

#define RIGHT_VIEW "a view has what is near, and nothing far"

enum { WATCHERS = 6, VIEWED_MAX = 80 };

// What a reader asks for.
typedef struct outlook {
    reader who; // Its actor is the centre,
    bool is_fixed;
    dt_vector around; // unless this is.
    int within;       // 0 for none.
} outlook;

typedef struct known {
    standing standing;
    int parent, carrier;
    dt_vector local; // Its position, in its parent's frame.
} known;

// The world's `viewDistance`.
extern int view_distance;

static inline bool is_always_secret(int object) {
    return object % 4 == 3;
}

// views.c

// Returns a digest of everything that the service said.
uint64_t walk_among_views(uint64_t seed);
dt_vector some_spot(void);

// watchers.c

// It changes its filter, reads on, hangs up or joins.
void stir_watcher(int index);
// It joins or polls unless it is doing so, and stops stalling.
void hurry_watcher(int index);
bool is_any_filter_changing(void);
// What it is held to, by its own filter and by the world's rule.
outlook outlook_of(int index);
// Checks that it has been sent all that it is owed.
const known *level_copy(int index);
void free_watchers(void);

#endif
