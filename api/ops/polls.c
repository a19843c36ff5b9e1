// Long polls, of a world's events and of a consumer's commits.
#include "api/glance.h"
#include "api/present.h"
#include "ops/parts.h"

#include <sys/param.h>

// How often a poll with a view checks that the view is still the same.
enum { LOOK_MS = 150 };

// A poll always has an answer ready, which goes out if nothing better comes.
typedef struct poll {
    dt_call_state base;
    dt_link link;
    dt_watch watch;
    dt_alarm alarm;
    dt_feed *feed; // While it waits.
    int64_t until_ms;
    dt_event_query *query; // For events. The rest is for a consumer.
    dt_id consumer;
    size_t limit;
    int64_t seen_seq;
    bool has_commits;
} poll;

static void stop_waiting(poll *p) {
    if (p->feed) {
        dt_api *api = p->base.call->api;
        dt_feed_unwatch(p->feed, &p->watch);
        api->host->clear_alarm(api->host, &p->alarm);
        dt_list_remove(&api->polls, &p->link);
        p->feed = NULL;
    }
}

static void destroy(dt_call *call) {
    poll *p = (poll *)call->state;
    stop_waiting(p);
    dt_event_query_destroy(p->query);
}

static const dt_glance *glance_of(const poll *p) {
    return p->query ? dt_event_query_filter(p->query)->glance : NULL;
}

static bool may_wait(const poll *p) {
    dt_api *api = p->base.call->api;
    return !api->is_draining && !p->base.call->is_abandoned &&
           api->host->steady_ms(api->host) < p->until_ms;
}

static bool set_alarm(poll *p) {
    dt_host_interface *host = p->base.call->api->host;
    return host->set_alarm(host, &p->alarm,
                           glance_of(p) ? MIN(p->until_ms, host->steady_ms(host) + LOOK_MS)
                                        : p->until_ms);
}

// A consumer's commits, and what is in a view, are in the world, so it needs another turn to look.
static void ask_again(poll *p) {
    if (p->query) {
        dt_event_query_look_away(p->query);
    }
    p->base.call->api->host->submit(p->base.call->api->host, &p->base.call->job);
}

static bool conclude(dt_call *call, dt_feed *feed) {
    poll *p = (poll *)call->state;
    dt_api *api = call->api;
    bool has_news = p->has_commits;
    dt_problem problem;
    if (p->query) {
        dt_buffer_clear(&call->answer);
        DT_JSON_RAW(&call->answer, "{");
        has_news = dt_event_query_write(p->query, feed, call, &problem);
        DT_JSON_RAW(&call->answer, "}");
        if (problem.error) {
            dt_call_fail(call, &problem, NULL);
            return true;
        }
    }
    if (has_news || call->answer.failed || !may_wait(p)) {
        return true;
    }
    if (!dt_call_open_holding(call, &problem) ||
        !dt_hold(&call->holding, DT_POOL_POLLS, 1, &problem)) {
        dt_call_fail(call, &problem, NULL);
        return true;
    }
    // What was decided after its turn may have become durable in the same flush.
    if (p->query ? dt_event_query_is_behind(p->query, feed)
                 : dt_feed_cursor(feed).number > p->seen_seq) {
        ask_again(p);
        return false;
    }
    if (!set_alarm(p)) {
        return true;
    }
    if (!dt_feed_watch(feed, &p->watch, p->query ? dt_event_query_filter(p->query) : NULL)) {
        api->host->clear_alarm(api->host, &p->alarm);
        return true;
    }
    p->feed = feed;
    dt_list_append(&api->polls, &p->link);
    return false;
}

static void look_again(poll *p) {
    dt_feed *feed = p->feed;
    stop_waiting(p);
    if ((!p->query || glance_of(p)) && !p->base.call->api->is_draining &&
        !p->base.call->is_abandoned) {
        ask_again(p);
    } else if (conclude(p->base.call, feed)) {
        dt_call_finish(p->base.call);
    }
}

static void on_alarm(dt_alarm *alarm) {
    poll *p = DT_CONTAINER(alarm, poll, alarm);
    if (!glance_of(p) || !may_wait(p) || dt_glance_is_stale(glance_of(p)) || !set_alarm(p)) {
        look_again(p);
    }
}

