// The ids and tags that a document names, each with where it was given.
#ifndef DT_DOCUMENT_ROSTER_H
#define DT_DOCUMENT_ROSTER_H

#include "codec/tree.h"
#include "core/containers.h"
#include "core/fields.h"

// One item of a list in the document, or the body of a spawn.
typedef struct dt_part {
    const dt_shape *shape;
    const dt_value *list; // NULL for a spawn.
    uint32_t index;
    uint32_t start; // Its text. `end` is 0 for what the world holds and the document does not.
    uint32_t end;
    uint32_t bag_size;
    size_t bag_at;
} dt_part;

typedef enum dt_space {
    DT_SPACE_OBJECT,
    DT_SPACE_PRESET,
    DT_SPACE_BLOCKER,
    DT_SPACE_ACTOR,
    DT_SPACE_DESTROYED,
    DT_SPACE_TAG,
    DT_SPACE_WORLD_OBJECT, // One that only the world has, met in the search for cycles.
    DT_SPACE_NONE,         // It has no id, and cannot be found.
} dt_space;

typedef struct dt_member dt_member;

typedef struct dt_listing {
    dt_node node;
    dt_part part;
    struct dt_listing *next_pending;
    dt_member *members; // Of a tag: its objects that pass a change on.
    dt_bytes id;
    dt_space space;
    bool is_visited;
    bool is_on_path;
    bool is_in_cycle;
} dt_listing;

struct dt_member {
    dt_listing *object;
    dt_member *next;
};

// Zero is an empty roster. Its memory is in large blocks, so that freeing it is quick.
typedef struct dt_roster {
    dt_table by_id;
    struct dt_roster_block *blocks;
    size_t used;
    size_t tag_count;
    uint64_t seed;
    bool failed;
} dt_roster;

dt_listing *dt_roster_find(const dt_roster *roster, dt_space space, dt_bytes id);
// It keeps only so many tags, and past that gives any the benefit of the doubt.
bool dt_roster_may_have_tag(const dt_roster *roster, dt_bytes tag);
// These three copy what they are given, and set `failed` if memory runs out.
dt_listing *dt_roster_add(dt_roster *roster, dt_space space, dt_bytes id);
void dt_roster_note_tags(dt_roster *roster, dt_bytes tags);
void dt_roster_join(dt_roster *roster, dt_listing *tag, dt_listing *object);
void dt_roster_free(dt_roster *roster);

#endif
