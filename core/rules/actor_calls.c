// An actor's tags, pose and focus, and its leaving.
#include "query/focus.h"
#include "rules/handlers.h"
#include "rules/pipeline.h"
#include "rules/poses.h"
#include "rules/write.h"

void dt_report_actor(dt_world *world, dt_bytes id, dt_result *result) {
    const dt_actor *actor = dt_actor_find(world, id);
    const dt_pose *pose = dt_known_pose(world, actor);
    world->actor_view = (dt_actor_view){.id = id, .tags = dt_tags_of(world, id)};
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

static bool write_tags(dt_world *world, const dt_request_fields *fields, dt_problem *problem) {
    dt_bytes old = dt_tags_of(world, fields->actor);
    // Checked first as well, since gathering long lists takes quadratic time.
    if (!dt_tags_fit(world, fields->actor, dt_tags_json_size(fields->tags), problem) ||
        !dt_tags_fit(world, fields->actor, dt_tags_json_size(fields->add_tags), problem)) {
        return false;
    }
    dt_buffer *list = &world->scratch;
    dt_buffer_clear(list);
    dt_items_gather(list, DT_GIVEN(fields, DT_REQUEST_TAGS) ? fields->tags : old,
                    fields->remove_tags);
    dt_items_gather(list, fields->add_tags, fields->remove_tags);
    dt_bytes tags = dt_buffer_bytes(list);
    if (!dt_expect(world, !list->failed) || is_same_set(tags, old)) {
        return true;
    }
    if ((tags.size > old.size &&
         !dt_tags_fit(world, fields->actor, dt_tags_json_size(tags), problem)) ||
        !dt_tags_leave_room(world, fields->actor, tags, problem) ||
        !dt_has_room_for_actor(world, fields->actor, problem)) {
        return false;
    }
    dt_write_tags(world, fields->actor, tags);
    dt_drain(world);
    return true;
}

bool dt_decide_actor(dt_world *world, const dt_request *request, dt_result *result,
                     dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    if (!request->trusted && !world->settings.trust_player_pose) {
        return dt_fail(problem, DT_ERROR_FORBIDDEN, NULL,
                       "A player may report its own pose only in a world with trustPlayerPose.");
    }
    bool has_tags =
        DT_GIVEN(fields, DT_REQUEST_TAGS) || fields->add_tags.size || fields->remove_tags.size;
    if (!dt_needs_actor(request, problem) ||
        (fields->pose.size && !dt_has_room_for_actor(world, fields->actor, problem)) ||
        (has_tags && !write_tags(world, fields, problem))) {
        return false;
    }
    if (fields->pose.size) {
        dt_pose pose;
        dt_take_pose(world, request, fields->actor, &pose);
        result->outcome = DT_OUTCOME_CHANGED;
    }
    return true;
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
    if ((actor = dt_actor_find(world, request->fields.actor))) {
        dt_actor_forget_pose(world, actor);
    }
    return dt_needs_actor(request, problem);
}

// The run goes first, since its cancel may give a tag. Cooldowns run on, or logging out would
// refill what an actor may take once a day.
bool dt_decide_leave(dt_world *world, const dt_request *request, dt_result *result,
                     dt_problem *problem) {
    if (!dt_decide_disconnect(world, request, result, problem)) {
        return false;
    }
    dt_write_tags(world, request->fields.actor, (dt_bytes){0});
    const dt_actor *actor = dt_actor_find(world, request->fields.actor);
    for (dt_link *link = actor ? actor->timers.first : NULL, *next; link; link = next) {
        next = link->next;
        dt_timer *timer = DT_CONTAINER(link, dt_timer, actor_link);
        if (timer->key.kind == DT_TIMER_EFFECT) {
            dt_retire_timer(world, timer);
        }
    }
    return true;
}
