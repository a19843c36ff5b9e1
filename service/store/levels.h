// What a store does with levels. A revision is a run of bytes, which is written and read in pieces
// so that flushes can go between them. It is kept while it is its level's latest, while a world has
// it, and while a process holds it. After that the store frees it by itself.
#ifndef DT_STORE_LEVELS_H
#define DT_STORE_LEVELS_H

#include "store/store.h"

enum { DT_REVISION_PIECE_BYTES = 256 * 1024 };

typedef struct dt_revision {
    int64_t key; // Random and above 0; 0 for none.
    int64_t number;
    int64_t bytes;
    int64_t digest[2];
} dt_revision;

// Where a level stands. It is all zeros for an id that has never been used.
typedef struct dt_level_state {
    int64_t last_number;
    int64_t latest_key; // 0 once it has been deleted.
} dt_level_state;

typedef struct dt_level_usage {
    int64_t levels;
    int64_t bytes; // Of the revisions that are kept.
} dt_level_usage;

struct dt_level_methods {
    // The revision with this number, or with 0 the latest.
    dt_store_status (*look)(dt_store *store, dt_bytes id, int64_t number, dt_level_state *state,
                            dt_revision *revision);
    dt_store_status (*measure)(dt_store *store, dt_level_usage *usage);
    // Begins a revision that has no level and no number yet, and holds it.
    dt_store_status (*begin)(dt_store *store, const dt_revision *revision);
    // Pieces are put in order. `start` is the count of the bytes before one.
    dt_store_status (*put_piece)(dt_store *store, int64_t key, int64_t start, dt_bytes piece);
    // Appends the piece that starts at the size of `content`.
    dt_store_status (*get_piece)(dt_store *store, int64_t key, dt_buffer *content);
    // Gives the level a revision that has all its pieces, or deletes it. FENCED unless it stands
    // at `from`.
    dt_store_status (*move)(dt_store *store, dt_bytes id, dt_level_state from, dt_level_state to);
    // Holds do not add up. ABSENT if the revision is no longer kept.
    dt_store_status (*hold)(dt_store *store, int64_t key, bool holds);
    // These two add to `items`, as DT_LEVEL_LIST and DT_LEVEL_LAGGARDS have it.
    dt_store_status (*list)(dt_store *store, dt_bytes after, size_t limit, dt_buffer *items);
    dt_store_status (*laggards)(dt_store *store, dt_bytes id, int64_t number, int64_t *place,
                                dt_buffer *items);
};

// For the back ends.
void dt_list_level(dt_buffer *items, dt_bytes id, int64_t number, int64_t bytes);

#endif
