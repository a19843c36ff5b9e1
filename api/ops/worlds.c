// Worlds as wholes: getting, listing, counting and deleting them.
#include "api/present.h"
#include "core/vicinity.h"
#include "core/walls.h"
#include "ops/parts.h"

#include <stdlib.h>

// The last object that was asked about. A ship's many blockers then cost one look at its family.
typedef struct last_tie {
    dt_bytes id;
    bool is_hidden;
} last_tie;

static bool is_hidden_by(const dt_world *world, dt_bytes player, dt_bytes id, last_tie *last) {
    if (id.size && !dt_bytes_equal(id, last->id)) {
        *last = (last_tie){id, dt_world_hides_id(world, player, id)};
    }
    return id.size && last->is_hidden;
}

static void write_blockers(dt_buffer *out, const dt_world *world, const dt_request *request) {
    dt_bytes player = request->fields.actor;
    last_tie parent = {0};
    last_tie object = {0};
    const void *place = NULL;
    DT_JSON_RAW(DT_KEY(out, "blockers"), "[");
    for (dt_bytes bag; dt_world_next_blocker(world, &place, &bag);) {
        if (!request->is_player ||
            !(is_hidden_by(world, player, dt_bag_bytes(bag, DT_BLOCKER_PARENT), &parent) ||
              is_hidden_by(world, player, dt_bag_bytes(bag, DT_BLOCKER_OBJECT), &object))) {
            dt_json_next(out);
            dt_present_bag(out, &dt_blocker_shape, bag, (dt_bag_style){0});
        }
    }
    DT_JSON_RAW(out, "]");
}

dt_progress dt_run_get_world(dt_call *call, dt_turn *turn) {
    dt_request request;
    if (!dt_call_read(call, turn->world, &request)) {
        return DT_DONE;
    }
    dt_world_view view = dt_world_describe(turn->world);
    dt_bag_style style = {.with_defaults = true, .scale = view.scale, .is_server = request.trusted};
    dt_buffer *out = &call->answer;
    call->etag = dt_world_etag(call, turn->world);
    DT_JSON_RAW(out, "{");
    dt_json_text_if_any(out, "id", call->world_id);
    dt_write_position(out, turn->world);
    dt_json_integer(DT_KEY(out, "objectCount"), (int64_t)view.object_count);
    dt_json_bool(DT_KEY(out, "closed"), view.is_closed);
    dt_write_level(out, turn->world);
    dt_present_bag(DT_KEY(out, "settings"), &dt_settings_shape, view.settings_bag, style);
    write_blockers(out, turn->world, &request);
    dt_json_raw_if_any(out, "public", view.public_json);
    dt_json_raw_if_any(out, "custom", request.trusted ? view.custom : (dt_bytes){0});
    DT_JSON_RAW(out, "}");
    return DT_DONE;
}

dt_progress dt_run_delete_world(dt_call *call, dt_turn *turn) {
    dt_request request;
    if (!dt_call_read(call, turn->world, &request)) {
        return DT_DONE;
    }
    size_t backlog = dt_world_describe(turn->world).backlog;
    dt_problem problem;
    if (backlog && !request.fields.force) {
        dt_fail(&problem, DT_ERROR_BACKLOG_PENDING, NULL,
                "A consumer has %zu commits that it has not acknowledged. Add ?force=true to "
                "delete them with the world.",
                backlog);
        return dt_call_fail(call, &problem, NULL);
    }
    if (!dt_check_preconditions(&request.fields, "world", call->world_id,
                                dt_world_edition(turn->world), &problem)) {
        return dt_call_fail(call, &problem, NULL);
    }
    DT_JSON_RAW(&call->answer, "{\"outcome\":\"changed\"}");
    turn->erase = true;
    return DT_DONE;
}

typedef struct count {
    const char *name;
    int64_t value;
} count;

static void write_counts(dt_buffer *out, const count *counts, size_t length) {
    for (size_t i = 0; i < length; i++) {
        dt_json_integer(dt_json_key(out, counts[i].name), counts[i].value);
    }
}

#define WRITE_COUNTS(out, ...) \
    write_counts(out, (count[]){__VA_ARGS__}, DT_COUNT(((count[]){__VA_ARGS__})))

