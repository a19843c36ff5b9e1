// Searching commits, newest first. A world's search reads its history, and then the audit trail for
// what is older. Both go a slice at a time, and neither holds the world.
#include "api/text.h"
#include "core/amounts.h"
#include "ops/parts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { EVENTS_PER_SLICE = 4096, SLICES_MAX = 256, PLACE_BYTES = 72 };

typedef struct search {
    dt_call_state base;
    dt_audit_search trail;
    dt_alarm alarm;
    dt_id world, object, actor, item;
    // With the trail's position, these say where the search stands.
    int64_t seq;           // The latest that is still wanted.
    int64_t left, left_at; // If a bundle is partly done: how many commits it has left, and where.
    size_t room;           // For more commits on this page.
    int slices;
} search;

static void write_place(const search *s, char text[PLACE_BYTES]) {
    (void)snprintf(text, PLACE_BYTES, "%" PRIx64 ".%" PRIx64 ".%" PRIx64 ".%" PRIx64,
                   s->trail.filter.life, s->seq, s->trail.position,
                   s->left_at == s->trail.position ? s->left : 0);
}

static bool read_place(search *s, dt_bytes after, dt_problem *problem) {
    char text[PLACE_BYTES];
    dt_text_terminate(after, text, sizeof text);
    uint64_t life = s->trail.filter.life;
    char *at = text;
    s->trail.filter.life = strtoull(at, &at, 16);
    int64_t *numbers[] = {&s->seq, &s->trail.position, &s->left};
    for (size_t i = 0; i < DT_COUNT(numbers); i++) {
        *numbers[i] = (int64_t)(strtoull(at + (*at == '.'), &at, 16) & INT64_MAX);
    }
    s->left_at = s->trail.position;
    write_place(s, text);
    if (!dt_bytes_equal(after, dt_string(text))) {
        return dt_fail(problem, DT_ERROR_BAD_CURSOR, "/after",
                       "'%.*s' is not the next of a page of commits.", DT_PRINT(after));
    }
    return life == s->trail.filter.life ||
           dt_fail(problem, DT_ERROR_FOREIGN_CURSOR, "/after",
                   "'%.*s' is from a search of another world, or of an earlier one with this id.",
                   DT_PRINT(after));
}

static bool has_item(const dt_trade *trade, dt_bytes item) {
    return dt_bytes_equal(trade->item, item) || dt_amount_of(trade->items, item);
}

// A commit from before times were kept is in no range of time.
static bool matches(const dt_commit_filter *filter, const dt_event *commit) {
    bool is_in_time =
        commit->unix_ms ? commit->unix_ms >= filter->since_ms && commit->unix_ms <= filter->until_ms
                        : !filter->since_ms && filter->until_ms == INT64_MAX;
    return is_in_time && (!filter->object.size || dt_bytes_equal(filter->object, commit->object)) &&
           (!filter->actor.size ||
            dt_audience_took_part(&(dt_audience){.actor = filter->actor}, commit)) &&
           (!filter->item.size || has_item(&commit->trade, filter->item));
}

// False if the commit belongs on the next page.
static bool consider(search *s, dt_bytes world_id, dt_bytes record) {
    dt_buffer *out = &s->base.call->answer;
    dt_event commit;
    if (!dt_event_decode(record, &commit)) {
        out->failed = true;
    }
    if (out->failed || commit.seq > s->seq || !matches(&s->trail.filter, &commit)) {
        return !out->failed;
    }
    if (!s->room || out->size >= DT_PAGE_BYTES_MAX) {
        return false;
    }
    s->room--;
    dt_json_next(out);
    dt_present_event(out, &commit, &(dt_audience){.is_server = true});
    out->size -= !out->failed; // The event's object is opened again.
    dt_json_text(DT_KEY(out, "world"), world_id);
    dt_json_integer_if_any(out, "unixMs", commit.unix_ms);
    DT_JSON_RAW(out, "}");
    return true;
}

static void end_page(search *s, bool has_more) {
    dt_call *call = s->base.call;
    DT_JSON_RAW(&call->answer, "]");
    if (has_more) {
        char next[PLACE_BYTES];
        write_place(s, next);
        dt_json_text_if_any(&call->answer, "next", dt_string(next));
    }
    DT_JSON_RAW(&call->answer, "}");
    dt_problem problem;
    if (!dt_hold_answer(call, &problem)) {
        dt_call_fail(call, &problem, NULL);
    }
}

// The audit trail

static bool visit_bundle(dt_audit_search *trail, const dt_bundle *bundle) {
    search *s = DT_CONTAINER(trail, search, trail);
    const dt_commit_filter *filter = &trail->filter;
    if ((filter->life && filter->life != bundle->life) ||
        (filter->world_id.size && !dt_bytes_equal(filter->world_id, bundle->world_id))) {
        return true;
    }
    dt_bytes commits[DT_BUNDLE_COMMITS_MAX];
    int64_t count = 0;
    int64_t wanted = s->left && bundle->position == s->left_at ? s->left : INT64_MAX;
    for (dt_bytes rest = bundle->commits; count < wanted && count < DT_BUNDLE_COMMITS_MAX &&
                                          dt_items_next(&rest, &commits[count]);) {
        count++;
    }
    while (count && consider(s, bundle->world_id, commits[count - 1])) {
        count--;
    }
    s->left = count;
    s->left_at = bundle->position;
    if (!count && !dt_hold_answer(s->base.call, &(dt_problem){0})) {
        s->room = 0;
    }
    return !count;
}

