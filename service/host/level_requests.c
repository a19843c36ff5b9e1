// Requests about levels, on the store thread. A level belongs to no node: a put or a delete looks
// at it, and then moves it only if it still stands there.
#include "api/log.h"
#include "host/levels.h"
#include "store/backends.h"

#include <sys/param.h>

typedef struct asking {
    dt_store_task task;
    dt_level_request *request; // NULL once it has been answered.
    dt_level_outcome outcome;
    bool has_more;
    dt_level_state state;
    dt_revision found;
    dt_revision made; // By a put,
    bool has_begun;
    int64_t written; // and how much of it is in the store.
} asking;

void dt_level_answer(dt_level_request *request, dt_level_outcome outcome) {
    request->outcome = outcome;
    request->done(request);
}

dt_level_outcome dt_level_failure(const dt_store_task *task) {
    if (task->status) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0}, "cannot read or write a level: %s", task->message);
    }
    return task->status == DT_STORE_DAMAGED ? DT_LEVEL_DAMAGED : DT_LEVEL_UNAVAILABLE;
}

static dt_store_status look(asking *own, dt_store *store, int64_t number) {
    dt_store_status status =
        store->levels->look(store, own->request->id, number, &own->state, &own->found);
    own->request->latest = own->state.latest_key ? own->state.last_number : 0;
    return status;
}

static dt_store_status find(asking *own, dt_store *store) {
    const dt_level_request *request = own->request;
    dt_store_status status = look(own, store, request->revision);
    own->outcome = !request->latest && request->verb == DT_LEVEL_FIND ? DT_LEVEL_UNKNOWN
                   : own->found.key                                   ? DT_LEVEL_OK
                                                                      : DT_LEVEL_UNKNOWN_REVISION;
    return status;
}

// If another has moved the level meanwhile, all is judged again.
static dt_store_status move(asking *own, dt_store *store, dt_level_state to) {
    dt_store_status status = store->levels->move(store, own->request->id, own->state, to);
    own->has_more = status == DT_STORE_FENCED;
    own->state = status ? own->state : to;
    return own->has_more ? DT_STORE_OK : status;
}

static dt_store_status delete_level(asking *own, dt_store *store) {
    const dt_level_request *request = own->request;
    dt_store_status status = look(own, store, 0);
    own->outcome = !request->latest           ? DT_LEVEL_UNKNOWN
                   : request->admits(request) ? DT_LEVEL_OK
                                              : DT_LEVEL_NOT_ADMITTED;
    return status || own->outcome ? status
                                  : move(own, store, (dt_level_state){own->state.last_number});
}

static dt_store_status put_piece(asking *own, dt_store *store) {
    const dt_level_request *request = own->request;
    dt_buffer piece = {0};
    size_t skipped = (size_t)own->written;
    for (size_t i = 0; i < DT_COUNT(request->content); i++) {
        dt_bytes part = request->content[i];
        if (skipped < part.size) {
            dt_buffer_add(&piece, part.data + skipped,
                          MIN(part.size - skipped, DT_REVISION_PIECE_BYTES - piece.size));
        }
        skipped -= MIN(skipped, part.size);
    }
    dt_store_status status =
        piece.failed
            ? dt_store_fail(store, DT_STORE_UNKNOWN, "memory ran out")
            : store->levels->put_piece(store, own->made.key, own->written, dt_buffer_bytes(&piece));
    own->has_more = true;
    own->written += (int64_t)piece.size;
    dt_buffer_free(&piece);
    return status;
}

static dt_store_status check_room(asking *own, dt_store *store) {
    const dt_limits *limits = own->task.host->limits;
    dt_level_usage usage = {0};
    dt_store_status status = store->levels->measure(store, &usage);
    if (!own->request->latest && usage.levels >= limits->levels) {
        own->outcome = DT_LEVEL_TOO_MANY;
    } else if (!own->has_begun && usage.bytes + own->made.bytes > limits->level_bytes) {
        own->outcome = DT_LEVEL_TOO_MANY_BYTES;
    }
    return status;
}