static void on_wake(dt_watch *watch, int close_code) {
    poll *p = DT_CONTAINER(watch, poll, watch);
    if (!close_code) {
        look_again(p);
        return;
    }
    stop_waiting(p);
    if (close_code == DT_CLOSE_TOKEN_ENDED) {
        dt_problem problem;
        dt_refuse_revoked(p->base.call->caller, &problem);
        dt_call_fail(p->base.call, &problem, NULL);
        dt_call_finish(p->base.call);
        return;
    }
    dt_job *job = &p->base.call->job;
    job->deliver(
        job, close_code == DT_CLOSE_WORLD_DELETED ? DT_DELIVERY_NO_WORLD : DT_DELIVERY_UNAVAILABLE,
        NULL);
}

static poll *begin(dt_call *call, const dt_turn *turn, dt_request *request) {
    poll *p = dt_call_read(call, turn->world, request)
                  ? dt_call_create_state(call, sizeof *p, (dt_call_state){conclude, destroy})
                  : NULL;
    if (p) {
        int64_t wait_ms = request->fields.wait_ms;
        p->watch.wake = on_wake;
        p->watch.holder = dt_holder_of(call->caller);
        p->alarm.ring = on_alarm;
        // One more, since the present millisecond is partly gone.
        p->until_ms = wait_ms ? call->api->host->steady_ms(call->api->host) + wait_ms + 1 : 0;
    }
    return p;
}

dt_progress dt_run_events(dt_call *call, dt_turn *turn) {
    poll *p = (poll *)call->state;
    dt_request request;
    dt_problem problem;
    if (!p) {
        if (!(p = begin(call, turn, &request))) {
            return DT_DONE;
        }
        if (!(p->query = dt_event_query_create(call, turn, &request, &problem))) {
            return dt_call_fail(call, &problem, NULL);
        }
    }
    return dt_event_query_look(p->query, call, turn) ? DT_DONE : dt_call_fail_for_memory(call);
}

// Returns the position of the last one.
static int64_t write_commits(dt_buffer *out, const dt_world *world, int64_t seq, size_t limit) {
    dt_bytes record;
    dt_event event;
    DT_JSON_RAW(out, "{\"events\":[");
    for (; limit && out->size < DT_PAGE_BYTES_MAX && dt_world_grant_after(world, seq, &record);
         limit--) {
        if (!dt_event_decode(record, &event) || event.seq <= seq) {
            out->failed = true;
            break;
        }
        dt_json_next(out);
        dt_present_event(out, &event, &(dt_audience){.is_server = true, .is_consumer = true});
        seq = event.seq;
    }
    DT_JSON_RAW(out, "]");
    return seq;
}

dt_progress dt_run_read_consumer(dt_call *call, dt_turn *turn) {
    poll *p = (poll *)call->state;
    dt_request request;
    if (!p) {
        if (!(p = begin(call, turn, &request))) {
            return DT_DONE;
        }
        dt_id_set(&p->consumer, request.fields.consumer);
        p->limit = request.fields.limit ? (size_t)request.fields.limit : DT_USUAL_PAGE;
    }
    dt_stamp cursor = dt_world_cursor(turn->world);
    p->seen_seq = cursor.number;
    size_t backlog;
    if (!dt_world_consumer(turn->world, dt_id_bytes(&p->consumer), &cursor.number, &backlog)) {
        dt_problem problem;
        dt_fail(&problem, DT_ERROR_UNKNOWN_CONSUMER, NULL,
                "The world has no consumer '%.*s'. Create it with PUT.",
                DT_PRINT(dt_id_bytes(&p->consumer)));
        return dt_call_fail(call, &problem, NULL);
    }
    p->has_commits = backlog > 0;
    dt_buffer *out = &call->answer;
    dt_buffer_clear(out);
    cursor.number = write_commits(out, turn->world, cursor.number, p->limit);
    dt_json_cursor(DT_KEY(out, "cursor"), cursor);
    dt_json_integer(DT_KEY(out, "now"), dt_world_now(turn->world));
    dt_json_integer(DT_KEY(out, "backlog"), (int64_t)backlog);
    DT_JSON_RAW(out, "}");
    return DT_DONE;
}

bool dt_call_may_wait(const dt_call *call) {
    return !call->is_message && (call->op == DT_OP_EVENTS || call->op == DT_OP_READ_CONSUMER);
}

void dt_call_abandon(dt_call *call) {
    call->is_abandoned = true;
    poll *p = dt_call_may_wait(call) ? (poll *)call->state : NULL;
    if (p && p->feed) {
        look_again(p);
    } else if (call->job.relay) {
        call->api->host->abandon(call->api->host, &call->job);
    }
}

void dt_api_drain(dt_api *api) {
    api->is_draining = true;
    while (api->polls.first) {
        look_again(DT_CONTAINER(api->polls.first, poll, link));
    }
}
