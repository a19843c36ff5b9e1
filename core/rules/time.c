// Time passing: timers falling due, the manual clock, and the start of a term.
#include "query/claims.h"
#include "rules/areas.h"
#include "rules/counters.h"
#include "rules/effects.h"
#include "rules/handlers.h"
#include "rules/moves.h"
#include "rules/pickups.h"
#include "rules/pipeline.h"
#include "rules/poses.h"
#include "rules/write.h"
#include "state/handover.h"

enum {
    ADVANCE_TIMERS_MAX = 100000,
    EXPIRY_SWEEP_MS = 1000,
    EXPIRED_AT_ONCE = 4096,
    STEPS_PER_TIMER = 16,
    ONCE_IDS_PER_TIMER = 16,
    TERM_BITS = 60,
    // After a longer gap, a player may have let go and been turned away.
    HANDOVER_MS_MAX = 2000,
};

// A door that locked while open could never be shut.
static void auto_lock(dt_world *world, dt_object *object) {
    if (object->value & dt_design_of(object)->kind_row->open_bit) {
        dt_arm(world, object, DT_TIMER_AUTO_LOCK, DT_PARKED);
    } else {
        dt_write_value(world, object, object->value | dt_design_of(object)->kind_row->lock_bit,
                       (dt_bytes){0});
    }
}

// Nothing polls: a parked timer starts again when something that its condition looks at changes.
static void auto_close(dt_world *world, dt_object *object) {
    const dt_design *design = dt_design_of(object);
    if (dt_holds(world, design->fields.auto_close_when, object, &(dt_subject){0})) {
        dt_write_value(world, object, object->value & ~design->kind_row->open_bit, (dt_bytes){0});
    } else {
        dt_arm(world, object, DT_TIMER_AUTO_CLOSE, DT_PARKED);
    }
}

static void fire(dt_world *world, dt_timer *timer, int64_t present) {
    dt_object *object = timer->object;
    dt_retire_timer(world, timer);
    switch (timer->key.kind) {
    case DT_TIMER_EFFECT:
        dt_fire_delayed(world, &timer->key);
        break;
    case DT_TIMER_GRACE:
        dt_end_grace(world, object);
        break;
    case DT_TIMER_RESPAWN:
        world->stats.respawned++;
        dt_restock(world, object);
        break;
    case DT_TIMER_AUTO_CLOSE:
        auto_close(world, object);
        break;
    case DT_TIMER_RESTORE:
        dt_restore_counter(world, object, present);
        break;
    case DT_TIMER_MOVE:
        dt_end_move(world, object);
        break;
    case DT_TIMER_AUTO_LOCK:
        auto_lock(world, object);
        break;
    default:
        break;
    }
}

static dt_deadline *first_stored_deadline(const dt_world *world) {
    dt_deadline *run = dt_heap_first(&world->run_deadlines);
    dt_deadline *timer = dt_heap_first(&world->timer_deadlines);
    if (!run || !timer) {
        return run ? run : timer;
    }
    if (run->at_ms != timer->at_ms) {
        return run->at_ms < timer->at_ms ? run : timer;
    }
    return run->order < timer->order ? run : timer;
}

static dt_deadline *earlier(dt_deadline *a, dt_deadline *b) {
    return !a || (b && b->at_ms < a->at_ms) ? b : a;
}

// A pose is not known in the millisecond in which it expires, so that comes first.
static dt_deadline *first_deadline(const dt_world *world) {
    dt_deadline *stored = first_stored_deadline(world);
    if (!(world->heartbeat_expiries.count | world->area_reviews.count)) {
        return stored;
    }
    return earlier(
        earlier(dt_heap_first(&world->heartbeat_expiries), dt_heap_first(&world->area_reviews)),
        stored);
}

