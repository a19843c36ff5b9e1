// The state of an apply, which its passes share.
#ifndef DT_RULES_APPLIER_H
#define DT_RULES_APPLIER_H

#include "rules/define.h"
#include "rules/walls.h"

typedef enum creation { NOT_CREATED, CREATED, CREATED_WITH_FACTS } creation;

struct dt_applier {
    dt_world *world;
    dt_bytes bytes;
    dt_document document;
    bool prune;
    bool is_new;
    bool is_repeat;
    uint64_t file_hash;
    bool layers_changed; // A preset or the scale did, so unlisted objects may have too.
    size_t pass;
    dt_bytes rest; // What is left of the pass's list.
    size_t handle;
    size_t old_slot_count;
    size_t added_count;
    unsigned char *listed; // By handle, for the objects that were there before.
    dt_registry kept;      // The presets that the document lists.
    dt_registry parents;   // listed_parent
    dt_buffer created;     // A `creation` for each handle.
    dt_buffer spawned;     // The ids of those that have effects on `spawned` to run,
    size_t spawned_at;     // from here on.
    dt_buffer removals;
    dt_wall_applier walls;
    dt_level *level;
    dt_level_link link;
    dt_changes changes;
    bool is_news; // The settings or `public` changed, which everyone may read.
    size_t old_log_size, old_blocker_count;
    dt_define_space space;
    dt_buffer bag;
    dt_problem *problem;
};

// saved_game.c. Each is a pass, as applier.c describes them.
bool dt_check_saved_actor(dt_applier *a, dt_bytes bag);
bool dt_put_saved_actor(dt_applier *a, dt_bytes bag);
bool dt_put_saved_timer(dt_applier *a, dt_bytes bag);
bool dt_put_saved_consumer(dt_applier *a, dt_bytes name);
bool dt_put_saved_once_id(dt_applier *a, dt_bytes bag);
bool dt_put_saved_rolls(dt_applier *a, dt_bytes item);
bool dt_put_saved_revocation(dt_applier *a, dt_bytes bag);
bool dt_put_saved_closure(dt_applier *a, dt_bytes item);

#endif
