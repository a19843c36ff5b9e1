// Reading a world's history from a cursor, and joining its stream.
#include "api/glance.h"
#include "ops/parts.h"

#include <stdlib.h>
#include <sys/param.h>

enum { BATCH_EVENTS_MAX = 10000 };

struct dt_event_query {
    dt_filter filter;
    int64_t seq;       // -1 if the cursor is not from this world's history, or this view's.
    dt_view_name name; // Of the view that its reader has there.
    size_t limit;
    uint64_t life;
};

// A cursor is opaque, so one that cannot be read is treated like any other from elsewhere.
dt_event_query *dt_event_query_create(const dt_call *call, const dt_turn *turn,
                                      const dt_request *request, dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    dt_filter filter;
    if (!dt_read_filter(call, turn->world, fields, &filter, problem)) {
        return NULL;
    }
    dt_event_query *query = malloc(sizeof *query + filter.objects.size + filter.tags.size +
                                   filter.viewpoint.actor.size);
    if (!query) {
        dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
        return NULL;
    }
    if (filter.is_player) {
        dt_feed_watch_rule(turn->feed, turn->world);
    }
    dt_stamp cursor = dt_world_cursor(turn->world);
    dt_view_name name = {0};
    bool is_own = !fields->after.size || (dt_cursor_read(fields->after, &cursor, &name) &&
                                          dt_world_owns_cursor(turn->world, cursor) &&
                                          (!name.is_given || filter.viewpoint.within > 0));
    size_t usual = request->op == DT_OP_BATCH ? BATCH_EVENTS_MAX : DT_USUAL_PAGE;
    *query =
        (dt_event_query){filter, is_own ? cursor.number : -1, name,
                         fields->limit ? (size_t)fields->limit : usual, dt_world_life(turn->world)};
    char *space = (char *)(query + 1);
    query->filter.objects = dt_bytes_place(&space, filter.objects);
    query->filter.tags = dt_bytes_place(&space, filter.tags);
    query->filter.viewpoint.actor = dt_bytes_place(&space, filter.viewpoint.actor);
    return query;
}

void dt_event_query_destroy(dt_event_query *query) {
    if (query) {
        dt_buffer_free(&query->filter.marks.seqs);
        dt_glance_destroy(query->filter.glance);
        free(query);
    }
}

dt_filter *dt_event_query_filter(dt_event_query *query) {
    return &query->filter;
}

bool dt_event_query_look(dt_event_query *query, dt_call *call, const dt_turn *turn) {
    dt_filter *filter = &query->filter;
    if (filter->viewpoint.within <= 0) {
        return true;
    }
    // The world may have been deleted and made again since the last turn.
    query->seq = query->life == dt_world_life(turn->world) ? query->seq : -1;
    filter->glance =
        dt_glance_take(turn->feed, turn->world, call->api->limits, filter, query->name);
    call->entries_read += filter->glance ? dt_glance_cost(filter->glance) : 0;
    return filter->glance != NULL;
}

void dt_event_query_look_away(dt_event_query *query) {
    dt_glance_destroy(query->filter.glance);
    query->filter.glance = NULL;
}

bool dt_event_query_is_behind(const dt_event_query *query, const dt_feed *feed) {
    return query->filter.glance && query->seq < dt_feed_cursor(feed).number;
}

// Events that the filter passes over have been read too. It leaves the query at -1 if its view has
// changed.
static size_t write_events(dt_event_query *query, const dt_feed *feed, dt_call *call,
                           dt_problem *problem) {
    const dt_glance *glance = query->filter.glance;
    dt_view_name name = query->name;
    size_t start = call->answer.size;
    size_t count = 0;
    int64_t seq =
        dt_feed_read(feed, &query->filter, query->seq, query->limit, &call->answer, &count);
    call->entries_read += (size_t)(MAX(seq, glance ? dt_glance_seq(glance) : 0) - query->seq);
    if (glance && !dt_glance_rename(glance, query->seq, seq, &name)) {
        dt_cut_answer(call, start);
        seq = -1;
    }
    if (!dt_finish_reading(call, start, problem)) {
        return 0;
    }
    query->seq = seq;
    query->name = name;
    return count;
}

bool dt_event_query_write(dt_event_query *query, const dt_feed *feed, dt_call *call,
                          dt_problem *problem) {
    dt_buffer *out = &call->answer;
    const dt_glance *glance = query->filter.glance;
    dt_stamp cursor = dt_feed_cursor(feed);
    query->seq = dt_marks_skip(&query->filter.marks, query->seq, cursor.number);
    bool is_reset =
        query->seq < dt_feed_horizon(feed) || dt_feed_has_new_rule(feed, &query->filter);
    size_t count = 0;
    problem->error = DT_OK;
    DT_JSON_RAW(DT_KEY(out, "events"), "[");
    if (!is_reset) {
        count = write_events(query, feed, call, problem);
        is_reset = query->seq < 0;
    }
    DT_JSON_RAW(out, "]");
    if (is_reset) {
        dt_json_bool(DT_KEY(out, "reset"), true);
        query->seq = glance ? dt_glance_seq(glance) : cursor.number;
        query->name = glance ? dt_glance_name(glance) : (dt_view_name){0};
    }
    cursor.number = query->seq;
    dt_cursor_write(DT_KEY(out, "cursor"), cursor, query->name);
    dt_json_integer(DT_KEY(out, "now"), dt_feed_now(feed));
    return is_reset || count;
}

// What a client kept under a view is no copy from which to resume without one.
dt_progress dt_run_stream(dt_call *call, dt_turn *turn) {
    dt_request request;
    dt_filter filter;
    dt_problem problem;
    if (!dt_call_read(call, turn->world, &request)) {
        return DT_DONE;
    }
    if (!dt_read_filter(call, turn->world, &request.fields, &filter, &problem)) {
        return dt_call_fail(call, &problem, NULL);
    }
    dt_stamp after;
    dt_view_name name;
    bool has_after = dt_cursor_read(request.fields.after, &after, &name) &&
                     (!name.is_given || filter.viewpoint.within > 0);
    call->subscriber = dt_subscriber_create(turn->feed, turn->world, &filter, call->binary,
                                            has_after ? &after : NULL);
    call->status = 101;
    return call->subscriber ? DT_DONE : dt_call_fail_for_memory(call);
}
