#include "query/admission.h"

#include "query/arrival.h"
#include "query/claims.h"
#include "query/phase.h"
#include "query/tags.h"
#include "state/placements.h"

dt_attempt dt_attempt_by(const dt_world *world, const dt_request *request, const dt_pose *pose) {
    const dt_request_fields *fields = &request->fields;
    const dt_actor *actor = dt_actor_find(world, fields->actor);
    dt_run *run = actor ? actor->run : NULL;
    return (dt_attempt){
        .subject = {.actor = fields->actor,
                    .extra_tags = fields->tags,
                    .pose = pose ? dt_known_pose(world, actor) : NULL},
        .reacher = {.pose = pose,
                    .needs_pose = !request->trusted || world->settings.require_pose,
                    .blocked = fields->blocked},
        .actor = actor,
        .run = run,
        .point = fields->point,
        .fields = fields,
        .is_trusted = request->trusted,
    };
}

// The families are: none; an ability of one name; all others.
static bool may_replace(dt_bytes authored_bag, dt_bytes other_bag) {
    dt_payload authored = {0};
    dt_payload other = {0};
    dt_unpack_over(&dt_payload_shape, authored_bag, &authored);
    dt_unpack_over(&dt_payload_shape, other_bag, &other);
    if (authored.kind == DT_PLAY_ABILITY || other.kind == DT_PLAY_ABILITY) {
        return authored.kind == other.kind && dt_bytes_equal(authored.name, other.name);
    }
    return (authored.kind == DT_PLAY_NONE) == (other.kind == DT_PLAY_NONE) &&
           !dt_payload_lack(other_bag);
}

DT_APART static void vary(dt_offer *offer, dt_bytes bag) {
    if (offer->params != &offer->varied) {
        offer->varied = offer->command->params;
        offer->params = &offer->varied;
    }
    dt_bytes payload = offer->varied.payload;
    dt_unpack_over(&dt_variant_shape, bag, &offer->varied);
    if (offer->varied.payload.data != payload.data &&
        !may_replace(payload, offer->varied.payload)) {
        offer->varied.payload = payload;
        offer->kept_authored_payload = true;
    }
}

// A variant may come from the object, and either may change whether the command operates. So the
// fields that an object gives only to commands that operate are layered again.
DT_APART static void follow_operates(const dt_design *design, dt_offer *offer, dt_bytes variant,
                                     dt_bytes override) {
    dt_definition *params = &offer->varied;
    dt_bytes own = offer->command->own;
    bool takes_variant = params->operates || dt_bag_bytes(own, DT_FIELD_VARIANTS).size;
    dt_bytes layers[] = {params->operates ? design->resolved : (dt_bytes){0}, own,
                         takes_variant ? variant : (dt_bytes){0}, override};
    params->cost = params->loot = (dt_bytes){0};
    params->step = 1;
    for (size_t i = 0; i < DT_COUNT(layers); i++) {
        for (dt_bag_field field; dt_bag_next(&layers[i], &field);) {
            if (dt_is_for_operating(field.tag)) {
                dt_unpack_over(&dt_variant_shape, field.encoded, params);
            }
        }
    }
}

DT_APART static void resolve_varied(const dt_world *world, const dt_object *object,
                                    const dt_attempt *attempt, dt_offer *offer) {
    const dt_definition *authored = &offer->command->params;
    dt_bytes chosen = {0};
    DT_EACH_ITEM (variant, authored->variants) {
        if (dt_holds(world, dt_bag_bytes(variant, DT_FIELD_WHEN), object, &attempt->subject)) {
            vary(offer, chosen = variant);
            break;
        }
    }
    if (attempt->fields->override.size) {
        vary(offer, attempt->fields->override);
    }
    if (offer->params != authored && !(authored->operates && offer->params->operates)) {
        follow_operates(dt_design_of(object), offer, chosen, attempt->fields->override);
    }
}

