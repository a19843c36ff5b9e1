// An actor's tags, pose and focus, and its leaving.
#include "core/amounts.h"
#include "query/focus.h"
#include "rules/handlers.h"
#include "rules/holdings.h"
#include "rules/moves.h"
#include "rules/pipeline.h"
#include "rules/poses.h"
#include "rules/write.h"

#include <stdio.h>

void dt_report_actor(dt_world *world, dt_bytes id, dt_result *result) {
    const dt_actor *actor = dt_actor_find(world, id);
    const dt_pose *pose = dt_known_pose(world, actor);
    dt_holdings holdings = dt_holdings_of(actor);
    world->actor_view = (dt_actor_view){id, holdings.tags, holdings.counts};
    if (world->loads.list.count) {
        world->actor_view.carried = dt_list_carried(world, id);
    }
    if (pose) {
        world->actor_view.has_pose = true;
        world->actor_view.pose = *pose;
    }
    result->actor = &world->actor_view;
    if ((result->has_run = actor && actor->run)) {
        dt_run_show(actor->run, &result->run);
    }
}

static bool is_same_set(dt_bytes a, dt_bytes b) {
    DT_EACH_ITEM (item, a) {
        if (!dt_items_contain(b, item)) {
            return false;
        }
    }
    return a.size == b.size;
}

static void draft_tags(dt_world *world, const dt_request_fields *fields, dt_holdings old) {
    dt_draft_begin(world, (dt_holdings){0});
    dt_draft_gather(world, DT_GIVEN(fields, DT_REQUEST_TAGS) ? fields->tags : old.tags,
                    fields->remove_tags);
    dt_draft_gather(world, fields->add_tags, fields->remove_tags);
    for (dt_amount kept; dt_amounts_next(&old.counts, &kept);) {
        if (dt_items_contain(dt_drafted(world).tags, kept.name)) {
            dt_amounts_add(&world->draft.counts, kept);
        }
    }
}

static bool draft_counts(dt_world *world, const dt_request_fields *fields, dt_problem *problem) {
    dt_amount amount;
    for (dt_bytes rest = fields->counts; dt_amounts_next(&rest, &amount);) {
        dt_draft_set(world, amount.name, amount.count);
    }
    size_t index = 0;
    for (dt_bytes rest = fields->add_counts; dt_amounts_next(&rest, &amount); index++) {
        int64_t sum = dt_count_of(dt_drafted(world), amount.name) + amount.count;
        if (sum > INT32_MAX) {
            char pointer[sizeof problem->pointer];
            (void)snprintf(pointer, sizeof pointer, "/addCounts/%zu/count", index);
            return dt_fail(problem, DT_ERROR_OUT_OF_BOUNDS, pointer,
                           "addCounts would take the count of '%.*s' to %lld, and the most is %d.",
                           DT_PRINT(amount.name), (long long)sum, INT32_MAX);
        }
        dt_draft_set(world, amount.name, sum);
    }
    return true;
}

static bool may_fit(const dt_world *world, dt_bytes actor, dt_bytes tags, dt_problem *problem) {
    return dt_tags_fit(world, actor, dt_holdings_json_size((dt_holdings){tags}), problem);
}

static bool write_tags(dt_world *world, const dt_request_fields *fields, bool is_trial,
                       dt_problem *problem) {
    dt_bytes actor = fields->actor;
    dt_holdings old = dt_holdings_of(dt_actor_find(world, actor));
    // Checked first as well, since gathering long lists takes quadratic time.
    if (!may_fit(world, actor, fields->tags, problem) ||
        !may_fit(world, actor, fields->add_tags, problem)) {
        return false;
    }
    draft_tags(world, fields, old);
    if (!draft_counts(world, fields, problem)) {
        return false;
    }
    dt_holdings next = dt_drafted(world);
    if (is_same_set(next.tags, old.tags) && is_same_set(next.counts, old.counts)) {
        return true;
    }
    size_t size = dt_holdings_json_size(next);
    if ((size > dt_holdings_json_size(old) && !dt_tags_fit(world, actor, size, problem)) ||
        !dt_tags_leave_room(world, actor, next, problem) ||
        !dt_has_room_for_actor(world, actor, problem)) {
        return false;
    }
    if (!is_trial) {
        dt_write_holdings(world, actor, next);
        dt_drain(world);
    }
    return true;
}