// Returns the steps that its effects took.
static int64_t fall_due(dt_world *world, dt_deadline *deadline, int64_t present) {
    dt_begin(world);
    dt_raise(&world->counters.now, deadline->at_ms);
    dt_forget_once_ids(world, ONCE_IDS_PER_TIMER);
    if (deadline == dt_heap_first(&world->run_deadlines)) {
        dt_run_falls_due(world, DT_CONTAINER(deadline, dt_run, deadline));
    } else if (deadline == dt_heap_first(&world->heartbeat_expiries)) {
        dt_bytes actor = DT_CONTAINER(deadline, dt_heartbeat, expiry)->named.id;
        dt_lose_sight_of(world, actor);
        DT_INVARIANT(world, !dt_heartbeat_of(world, actor));
    } else if (deadline == dt_heap_first(&world->area_reviews)) {
        return dt_area_falls_due(world, DT_CONTAINER(deadline, dt_area, review));
    } else {
        fire(world, DT_CONTAINER(deadline, dt_timer, deadline),
             present > dt_now(world) ? present : dt_now(world));
    }
    dt_settle(world);
    int64_t steps = world->chain.steps;
    dt_end(world);
    return steps;
}

static bool is_manual(const dt_world *world) {
    return world->settings.clock == DT_CLOCK_MANUAL;
}

static int64_t target_of(const dt_world *world, int64_t now_ms) {
    // Until its first document, nothing says that the clock is real, and it must start at 0.
    if (!dt_world_exists(world)) {
        return 0;
    }
    int64_t target = is_manual(world) ? (world->advance_left ? world->advance_to : 0) : now_ms;
    dt_raise(&target, dt_now(world));
    return target;
}

// A manual clock has no other record of where it stands.
static void end_advance(dt_world *world, int64_t at) {
    world->advance_left = 0;
    dt_put(world, DT_RECORD_COUNTERS, &(dt_counters){.now = at});
}

dt_progress dt_world_catch_up(dt_world *world, int64_t now_ms, size_t timers_max) {
    int64_t target = target_of(world, now_ms);
    dt_deadline *deadline;
    for (size_t fired = 0; (deadline = first_deadline(world)) && deadline->at_ms <= target;) {
        if (dt_world_is_broken(world)) {
            return DT_DONE;
        }
        if (fired++ >= timers_max) {
            // A world may never catch up, and must still give back its receipts' memory.
            dt_drop_expired(world, EXPIRED_AT_ONCE);
            return DT_MORE;
        }
        // A manual clock passes through every moment, and so misses nothing.
        fired += (size_t)fall_due(world, deadline, is_manual(world) ? 0 : target) / STEPS_PER_TIMER;
        if (world->advance_left && --world->advance_left == 0) {
            end_advance(world, target = dt_now(world));
        }
    }
    if (world->advance_left) {
        end_advance(world, target);
    }
    world->counters.now = target;
    if (world->expiring.list.first) {
        dt_drop_expired(world, timers_max > EXPIRED_AT_ONCE ? timers_max : EXPIRED_AT_ONCE);
        dt_free_deferred(world);
        // Or a restart would take the quiet time since for downtime, and honour them all again.
        if (!world->expiring.list.first && !is_manual(world)) {
            dt_put(world, DT_RECORD_COUNTERS, &(dt_counters){.now = target});
        }
    }
    return DT_DONE;
}

void dt_world_skip_to(dt_world *world, int64_t now_ms) {
    world->counters.now = is_manual(world) ? dt_now(world) : target_of(world, now_ms);
}

int64_t dt_world_next_deadline(const dt_world *world) {
    const dt_deadline *deadline = first_deadline(world);
    int64_t next = deadline && deadline->at_ms != DT_PARKED ? deadline->at_ms : DT_NEVER;
    if (world->advance_left) {
        return dt_now(world);
    }
    // An idle world gives back its receipts' memory too, a second's worth at a time.
    if (world->expiring.list.first) {
        int64_t expires = DT_CONTAINER(world->expiring.list.first, dt_expiring, link)->expires +
                          world->counters.downtime;
        int64_t sweep = expires < dt_now(world) ? dt_now(world) : expires + EXPIRY_SWEEP_MS;
        next = sweep < next ? sweep : next;
    }
    return next;
}

bool dt_decide_advance(dt_world *world, const dt_request *request, dt_result *result,
                       dt_problem *problem) {
    if (!is_manual(world)) {
        return dt_fail(problem, DT_ERROR_CLOCK_FIXED, NULL,
                       "The world's clock is real. Only a world created with "
                       "\"settings\":{\"clock\":\"manual\"} can be advanced.");
    }
    // Times stay well under 2^53, where JSON readers would round them.
    if (dt_now(world) + request->fields.advance_ms > INT64_C(1) << 52) {
        return dt_fail(problem, DT_ERROR_OUT_OF_BOUNDS, "/advanceMs",
                       "The world's clock cannot pass 2^52 ms.");
    }
    if (request->fields.advance_ms) {
        world->advance_to = dt_now(world) + request->fields.advance_ms;
        world->advance_left = ADVANCE_TIMERS_MAX;
        result->outcome = DT_OUTCOME_CHANGED;
    }
    return true;
}