void dt_resolve_params(const dt_world *world, const dt_object *object, const dt_command *command,
                       const dt_attempt *attempt, dt_offer *offer) {
    offer->command = command;
    offer->params = &command->params;
    offer->kept_authored_payload = false;
    if (command->params.variants.size | attempt->fields->override.size) {
        resolve_varied(world, object, attempt, offer);
    }
}

bool dt_params_suit_point(const dt_definition *params, dt_bytes point) {
    return !point.size || !params->point.size || dt_bytes_equal(params->point, point) ||
           dt_needs_own_point(params);
}

static bool meets_requirements(const dt_world *world, const dt_object *object,
                               const dt_definition *params, const dt_subject *subject) {
    dt_bytes shared = dt_design_of(object)->fields.requirement;
    return (!shared.size && !params->requirement.size) ||
           (dt_holds(world, shared, object, subject) &&
            dt_holds(world, params->requirement, object, subject));
}

DT_APART bool dt_has_right_input(const dt_world *world, const dt_object *object,
                                 const dt_definition *params, const dt_attempt *attempt) {
    dt_bytes input = attempt->fields->input;
    return dt_holds_for_input(world, dt_design_of(object)->fields.requirement, object,
                              &attempt->subject, input) &&
           dt_holds_for_input(world, params->requirement, object, &attempt->subject, input);
}

void dt_layout_text(const dt_design *design, char text[DT_LAYOUT_CHARS]) {
    for (int i = 0; i < DT_LAYOUT_CHARS; i++) {
        text[i] = "0123456789abcdef"[design->layout >> (28 - 4 * i) & 15];
    }
}

static bool is_stale(const dt_object *object, const dt_attempt *attempt, dt_way way) {
    const dt_request_fields *fields = attempt->fields;
    if (fields->if_serial && way != DT_WAY_KEEP_PLACE &&
        fields->if_serial != object->state.serial) {
        return true;
    }
    char layout[DT_LAYOUT_CHARS];
    if (fields->layout.size) {
        dt_layout_text(dt_design_of(object), layout);
    }
    return fields->layout.size &&
           !dt_bytes_equal(fields->layout, (dt_bytes){layout, sizeof layout});
}

// What the actor's own run makes of this press, before any claim is looked at.
static dt_way way_for(const dt_object *object, const dt_run *run, const dt_offer *offer) {
    if (!run || run->object != object) {
        return DT_WAY_START;
    }
    const dt_run_view *view = &run->stored.view;
    if (view->stage == DT_STAGE_INPUT && view->taps < view->taps_needed &&
        dt_bytes_equal(view->command, offer->params->id)) {
        return DT_WAY_TAP;
    }
    if (view->stage > DT_STAGE_TURN || !dt_run_covers(run, offer->params->id, offer->point)) {
        return DT_WAY_START;
    }
    return view->stage == DT_STAGE_TURN ? DT_WAY_TAKE_TURN : DT_WAY_KEEP_PLACE;
}

static dt_bytes point_for(const dt_world *world, const dt_object *object, const dt_attempt *attempt,
                          const dt_definition *params) {
    const dt_design *design = dt_design_of(object);
    if (!design->point_count) {
        return params->point;
    }
    if (attempt->point.size) {
        // A command that is used at the object's own position cannot be reached from a far point.
        bool stays = object->spec->has_position && !dt_params_roam(design, params);
        return stays ? params->point : attempt->point;
    }
    const dt_run *run = attempt->run;
    if (run && run->object == object && dt_bytes_equal(run->stored.view.command, params->id)) {
        return dt_point_to_resume(world, run, params, &attempt->reacher);
    }
    if (dt_needs_own_point(params)) {
        return dt_free_point(world, object, params, &attempt->reacher);
    }
    return params->point.size || object->spec->has_position || !attempt->reacher.pose
               ? params->point
               : dt_nearest_point(world, object, &attempt->reacher)->id;
}

