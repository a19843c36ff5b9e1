// Commands that are pressed for whoever is in the object's area. Nobody hears of a refusal.
#include "rules/areas.h"
#include "rules/press.h"
#include "rules/transaction.h"

// A command that ends inside its press is judged as if the actor had no run, and leaves that alone.
static bool is_admitted(const dt_world *world, const dt_object *object, dt_run *run,
                        dt_attempt *attempt, dt_offer *offer) {
    bool waits_here = run && run->object == object && run->stored.view.stage <= DT_STAGE_TURN;
    attempt->run = waits_here ? run : NULL;
    dt_judge(world, object, attempt, offer);
    if (!offer->reason && attempt->run != run && !dt_ends_inside_press(offer)) {
        attempt->run = run;
        dt_judge(world, object, attempt, offer);
    }
    return !offer->reason && offer->way != DT_WAY_TAP &&
           dt_has_right_input(world, object, offer->params, attempt);
}

static void press(dt_world *world, dt_object *object, const dt_offer *offer,
                  const dt_attempt *attempt) {
    dt_result result = {0};
    if (offer->way == DT_WAY_KEEP_PLACE ||
        !dt_take_offer(world, object, offer, attempt, &result, &(dt_problem){0})) {
        return;
    }
    world->stats.presses++;
    if (result.outcome == DT_OUTCOME_COMMITTED || result.outcome == DT_OUTCOME_HANDED_OFF) {
        dt_note_touch_done(world, object, attempt->subject.actor);
    }
    dt_settle(world);
}

void dt_try_touch(dt_world *world, dt_occupant *occupant) {
    dt_object *object = occupant->area->object;
    const dt_design *design = dt_design_of(object);
    if (!design->has_touch || occupant->stored.has_committed || world->broken) {
        return;
    }
    const dt_actor *actor = dt_actor_find(world, occupant->stored.actor);
    dt_run *run = actor ? actor->run : NULL;
    if (run && run->object == object && run->stored.is_touch &&
        run->stored.view.stage > DT_STAGE_TURN) {
        return;
    }
    static const dt_request_fields none;
    dt_attempt attempt = {
        .subject = {.actor = occupant->stored.actor, .pose = dt_known_pose(world, actor)},
        .actor = actor,
        .fields = &none,
        .is_trusted = true,
        .is_touch = true};
    for (size_t i = 0; i < design->command_count; i++) {
        if (!design->commands[i].params.touch) {
            continue;
        }
        dt_offer offer;
        dt_resolve_params(world, object, &design->commands[i], &attempt, &offer);
        if (is_admitted(world, object, run, &attempt, &offer)) {
            press(world, object, &offer, &attempt);
            return;
        }
    }
}

void dt_note_touch_done(dt_world *world, const dt_object *object, dt_bytes actor) {
    const dt_occupant *occupant = dt_occupant_of(world, object, actor);
    if (occupant && !occupant->stored.has_committed) {
        dt_occupant_record next = occupant->stored;
        next.has_committed = true;
        dt_put(world, DT_RECORD_OCCUPANT, &next);
    }
}

// One who has queued by a touch has nobody to press for it when its turn comes.
DT_APART void dt_notice_vacancy(dt_world *world, const dt_object *object) {
    const dt_area *area = dt_design_of(object)->has_touch ? dt_area_of(world, object) : NULL;
    if (!area || !area->occupants.count) {
        return;
    }
    int64_t end;
    bool is_free =
        object->state.phase != DT_PHASE_IDLE && dt_phase_now(object, NULL, &end) == DT_PHASE_IDLE;
    DT_EACH_RUN (run, object) {
        is_free |= run->stored.is_touch && run->stored.view.stage == DT_STAGE_TURN;
    }
    if (is_free) {
        dt_review_area(world, object, DT_AREA_IS_FREE);
    }
}