static void explain_absence(dt_object *object) {
    if (object->absence == DT_ABSENT_UNEXPLAINED) {
        bool has_respawn = dt_own_timer(object, DT_TIMER_RESPAWN) != NULL;
        object->absence = dt_seems_taken(dt_design_of(object), object->value, has_respawn)
                              ? DT_ABSENT_TAKEN
                              : DT_ABSENT_SWITCHED_OFF;
    }
}

static void finish_loading(dt_world *world) {
    world->loading = false;
    world->has_past_runs = world->expiring.list.count > 0;
    for (dt_link *link = world->designs.first, *next; link; link = next) {
        next = link->next;
        dt_design_drop_if_unused(world, DT_CONTAINER(link, dt_shared_design, link));
    }
    for (uint32_t handle = (uint32_t)DT_LENGTH(world->slots, dt_object *); handle-- > 0;) {
        if (dt_object_at(world, handle)) {
            explain_absence(dt_object_at(world, handle));
            dt_reindex(world, dt_object_at(world, handle));
        } else {
            dt_buffer_add(&world->free_handles, &handle, sizeof handle);
        }
    }
    dt_expect(world, !world->free_handles.failed);
}

void dt_world_be_replica(dt_world *world, bool is_loaded) {
    world->is_replica = world->loading = true;
    if (is_loaded) {
        finish_loading(world);
    }
}

// All at once, since those who were left could otherwise turn out to have held for long enough.
static void drop_fellow_holders(dt_world *world, const dt_run *run) {
    for (dt_run *other = dt_run_of(dt_first_run(run->object)), *next; other; other = next) {
        next = dt_run_of(other->object_link.next);
        if (other != run && other->stored.view.stage == DT_STAGE_INPUT &&
            dt_is_in_group(other, run->stored.view.command)) {
            dt_drop_out(world, other, DT_REASON_LOST, DT_REASON_NONE);
        }
    }
}

// A cancel can end other runs, so the walk uses the list's cursor. No checkpoint is under way.
static void cancel_unwatched_runs(dt_world *world) {
    dt_list *runs = &world->runs.list;
    for (runs->cursor = runs->first; runs->cursor && !world->broken;) {
        dt_run *run = DT_CONTAINER(runs->cursor, dt_run, link);
        runs->cursor = runs->cursor->next;
        dt_stage stage = run->stored.view.stage;
        if (stage == DT_STAGE_APPROACH || stage == DT_STAGE_INPUT ||
            (!run->object && dt_is_uncommitted(run))) {
            dt_begin(world);
            if (run->object && run->stored.view.is_coop && stage == DT_STAGE_INPUT) {
                drop_fellow_holders(world, run);
            }
            dt_cancel_run(world, run, DT_REASON_LOST, DT_REASON_NONE);
            dt_end(world);
        }
    }
}

bool dt_world_needs_handover(const dt_world *world, int64_t now_ms) {
    return world->runs.list.count || dt_world_knows_a_pose(world, now_ms);
}

void dt_world_hand_over(dt_world *world, dt_buffer *handover) {
    dt_put(world, DT_RECORD_COUNTERS, &(dt_counters){.now = dt_now(world)});
    dt_write_handover(world, handover);
}

void dt_world_begin_term(dt_world *world, uint64_t random, int64_t now_ms, dt_handover handover) {
    finish_loading(world);
    dt_put(world, DT_RECORD_TERM, &(dt_term){random >> (64 - TERM_BITS), world->counters.seq});
    int64_t missed_ms = now_ms - dt_present(world);
    if (dt_world_exists(world) && !is_manual(world) && missed_ms > 0) {
        dt_put(
            world, DT_RECORD_COUNTERS,
            &(dt_counters){.resumed_at = now_ms, .downtime = world->counters.downtime + missed_ms});
    }
    dt_restart_heartbeats(world);
    if (handover.bytes.size && handover.age_ms <= HANDOVER_MS_MAX) {
        dt_read_handover(world, handover.bytes);
    } else {
        cancel_unwatched_runs(world);
    }
}
