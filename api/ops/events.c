// Reading a world's history from a cursor, and joining its stream.
#include "ops/parts.h"

#include <stdlib.h>

enum { BATCH_EVENTS_MAX = 10000 };

struct dt_event_query {
    dt_filter filter;
    int64_t seq; // -1 if the cursor is not from this world's history.
    size_t limit;
};

static dt_filter filter_of(const dt_call *call, const dt_request *request) {
    dt_filter filter = {.audience = dt_audience_of(call->caller),
                        .objects = request->fields.objects,
                        .tags = request->fields.object_tags};
    filter.payer = call->caller->role == DT_ROLE_VIEWER ? call->client : filter.audience.actor;
    DT_EACH_ITEM (name, request->fields.types) {
        int type = dt_name_find(&dt_event_type_names, name);
        filter.types |= type < 0 ? 0 : 1U << type;
    }
    return filter;
}

// A cursor is opaque, so one that cannot be read is treated like any other from elsewhere.
dt_event_query *dt_event_query_create(const dt_call *call, const dt_turn *turn,
                                      const dt_request *request) {
    const dt_request_fields *fields = &request->fields;
    dt_event_query *query = malloc(sizeof *query + fields->objects.size + fields->object_tags.size);
    if (!query) {
        return NULL;
    }
    dt_stamp cursor = dt_world_cursor(turn->world);
    bool is_own = !fields->after.size || (dt_stamp_read(fields->after, DT_CURSOR_MARK, &cursor) &&
                                          dt_world_owns_cursor(turn->world, cursor));
    size_t usual = request->op == DT_OP_BATCH ? BATCH_EVENTS_MAX : DT_USUAL_PAGE;
    *query = (dt_event_query){filter_of(call, request), is_own ? cursor.number : -1,
                              fields->limit ? (size_t)fields->limit : usual};
    char *space = (char *)(query + 1);
    query->filter.objects = dt_bytes_place(&space, fields->objects);
    query->filter.tags = dt_bytes_place(&space, fields->object_tags);
    return query;
}

dt_filter *dt_event_query_filter(dt_event_query *query) {
    return &query->filter;
}

// Events that the filter passes over have been read too.
static size_t write_events(dt_event_query *query, const dt_feed *feed, dt_call *call,
                           dt_problem *problem) {
    size_t start = call->answer.size;
    size_t count = 0;
    int64_t seq =
        dt_feed_read(feed, &query->filter, query->seq, query->limit, &call->answer, &count);
    call->entries_read = (size_t)(seq - query->seq);
    if (!dt_finish_reading(call, start, problem)) {
        return 0;
    }
    query->seq = seq;
    return count;
}

bool dt_event_query_write(dt_event_query *query, const dt_feed *feed, dt_call *call,
                          dt_problem *problem) {
    dt_buffer *out = &call->answer;
    dt_stamp cursor = dt_feed_cursor(feed);
    query->seq = dt_marks_skip(&query->filter.marks, query->seq, cursor.number);
    bool is_reset = query->seq < dt_feed_horizon(feed);
    size_t count = 0;
    problem->error = DT_OK;
    DT_JSON_RAW(DT_KEY(out, "events"), "[");
    if (!is_reset) {
        count = write_events(query, feed, call, problem);
        cursor.number = query->seq;
    }
    DT_JSON_RAW(out, "]");
    if (is_reset) {
        dt_json_bool(DT_KEY(out, "reset"), true);
    }
    dt_json_cursor(DT_KEY(out, "cursor"), cursor);
    dt_json_integer(DT_KEY(out, "now"), dt_feed_now(feed));
    return is_reset || count;
}

dt_progress dt_run_stream(dt_call *call, dt_turn *turn) {
    dt_request request;
    if (!dt_call_read(call, turn->world, &request)) {
        return DT_DONE;
    }
    dt_filter filter = filter_of(call, &request);
    dt_stamp after;
    bool has_after = dt_stamp_read(request.fields.after, DT_CURSOR_MARK, &after);
    call->subscriber = dt_subscriber_create(turn->feed, turn->world, &filter, call->binary,
                                            has_after ? &after : NULL);
    call->status = 101;
    return call->subscriber ? DT_DONE : dt_call_fail_for_memory(call);
}