bool dt_decide_actor(dt_world *world, const dt_request *request, dt_result *result,
                     dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    if (!request->trusted && !world->settings.trust_player_pose) {
        return dt_fail(problem, DT_ERROR_FORBIDDEN, NULL,
                       "A player may report its own pose only in a world with trustPlayerPose.");
    }
    // Areas come before the call, but not before one that is wrong.
    bool takes_pose_first = fields->pose.size && world->area_tree;
    if (!dt_needs_actor(request, problem) ||
        (fields->pose.size && !dt_has_room_for_actor(world, fields->actor, problem)) ||
        (dt_writes_tags(fields) && !write_tags(world, fields, takes_pose_first, problem))) {
        return false;
    }
    if (fields->pose.size) {
        dt_pose pose;
        dt_take_pose(world, request, fields->actor, &pose);
        result->outcome = DT_OUTCOME_CHANGED;
    }
    return !takes_pose_first || !dt_writes_tags(fields) ||
           write_tags(world, fields, false, problem);
}

bool dt_decide_get_actor(dt_world *world, const dt_request *request, dt_result *result,
                         dt_problem *problem) {
    (void)world, (void)result;
    return dt_needs_actor(request, problem);
}

bool dt_decide_focus(dt_world *world, const dt_request *request, dt_result *result,
                     dt_problem *problem) {
    dt_bytes actor = request->fields.actor;
    if (!dt_needs_actor(request, problem) ||
        (dt_reports_pose(world, request) && !dt_has_room_for_actor(world, actor, problem))) {
        return false;
    }
    dt_pose space;
    const dt_pose *pose = dt_take_pose(world, request, actor, &space);
    result->focus = world->broken ? NULL : dt_find_focus(world, request, pose);
    return true;
}

bool dt_decide_surface(dt_world *world, const dt_request *request, dt_result *result,
                       dt_problem *problem) {
    const dt_object *object = dt_object_for(world, request, problem);
    if (!object || !dt_needs_actor(request, problem) ||
        !dt_has_named_point(object, &request->fields, problem)) {
        return false;
    }
    result->focus = dt_find_surface(world, request, object);
    return true;
}

bool dt_decide_disconnect(dt_world *world, const dt_request *request, dt_result *result,
                          dt_problem *problem) {
    dt_actor *actor = dt_actor_find(world, request->fields.actor);
    if (actor && dt_known_pose(world, actor)) {
        result->outcome = DT_OUTCOME_CHANGED;
    }
    if (actor && actor->run && dt_is_uncommitted(actor->run)) {
        dt_cancel_run(world, actor->run, DT_REASON_LOST, DT_REASON_NONE);
    } else if (actor && actor->run) {
        dt_end_run(world, actor->run, DT_OUTCOME_COMMITTED);
    }
    dt_drain(world);
    dt_lose_sight_of(world, request->fields.actor);
    dt_drop_all(world, request->fields.actor);
    if ((actor = dt_actor_find(world, request->fields.actor))) {
        dt_actor_forget_pose(world, actor);
    }
    return dt_needs_actor(request, problem);
}

// What the actor set going in the world still happens, at the same time, but with no actor.
static void disown(dt_world *world, dt_timer *timer) {
    dt_timer_record record = {timer->key, timer->deadline.at_ms, (int64_t)timer->deadline.order};
    record.key.actor = (dt_bytes){0};
    dt_retire_timer(world, timer);
    if (!(dt_action_rows[dt_bag_integer(record.key.scope, DT_EFFECT_DO)].traits &
          DT_IS_ABOUT_ACTOR)) {
        dt_put(world, DT_RECORD_TIMER, &record);
    }
}

// The run goes first, since its cancel may give a tag. Cooldowns run on, or logging out would
// refill what an actor may take once a day.
bool dt_decide_leave(dt_world *world, const dt_request *request, dt_result *result,
                     dt_problem *problem) {
    if (!dt_decide_disconnect(world, request, result, problem)) {
        return false;
    }
    dt_write_holdings(world, request->fields.actor, (dt_holdings){0});
    const dt_actor *actor = dt_actor_find(world, request->fields.actor);
    for (dt_link *link = actor ? actor->timers.first : NULL, *next; link; link = next) {
        next = link->next;
        dt_timer *timer = DT_CONTAINER(link, dt_timer, actor_link);
        if (timer->key.kind == DT_TIMER_EFFECT) {
            disown(world, timer);
        }
    }
    return true;
}
