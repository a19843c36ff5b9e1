// The symbol table: the ids and tags that a document names, each with where it was given.
#ifndef DT_DOCUMENT_SYMBOLS_H
#define DT_DOCUMENT_SYMBOLS_H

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

typedef enum dt_namespace {
    DT_NAMESPACE_OBJECT,
    DT_NAMESPACE_PRESET,
    DT_NAMESPACE_BLOCKER,
    DT_NAMESPACE_DESTROYED_BLOCKER,
    DT_NAMESPACE_MESH,
    DT_NAMESPACE_ACTOR,
    DT_NAMESPACE_DESTROYED,
    DT_NAMESPACE_TAG,
    DT_NAMESPACE_ACTOR_TAG,    // One that is given to actors, or that a cost names.
    DT_NAMESPACE_WORLD_OBJECT, // One that only the world has, met in the search for cycles.
    DT_NAMESPACE_NONE,         // It has no id, and cannot be found.
} dt_namespace;

typedef struct dt_tag_member dt_tag_member;

// What the search for cycles knows of setting off an object, or all of a tag's, by one trigger.
typedef struct dt_outlook {
    float steps_each; // Those that it takes each time,
    float steps_once; // and those that it leads to on `changed`, which runs once in a transaction.
    uint16_t returns; // For a tag: how many effects lead back to it.
    bool is_visited;
    bool is_on_path;
} dt_outlook;

typedef struct dt_symbol {
    dt_node node;
    dt_part part;
    dt_link link;           // In one of the checker's queues.
    dt_tag_member *members; // Of a tag: its objects that react.
    dt_bytes id;
    dt_namespace space;
    uint32_t
        count; // Of a tag: its objects. Of an actor's tag: the most that the document can give.
    dt_outlook outlooks[2]; // On `changed`, and on `fired`.
    bool is_reported;
} dt_symbol;

struct dt_tag_member {
    dt_symbol *object;
    dt_tag_member *next;
};

// Zero is an empty table. Its memory is in large blocks, so that freeing it is quick.
typedef struct dt_symbols {
    dt_table by_id;
    struct dt_symbols_block *blocks;
    size_t used;
    size_t tag_count;
    uint64_t seed; // Secret for a document. A spawn names too few ids to need one.
    bool failed;
} dt_symbols;

dt_symbol *dt_symbols_find(const dt_symbols *symbols, dt_namespace space, dt_bytes id);
// It keeps only so many tags, and past that gives any the benefit of the doubt.
bool dt_symbols_may_have_tag(const dt_symbols *symbols, dt_bytes tag);
// These three copy what they are given, and set `failed` if memory runs out.
dt_symbol *dt_symbols_add(dt_symbols *symbols, dt_namespace space, dt_bytes id);
void dt_symbols_note_tags(dt_symbols *symbols, dt_bytes tags);
void dt_symbols_join(dt_symbols *symbols, dt_symbol *tag, dt_symbol *object);
void dt_symbols_free(dt_symbols *symbols);

#endif