dt_progress dt_run_stats(dt_call *call, dt_turn *turn) {
    dt_request request;
    if (!dt_call_read(call, turn->world, &request)) {
        return DT_DONE;
    }
    dt_world_view view = dt_world_describe(turn->world);
    const dt_stats *stats = dt_world_stats(turn->world);
    dt_buffer *out = &call->answer;
    DT_JSON_RAW(out, "{");
    dt_write_position(out, turn->world);
    WRITE_COUNTS(
        out, {"objects", (int64_t)view.object_count}, {"destroyed", (int64_t)view.destroyed_count},
        {"actors", (int64_t)view.actor_count}, {"runs", (int64_t)view.run_count},
        {"timers", (int64_t)view.timer_count}, {"consumers", (int64_t)view.consumer_count},
        {"backlog", (int64_t)view.backlog},
        {"subscribers", (int64_t)dt_feed_subscriber_count(turn->feed)}, {"presses", stats->presses},
        {"commits", stats->commits}, {"cancels", stats->cancels}, {"refusals", stats->refusals},
        {"repeats", stats->repeats});
    DT_JSON_RAW(out, ",\"refusalsByReason\":");
    dt_write_reason_counts(out, &dt_reason_names, 0, stats->refusals_by_reason);
    DT_JSON_RAW(out, ",\"pickups\":{");
    WRITE_COUNTS(out, {"taken", stats->taken}, {"alreadyTaken", stats->already_taken},
                 {"resolved", stats->resolved}, {"respawned", stats->respawned},
                 {"disabled", stats->disabled}, {"destroyed", stats->destroyed},
                 {"healed", stats->healed});
    DT_JSON_RAW(out, "},\"effects\":{");
    WRITE_COUNTS(out, {"dropped", stats->dropped_effects}, {"droppedDelays", stats->dropped_delays},
                 {"droppedEntries", stats->dropped_entries});
    DT_JSON_RAW(out, "},\"focus\":{");
    WRITE_COUNTS(out, {"calls", stats->focus_calls}, {"gathers", stats->gathers},
                 {"changes", stats->focus_changes});
    DT_JSON_RAW(out, "}}");
    return DT_DONE;
}

typedef struct world_list {
    dt_call_state base;
    dt_world_listing listing;
    dt_id after;
    dt_bytes last; // No id beyond it can be on the page.
    dt_buffer worlds;
} world_list;

static int by_id(const void *a, const void *b) {
    return dt_bytes_compare(((const dt_world_summary *)a)->id, ((const dt_world_summary *)b)->id);
}

// However many worlds there are, no more than two pages of them are held and sorted at once.
static void collect(dt_world_listing *listing, const dt_world_summary *world) {
    world_list *list = DT_CONTAINER(listing, world_list, listing);
    if ((listing->needs_backlog && !world->backlog.count) ||
        dt_bytes_compare(world->id, listing->after) <= 0 ||
        (list->last.size && dt_bytes_compare(world->id, list->last) > 0)) {
        return;
    }
    dt_buffer_add(&list->worlds, world, sizeof *world);
    if (list->worlds.size == 2 * listing->limit * sizeof *world) {
        dt_world_summary *worlds = (void *)list->worlds.data;
        qsort(worlds, 2 * listing->limit, sizeof *worlds, by_id);
        list->worlds.size /= 2;
        list->last = worlds[listing->limit - 1].id;
    }
}

static void write_worlds(dt_call *call, dt_world_summary *worlds, size_t total, size_t shown) {
    dt_buffer *out = &call->answer;
    int64_t unix_ms = call->api->host->wall_ms(call->api->host);
    if (total > 1) {
        qsort(worlds, total, sizeof *worlds, by_id);
    }
    DT_JSON_RAW(out, "{\"worlds\":[");
    for (size_t i = 0; i < total && i < shown; i++) {
        dt_json_open(out);
        dt_json_text_if_any(out, "id", worlds[i].id);
        WRITE_COUNTS(out, {"now", worlds[i].now}, {"objectCount", (int64_t)worlds[i].object_count},
                     {"subscriberCount", (int64_t)worlds[i].subscriber_count},
                     {"backlog", worlds[i].backlog.count},
                     {"backlogAgeMs", dt_backlog_age_ms(worlds[i].backlog, unix_ms)});
        DT_JSON_RAW(out, "}");
    }
    DT_JSON_RAW(out, "]");
    if (total > shown) {
        dt_json_text_if_any(out, "next", worlds[shown - 1].id);
    }
    DT_JSON_RAW(out, "}");
}

static void answer_list(dt_world_listing *listing, bool ok) {
    world_list *list = DT_CONTAINER(listing, world_list, listing);
    dt_call *call = list->base.call;
    if (ok && !list->worlds.failed) {
        write_worlds(call, (void *)list->worlds.data, list->worlds.size / sizeof(dt_world_summary),
                     listing->limit - 1);
    } else {
        dt_problem problem;
        dt_fail(&problem, DT_ERROR_UNAVAILABLE, NULL, "The worlds cannot be listed just now.");
        dt_call_fail(call, &problem, NULL);
    }
    dt_call_finish(call);
}

static void destroy_list(dt_call *call) {
    dt_buffer_free(&((world_list *)call->state)->worlds);
}

// One more than the page is asked for, to learn whether there is a next.
dt_progress dt_run_worlds(dt_call *call, dt_turn *turn) {
    (void)turn;
    dt_request request;
    world_list *list =
        dt_call_read(call, NULL, &request)
            ? dt_call_create_state(call, sizeof *list, (dt_call_state){.destroy = destroy_list})
            : NULL;
    if (!list) {
        return DT_DONE;
    }
    dt_problem problem;
    if (request.fields.backlog && !dt_may_use(call->api, "backlog", &problem)) {
        return dt_call_fail(call, &problem, NULL);
    }
    size_t page = request.fields.limit ? (size_t)request.fields.limit : DT_USUAL_PAGE;
    dt_id_set(&list->after, request.fields.after);
    list->listing = (dt_world_listing){dt_id_bytes(&list->after), page + 1, collect, answer_list,
                                       request.fields.backlog};
    call->api->host->list_worlds(call->api->host, &list->listing);
    return DT_MORE;
}
