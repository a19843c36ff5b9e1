// The checks that go beyond one field, for a document and for a spawn alike. They work on bags; a
// part's text is parsed again only to place a finding.
#ifndef DT_DOCUMENT_CHECKER_H
#define DT_DOCUMENT_CHECKER_H

#include "codec/read.h"
#include "core/world.h"
#include "document/symbols.h"

enum { DT_CHECK_CACHE_SIZE = 256 };

// A way down from the part that is being checked: by a field's name, or else by an item's index.
typedef struct dt_path {
    const struct dt_path *parent;
    const char *name;
    size_t index;
} dt_path;

#define DT_MEMBER_OF(parent, name) (&(const dt_path){parent, name, 0})
#define DT_ITEM_OF(parent, index) (&(const dt_path){parent, NULL, index})

// What is known of the objects that were authored alike and had nothing wrong with them.
typedef struct dt_cached_check {
    dt_buffer key;
    size_t resolved_size;
    bool has_effects;
    bool has_tags;
} dt_cached_check;

typedef struct dt_checker {
    // The owner sets these; the rest starts at zero.
    dt_reading *reading;
    const dt_limits *limits;
    const dt_world *world; // NULL for a new one.
    const dt_presets *presets;
    const dt_buffer *bags;  // What each part's `bag_at` refers to.
    dt_cached_check *cache; // DT_CHECK_CACHE_SIZE of them, or NULL.
    bool prune;

    dt_symbols symbols;
    size_t work; // Roughly nanoseconds; the owner resets it.
    bool failed;
    bool has_broken_preset;

    dt_part part; // What findings are about,
    dt_bytes id;  // and its id.
    dt_scanner scanner;
    dt_tree tree;
    dt_value reparsed;
    dt_buffer resolved;
    dt_buffer scratch;

    double largest_range;
    const dt_symbol *farthest_reaching;

    // The parts that may name others, which wait until all are known.
    dt_list to_check;    // For references,
    dt_list to_search;   // then, if they are objects, for cycles
    dt_list to_weigh;    // and for what their runs set off,
    dt_list to_price;    // and last for costs.
    dt_buffer stack;     // Of the search for cycles.
    float changed_steps; // Of all the effects on `changed` that it has met.
    bool has_fanout, has_cost;
    dt_buffer given_tags; // A list of the first few that the document gives to actors.
    size_t member_count;
} dt_checker;

void dt_checker_free(dt_checker *checker);
bool dt_checker_failed(const dt_checker *checker);

// Selects a part. If it is the first with its id in `space`, it becomes a symbol; if not, that
// is reported. NULL if memory ran out.
dt_symbol *dt_checker_declare(dt_checker *checker, dt_namespace space, dt_part part, dt_bytes id);
void dt_checker_select(dt_checker *checker, const dt_symbol *symbol);
dt_bytes dt_checker_bag(const dt_checker *checker, const dt_symbol *symbol);

// A finding at the path, or as near it as the part's own text goes.
__attribute__((format(printf, 4, 5))) void dt_checker_report(dt_checker *checker,
                                                             const dt_path *path,
                                                             dt_finding_code code,
                                                             const char *format, ...);

// definition.c

// These two are about the part that the checker has selected, and may change its bag. With no
// symbol it is one of the world's, checked only for errors.
void dt_check_preset(dt_checker *checker, dt_bytes preset, const dt_symbol *symbol);
void dt_check_object(dt_checker *checker, dt_symbol *symbol, dt_buffer *object);
void dt_check_gather_slack(dt_checker *checker, const dt_settings *settings);

// bounds.c

// Checks a counter's bounds, and forces the object's `initial` into those of its kind.
void dt_check_bounds(dt_checker *checker, const dt_design *design, dt_buffer *object);
// The same for a preset's `initial`. `copy` is the same bag again, and both are changed in place.
void dt_clamp_preset(dt_checker *checker, dt_kind kind, dt_bytes preset, dt_bytes copy);

// costs.c

// Notes that the document can give an actor this many of the tag.
void dt_note_given(dt_checker *checker, dt_bytes tag, int64_t count);
// Whether a command's own `requires`, or its object's, keeps out all who could pay.
void dt_check_affordable(dt_checker *checker, const dt_design *design, const dt_definition *params,
                         const dt_path *path);
// After the search for cycles, it is called until it is done.
dt_progress dt_check_next_costs(dt_checker *checker);

// commands.c

void dt_check_distinct_ids(dt_checker *checker, dt_bytes authored);
void dt_check_commands(dt_checker *checker, const dt_design *design);

// parents.c

// Once the objects are listed: the chain that an object would be in, and a blocker's parent.
void dt_check_chain(dt_checker *checker, const dt_symbol *symbol);
void dt_check_blocker_parent(dt_checker *checker, dt_bytes bag);
// Only what has a position can be moved or carried: an effect's target, and an object by its own.
void dt_check_moved_target(dt_checker *checker, const dt_effect *effect, const dt_path *path);
void dt_check_own_moves(dt_checker *checker, const dt_design *design);
// Whether the object has a parent, or the world has something on it.
bool dt_is_in_chain(const dt_checker *checker, dt_bytes bag);

// references.c and cycles.c. Once every part is listed, each is called until it is done.

dt_progress dt_check_next_references(dt_checker *checker);
dt_progress dt_search_for_cycles(dt_checker *checker);

// Once the objects are listed. `id` may be none.
void dt_check_object_named(dt_checker *checker, dt_bytes id, const dt_path *path);
// A field of an object as it is layered, without copying it.
dt_bytes dt_inherited(const dt_presets *presets, dt_bytes authored, uint32_t tag);
// The world's object, unless this document prunes it.
const dt_object *dt_surviving_object(const dt_checker *checker, dt_bytes id);

// areas.c

void dt_check_area(dt_checker *checker, const dt_design *design);

#endif