// It is judged before the first piece, and again after the last.
static dt_store_status put(asking *own, dt_store *store) {
    dt_level_request *request = own->request;
    if (own->has_begun && own->written < own->made.bytes) {
        return put_piece(own, store);
    }
    dt_store_status status = look(own, store, 0);
    own->outcome = request->admits(request) ? DT_LEVEL_OK : DT_LEVEL_NOT_ADMITTED;
    request->revision = request->latest;
    if (status || own->outcome ||
        (own->found.key && !memcmp(own->found.digest, request->digest, sizeof request->digest))) {
        return status;
    }
    status = check_room(own, store);
    if (status || own->outcome) {
        return status;
    }
    if (!own->has_begun) {
        own->has_begun = own->has_more = true;
        return store->levels->begin(store, &own->made);
    }
    request->revision = own->state.last_number + 1;
    return move(own, store, (dt_level_state){request->revision, own->made.key});
}

static dt_store_status work(dt_store_task *task, dt_store *store) {
    asking *own = (asking *)task;
    dt_level_request *request = own->request;
    own->has_more = false;
    switch (request->verb) {
    case DT_LEVEL_PUT:
        return put(own, store);
    case DT_LEVEL_DELETE:
        return delete_level(own, store);
    case DT_LEVEL_LIST:
        return store->levels->list(store, request->id, request->limit, &request->items);
    case DT_LEVEL_LAGGARDS:
        return store->levels->laggards(store, request->id, request->revision, &request->place,
                                       &request->items);
    default:
        return find(own, store);
    }
}

static void release(dt_store_task *task) {
    asking *own = (asking *)task;
    if (own->request) {
        dt_level_answer(own->request, dt_level_failure(task));
    }
}

static void finish(dt_store_task *task) {
    asking *own = (asking *)task;
    dt_host *host = task->host;
    dt_level_request *request = own->request;
    bool is_serving = host->phase <= DT_HOST_SERVING;
    if (!task->status && own->has_more && is_serving) {
        dt_store_task_post(host, task);
        return;
    }
    if (own->has_begun) {
        dt_levels_let_go(host, own->made.key);
    }
    bool finds = request->verb <= DT_LEVEL_RECALL && !own->outcome;
    if (!task->status && !own->has_more && !request->items.failed && (is_serving || !finds)) {
        own->request = NULL;
        if (finds) {
            dt_levels_serve(host, request, &own->found, own->state.latest_key);
        } else {
            if (request->verb < DT_LEVEL_LIST) {
                dt_levels_note_latest(host, request->id, own->state.latest_key);
                dt_levels_tidy(host);
            }
            dt_level_answer(request, own->outcome);
        }
    }
    dt_store_task_free(task);
}

static bool plan_put(dt_host *host, asking *plan) {
    const dt_level_request *request = plan->request;
    uint64_t random = 0;
    bool ok = host->platform->random(host->platform, &random);
    plan->made = (dt_revision){.key = (int64_t)(random >> 1 | 1),
                               .digest = {request->digest[0], request->digest[1]}};
    for (size_t i = 0; i < DT_COUNT(request->content); i++) {
        plan->made.bytes += (int64_t)request->content[i].size;
    }
    // So that what nothing uses does not count against the limit.
    dt_levels_tidy(host);
    return ok;
}

void dt_host_ask_levels(dt_host_interface *interface, dt_level_request *request) {
    dt_host *host = DT_CONTAINER(interface, dt_host, interface);
    asking plan = {.task = {.work = work, .finish = finish, .release = release},
                   .request = request};
    bool can_ask = host->phase <= DT_HOST_SERVING && !dt_host_is_cut_off(host);
    if (can_ask && request->verb == DT_LEVEL_RECALL &&
        dt_levels_serve_cached(host, request, request->revision)) {
        return;
    }
    if (!can_ask || !host->store->levels ||
        (request->verb == DT_LEVEL_PUT && !plan_put(host, &plan)) ||
        !dt_store_task_post_copy(host, &plan.task, sizeof plan)) {
        dt_level_answer(request, DT_LEVEL_UNAVAILABLE);
    }
}