static bool is_carried_by_another(const dt_object *object, dt_bytes actor) {
    const dt_placement *placement = dt_placement_of(object);
    return placement && placement->load.group && !dt_bytes_equal(placement->live.carrier, actor);
}

// A press that only meant to keep its place may start the run after all, and then ifSerial counts.
DT_APART static dt_reason judge_claim(const dt_object *object, const dt_attempt *attempt,
                                      dt_offer *offer) {
    if (is_carried_by_another(object, attempt->subject.actor)) {
        return DT_REASON_IN_USE;
    }
    bool was_waiting = offer->way == DT_WAY_KEEP_PLACE;
    dt_reason reason = dt_judge_claim(object, attempt->run, offer);
    return was_waiting && is_stale(object, attempt, offer->way) ? DT_REASON_STALE : reason;
}

static dt_reason first_refusal(const dt_world *world, const dt_object *object,
                               const dt_attempt *attempt, dt_offer *offer) {
    const dt_design *design = dt_design_of(object);
    const dt_definition *params = offer->params;
    bool is_tap = offer->way == DT_WAY_TAP;
    const dt_subject *subject = &attempt->subject;
    bool meets = is_tap || meets_requirements(world, object, params, subject);
    offer->hidden = (params->hidden && !meets) || !dt_object_command_is_enabled(object, params->id);
    if (object->absence || offer->hidden) {
        return DT_REASON_NOT_AVAILABLE;
    }
    if ((offer->hidden = params->touch) && !attempt->is_trusted) {
        return DT_REASON_NOT_AVAILABLE;
    }
    // A tap, or a press from the queue, belongs to a run that is under way.
    if (world->is_closed && offer->way == DT_WAY_START) {
        return DT_REASON_NOT_AVAILABLE;
    }
    if (offer->command->skipped) {
        return DT_REASON_INVALID_SETUP;
    }
    if (attempt->run && attempt->run->stored.view.stage > DT_STAGE_TURN && !is_tap) {
        return DT_REASON_ACTOR_BUSY;
    }
    dt_reason reason = is_tap && dt_stays_arrived(world, attempt->run, subject->pose)
                           ? DT_REASON_NONE
                           : dt_reach(world, object, offer->point, &attempt->reacher);
    if (reason || is_tap) {
        return reason;
    }
    if (params->operates &&
        (reason = dt_gate(design->kind_row, object->value, &design->fields, params))) {
        return reason;
    }
    if (!meets || (params->cost.size && !dt_covers(attempt->actor, params->cost))) {
        return DT_REASON_REQUIREMENT;
    }
    offer->retry_after_ms =
        dt_cooldown_left(world, object, params->id, offer->point, subject->actor);
    if (offer->retry_after_ms) {
        return DT_REASON_COOLDOWN;
    }
    if (is_stale(object, attempt, offer->way)) {
        return DT_REASON_STALE;
    }
    if ((design->fields.item.size | params->loot.size | params->cost.size) &&
        dt_is_backlog_full(world)) {
        return DT_REASON_BACKLOG_FULL;
    }
    return object->activity ? judge_claim(object, attempt, offer) : DT_REASON_NONE;
}

void dt_judge(const dt_world *world, const dt_object *object, const dt_attempt *attempt,
              dt_offer *offer) {
    offer->point = point_for(world, object, attempt, offer->params);
    offer->way = way_for(object, attempt->run, offer);
    offer->cause = DT_REASON_NONE;
    offer->retry_after_ms = 0;
    offer->reason = first_refusal(world, object, attempt, offer);
}

dt_bytes dt_refusal_text(dt_reason reason, const dt_definition *params) {
    return reason == DT_REASON_REQUIREMENT && params && params->denied_text.size
               ? params->denied_text
               : dt_string(dt_reason_rows[reason].text);
}

