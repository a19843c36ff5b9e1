// Creating, moving and deleting consumers.
#include "rules/handlers.h"
#include "state/collections.h"

static bool read_cursor(const dt_world *world, dt_bytes text, int64_t *seq, dt_problem *problem) {
    dt_stamp cursor;
    if (!dt_stamp_read(text, DT_CURSOR_MARK, &cursor)) {
        return dt_fail(problem, DT_ERROR_BAD_CURSOR, "/cursor", "'%.*s' is not a cursor.",
                       DT_PRINT(text));
    }
    *seq = cursor.number;
    return dt_world_owns_cursor(world, cursor) ||
           dt_fail(problem, DT_ERROR_FOREIGN_CURSOR, "/cursor",
                   "The cursor '%.*s' is not from this world's history. Read the consumer again.",
                   DT_PRINT(text));
}

bool dt_decide_ack(dt_world *world, const dt_request *request, dt_result *result,
                   dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    int64_t wanted = 0;
    if (fields->cursor.size && !read_cursor(world, fields->cursor, &wanted, problem)) {
        return false;
    }
    int64_t seq = world->counters.seq;
    size_t backlog;
    result->created = !dt_world_consumer(world, fields->consumer, &seq, &backlog);
    if (result->created && (int64_t)world->consumers.list.count >= world->limits->consumers) {
        return dt_fail(problem, DT_ERROR_LIMIT_REACHED, NULL,
                       "The world already has %lld consumers (--max-consumers).",
                       (long long)world->limits->consumers);
    }
    bool starts_in_past = result->created && fields->cursor.size && wanted < seq;
    if (starts_in_past && !request->missed) {
        return dt_fail(problem, DT_ERROR_FOREIGN_CURSOR, "/cursor",
                       "History no longer reaches the cursor '%.*s' (--history-events), so commits "
                       "would be skipped. To start at the present, leave the cursor out.",
                       DT_PRINT(fields->cursor));
    }
    if (result->created || wanted > seq) {
        dt_put(world, DT_RECORD_CONSUMER,
               &(dt_consumer_record){fields->consumer, fields->cursor.size ? wanted : seq});
    }
    for (size_t i = starts_in_past ? request->missed->count : 0; i-- > 0;) {
        dt_bytes event = request->missed->events[i];
        dt_put(world, DT_RECORD_GRANT,
               &(dt_grant_record){dt_bag_integer(event, DT_EVENT_TAG_SEQ), event});
    }
    return true;
}

bool dt_decide_delete_consumer(dt_world *world, const dt_request *request, dt_result *result,
                               dt_problem *problem) {
    (void)result;
    dt_bytes name = request->fields.consumer;
    int64_t seq;
    size_t backlog;
    if (!dt_world_consumer(world, name, &seq, &backlog)) {
        return dt_fail(problem, DT_ERROR_UNKNOWN_CONSUMER, NULL,
                       "The world has no consumer '%.*s'.", DT_PRINT(name));
    }
    if (backlog && !request->fields.force) {
        return dt_fail(problem, DT_ERROR_BACKLOG_PENDING, NULL,
                       "The consumer '%.*s' has %zu commits that it has not acknowledged. Add "
                       "?force=true to delete them too.",
                       DT_PRINT(name), backlog);
    }
    dt_put(world, DT_RECORD_CONSUMER, &(dt_consumer_record){.name = name, .removed = true});
    return true;
}