static void end_trail(dt_audit_search *trail, dt_search_end end) {
    search *s = DT_CONTAINER(trail, search, trail);
    dt_problem problem;
    if (end == DT_SEARCH_EXHAUSTED || end == DT_SEARCH_PAUSED) {
        end_page(s, end == DT_SEARCH_PAUSED);
    } else {
        dt_fail(&problem, DT_ERROR_UNAVAILABLE, NULL,
                end == DT_SEARCH_FAILED
                    ? "The audit trail cannot be read just now. The service's log has the cause."
                    : "The index of the audit trail is still catching up. Ask again.");
        dt_call_fail(s->base.call, &problem, NULL);
    }
    dt_call_finish(s->base.call);
}

static void search_trail(search *s) {
    dt_host_interface *host = s->base.call->api->host;
    host->search_audit(host, &s->trail);
}

// History

// False once the page is full.
static bool read_slice(search *s, const dt_feed *feed) {
    int64_t end = s->seq - EVENTS_PER_SLICE;
    end = end > dt_feed_horizon(feed) ? end : dt_feed_horizon(feed);
    size_t hint = 0;
    for (dt_event head; s->seq > end; s->seq--) {
        dt_bytes record = dt_feed_record(feed, s->seq, &hint);
        if (dt_event_peek(record, &head) && head.type == DT_EVENT_COMMITTED &&
            !consider(s, s->trail.filter.world_id, record)) {
            return false;
        }
    }
    return true;
}

static void ask_again(dt_alarm *alarm) {
    dt_call *call = DT_CONTAINER(alarm, search, alarm)->base.call;
    call->api->host->submit(call->api->host, &call->job);
}

static bool conclude(dt_call *call, dt_feed *feed) {
    search *s = (search *)call->state;
    dt_host_interface *host = call->api->host;
    int64_t head = dt_feed_cursor(feed).number;
    s->seq = s->seq < head ? s->seq : head;
    bool is_in_history = s->trail.position == INT64_MAX;
    if (is_in_history && !read_slice(s, feed)) {
        end_page(s, true);
        return true;
    }
    if (is_in_history && s->seq > dt_feed_horizon(feed)) {
        if (++s->slices < SLICES_MAX && host->set_alarm(host, &s->alarm, host->steady_ms(host))) {
            return false;
        }
    } else if (s->seq) {
        search_trail(s);
        return false;
    }
    end_page(s, s->seq > 0);
    return true;
}

// The routes

static void destroy(dt_call *call) {
    (void)call;
}

static dt_bytes keep(dt_id *copy, dt_bytes id) {
    dt_id_set(copy, id);
    return dt_id_bytes(copy);
}

static search *begin(dt_call *call, const dt_world *world) {
    dt_request request;
    search *s = dt_call_read(call, world, &request)
                    ? dt_call_create_state(call, sizeof *s, (dt_call_state){conclude, destroy})
                    : NULL;
    if (!s) {
        return NULL;
    }
    const dt_request_fields *fields = &request.fields;
    dt_commit_filter filter = {.world_id = keep(&s->world, world ? call->world_id : fields->world),
                               .life = world ? dt_world_life(world) : 0,
                               .object = keep(&s->object, fields->object),
                               .actor = keep(&s->actor, fields->actor),
                               .item = keep(&s->item, fields->item),
                               .since_ms = fields->since,
                               .until_ms =
                                   DT_GIVEN(fields, DT_REQUEST_UNTIL) ? fields->until : INT64_MAX};
    s->trail = (dt_audit_search){filter, INT64_MAX, visit_bundle, end_trail};
    s->alarm.ring = ask_again;
    s->seq = INT64_MAX;
    s->room = fields->limit ? (size_t)fields->limit : DT_USUAL_PAGE;
    dt_problem problem;
    if (filter.since_ms > filter.until_ms) {
        dt_fail(&problem, DT_ERROR_OUT_OF_BOUNDS, "/until",
                "until (%" PRId64 ") is before since (%" PRId64 "). Both are Unix milliseconds.",
                filter.until_ms, filter.since_ms);
    } else if (!fields->after.size || read_place(s, fields->after, &problem)) {
        DT_JSON_RAW(&call->answer, "{\"commits\":[");
        return s;
    }
    dt_call_fail(call, &problem, NULL);
    return NULL;
}

dt_progress dt_run_commits(dt_call *call, dt_turn *turn) {
    const search *s = call->state ? (search *)call->state : begin(call, turn->world);
    if (s && s->trail.filter.life != dt_world_life(turn->world)) {
        dt_problem problem;
        dt_fail(&problem, DT_ERROR_UNKNOWN_WORLD, NULL,
                "The world '%.*s' was deleted during the search.", DT_PRINT(call->world_id));
        dt_call_fail(call, &problem, NULL);
    }
    return DT_DONE;
}

dt_progress dt_run_all_commits(dt_call *call, dt_turn *turn) {
    (void)turn;
    search *s = begin(call, NULL);
    if (s) {
        search_trail(s);
    }
    return s ? DT_MORE : DT_DONE;
}