bool dt_world_hides_command(const dt_world *world, const dt_object *object,
                            const dt_command *command, dt_bytes actor) {
    static const dt_request_fields none;
    dt_attempt attempt = {
        .subject = {.actor = actor, .pose = dt_known_pose(world, dt_actor_find(world, actor))},
        .fields = &none};
    dt_offer offer;
    dt_resolve_params(world, object, command, &attempt, &offer);
    return offer.params->touch ||
           (offer.params->hidden &&
            !(dt_object_command_is_enabled(object, offer.params->id) &&
              meets_requirements(world, object, offer.params, &attempt.subject)));
}

// `pose` is NULL if reach is not in question.
static dt_reason recheck(const dt_world *world, const dt_object *object,
                         const dt_definition *params, const dt_run_view *view, const dt_pose *pose,
                         bool meets) {
    if (object->absence || !dt_object_command_is_enabled(object, view->command)) {
        return DT_REASON_NOT_AVAILABLE;
    }
    if (is_carried_by_another(object, view->actor)) {
        return DT_REASON_IN_USE;
    }
    dt_reason reason = dt_reach(world, object, view->point, &(dt_reacher){.pose = pose});
    const dt_design *design = dt_design_of(object);
    const dt_kind_row *kind = design->kind_row;
    bool with_gate = kind->taken_bit || kind->is_bounded || view->stage == DT_STAGE_APPROACH;
    if (reason || (params->operates && with_gate &&
                   (reason = dt_gate(kind, object->value, &design->fields, params)))) {
        return reason;
    }
    if (!meets || !dt_can_pay(world, view->actor, params->cost)) {
        return DT_REASON_REQUIREMENT;
    }
    return dt_cooldown_left(world, object, view->command, view->point, view->actor)
               ? DT_REASON_COOLDOWN
               : DT_REASON_NONE;
}

bool dt_still_qualifies(const dt_world *world, const dt_run *run) {
    return dt_still_holds(world, dt_design_of(run->object)->fields.requirement, run) &&
           dt_still_holds(world, run->params.requirement, run);
}

// One who walks up to the object is judged on each pose instead.
dt_reason dt_recheck(const dt_world *world, const dt_run *run) {
    if (!run->object) {
        return DT_REASON_NOT_AVAILABLE;
    }
    const dt_run_view *view = &run->stored.view;
    dt_pose own = {.eye = run->own_eye};
    const dt_pose *known = dt_known_pose(world, run->actor);
    const dt_pose *pose = run->stored.is_touch || view->stage == DT_STAGE_APPROACH ||
                                  dt_stays_arrived(world, run, known)
                              ? NULL
                              : dt_pose_to_believe(world, known, run->has_own_eye ? &own : NULL);
    return recheck(world, run->object, &run->params, view, pose, dt_still_qualifies(world, run));
}

dt_reason dt_recheck_instant(const dt_world *world, const dt_object *object,
                             const dt_definition *params, const dt_run_view *view,
                             const dt_attempt *attempt) {
    const dt_pose *known = attempt->is_touch ? NULL : attempt->subject.pose;
    return recheck(world, object, params, view,
                   dt_pose_to_believe(world, known, attempt->reacher.pose),
                   dt_has_right_input(world, object, params, attempt));
}

bool dt_may_cancel(const dt_run *run, bool trusted, dt_reason reason) {
    dt_stage stage = run->stored.view.stage;
    bool by_ability = run->params.cancel_by_ability;
    if ((reason == DT_REASON_RELEASED && stage != DT_STAGE_INPUT) ||
        (reason == DT_REASON_CANCELLED_BY_ABILITY && !by_ability)) {
        return false;
    }
    if (trusted || (stage != DT_STAGE_APPROACH && stage != DT_STAGE_PAYLOAD)) {
        return true;
    }
    return by_ability &&
           !(stage == DT_STAGE_PAYLOAD && dt_timing_of(&run->params).kind == DT_PLAY_MANUAL);
}
