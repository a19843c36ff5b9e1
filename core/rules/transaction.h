// One request or one timer. Rules change objects' working values and mark them as dirty; at the
// end, each dirty object gets one `state` event, and the run events follow.
#ifndef DT_RULES_TRANSACTION_H
#define DT_RULES_TRANSACTION_H

#include "query/phase.h"
#include "state/collections.h"

// An object that the transaction has changed.
typedef struct dt_dirty {
    dt_object *object;
    uint64_t fired; // Its `changed` effects that have run, by place.
    dt_bytes actor; // Who last changed its value.
    uint32_t cause; // The firing that led to that change, or 0.
    bool waiting;   // It is on the worklist.
    bool changed;
    bool has_new_absence;
    bool was_disabled : 1, lost_command : 1, has_retagged_run : 1;
} dt_dirty;

void dt_begin(dt_world *world);
// Works through the consequences so far: effects on `changed`, runs that lost their object or
// command, and queues that can move. A worklist, so that a long chain needs no deep stack.
void dt_drain(dt_world *world);
// Drains, and emits the events. More changes may follow in the same transaction.
void dt_settle(dt_world *world);
// Settles for the last time. Every dt_begin needs one.
void dt_end(dt_world *world);
// Ends the transaction and begins the next, within one request. What it removed stays readable.
void dt_begin_another(dt_world *world);

// The entry is good until the next such call. NULL if memory ran out.
dt_dirty *dt_mark_dirty(dt_world *world, dt_object *object);
// Of an object that is dirty.
static inline dt_dirty *dt_dirty_entry(const dt_world *world, const dt_object *object) {
    return &DT_ARRAY(world->transaction.dirty, dt_dirty)[object->dirty_at - 1];
}

typedef struct dt_commit_facts {
    int32_t value;
    dt_bytes participants;
    const dt_trade *trade;       // NULL if there is none.
    const dt_definition *fields; // The object's.
} dt_commit_facts;

// `facts` is for `committed` and `paid`, and otherwise NULL.
void dt_announce_run(dt_world *world, dt_event_type type, const dt_run_view *run,
                     dt_bytes object_tags, const dt_commit_facts *facts);
void dt_announce_tags(dt_world *world, dt_bytes actor, dt_holdings holdings);
// `entered` or `left`.
void dt_announce_passage(dt_world *world, dt_event_type type, const dt_object *object,
                         dt_bytes actor);
// Emits `spawned` or `removed` at once.
void dt_emit_event(dt_world *world, dt_event *event);

#endif
