// The revisions that this process has in memory: one copy of each, however many worlds have it. It
// holds each in the store too, so none goes between a call's finding it and its world's flush.
#include "host/levels.h"
#include "store/backends.h"

#include <stdlib.h>

enum { TIDY_MS = 1000, UNUSED_MS = 60000 };

typedef struct cached {
    dt_node node; // By the level's id.
    dt_link link;
    dt_host *host;
    dt_bytes id;
    dt_revision facts;
    dt_level *level; // NULL until it has been fetched.
    dt_alarm building;
    dt_list waiting; // Requests. With none, it is ready.
    int64_t used_ms;
    bool is_outdated;
} cached;

static cached *first_at(dt_node *node, dt_bytes id) {
    while (node && !dt_bytes_equal(DT_CONTAINER(node, cached, node)->id, id)) {
        node = dt_table_next(node);
    }
    return node ? DT_CONTAINER(node, cached, node) : NULL;
}

#define EACH_REVISION(entry, host, level_id) \
    for (cached * (entry) = first_at( \
             dt_table_first(&(host)->levels.by_id, dt_host_hash(host, level_id)), level_id); \
         (entry); (entry) = first_at(dt_table_next(&(entry)->node), level_id))

static cached *find(const dt_host *host, dt_bytes id, int64_t number) {
    EACH_REVISION(entry, host, id) {
        if (entry->facts.number == number) {
            return entry;
        }
    }
    return NULL;
}

// Letting go

static void tidy_by_alarm(dt_alarm *alarm) {
    dt_levels_tidy(DT_CONTAINER(alarm, dt_host, levels.tidying));
}

static void tidy_later(dt_host *host) {
    dt_alarm *alarm = &host->levels.tidying;
    if (host->phase <= DT_HOST_SERVING && !alarm->deadline.position) {
        alarm->ring = tidy_by_alarm;
        host->interface.set_alarm(&host->interface, alarm, dt_host_ms(host) + TIDY_MS);
    }
}

// If memory runs out here, the hold ends with the process.
void dt_levels_let_go(dt_host *host, int64_t key) {
    dt_buffer_add(&host->levels.unwanted, &key, sizeof key);
    host->levels.unwanted.failed = false;
    tidy_later(host);
}

typedef struct letting_go {
    dt_store_task task;
    int64_t key;
} letting_go;

static dt_store_status let_go(dt_store_task *task, dt_store *store) {
    return store->levels->hold(store, ((letting_go *)task)->key, false);
}

static void have_let_go(dt_store_task *task) {
    if (task->status == DT_STORE_UNKNOWN) {
        dt_levels_let_go(task->host, ((letting_go *)task)->key);
    }
    free(task);
}

static void drop(cached *entry) {
    dt_host *host = entry->host;
    dt_table_remove(&host->levels.by_id, &entry->node);
    dt_list_remove(&host->levels.cached, &entry->link);
    dt_level_release(entry->level);
    dt_levels_let_go(host, entry->facts.key);
    free(entry);
}

static bool has_key(const dt_host *host, int64_t key) {
    DT_LIST_EACH (link, &host->levels.cached) {
        if (DT_CONTAINER(link, cached, link)->facts.key == key) {
            return true;
        }
    }
    return false;
}

void dt_levels_tidy(dt_host *host) {
    int64_t now_ms = dt_host_ms(host);
    DT_LIST_EACH_REMOVABLE (link, &host->levels.cached) {
        cached *entry = DT_CONTAINER(link, cached, link);
        if (entry->waiting.count || dt_level_is_shared(entry->level)) {
            entry->used_ms = now_ms;
        } else if (entry->is_outdated || now_ms - entry->used_ms >= UNUSED_MS) {
            drop(entry);
        }
    }
    dt_buffer *unwanted = &host->levels.unwanted;
    while (unwanted->size && host->phase <= DT_HOST_SERVING && !dt_host_is_cut_off(host)) {
        letting_go plan = {.task = {.work = let_go, .finish = have_let_go}};
        memcpy(&plan.key, unwanted->data + unwanted->size - sizeof plan.key, sizeof plan.key);
        if (!has_key(host, plan.key) && !dt_store_task_post_copy(host, &plan.task, sizeof plan)) {
            break;
        }
        unwanted->size -= sizeof plan.key;
    }
    if (unwanted->size || host->levels.cached.count) {
        tidy_later(host);
    }
}

void dt_levels_note_latest(dt_host *host, dt_bytes id, int64_t latest_key) {
    EACH_REVISION(entry, host, id) {
        entry->is_outdated = entry->facts.key != latest_key;
    }
}

void dt_levels_free(dt_host *host) {
    DT_LIST_EACH_REMOVABLE (link, &host->levels.cached) {
        drop(DT_CONTAINER(link, cached, link));
    }
    dt_table_free(&host->levels.by_id, NULL);
    dt_buffer_free(&host->levels.unwanted);
}

// Fetching

static void hand_over(cached *entry, dt_level_request *request) {
    entry->used_ms = dt_host_ms(entry->host);
    request->level = dt_level_hold(entry->level);
    dt_level_answer(request, DT_LEVEL_OK);
}

// An outcome of "unknown revision" says that it went since it was looked up, so they ask anew.
static void settle(cached *entry, dt_level_outcome outcome) {
    dt_host *host = entry->host;
    dt_list waiting = entry->waiting;
    dt_level *level = outcome ? NULL : dt_level_hold(entry->level);
    entry->waiting = (dt_list){0};
    if (outcome) {
        drop(entry);
    }
    for (dt_link *link; (link = dt_list_pop(&waiting));) {
        dt_level_request *request = DT_CONTAINER(link, dt_level_request, link);
        if (outcome == DT_LEVEL_UNKNOWN_REVISION) {
            dt_host_ask_levels(&host->interface, request);
        } else {
            request->level = dt_level_hold(level);
            dt_level_answer(request, outcome);
        }
    }
    dt_level_release(level);
}

static void build(dt_alarm *alarm) {
    cached *entry = DT_CONTAINER(alarm, cached, building);
    dt_host *host = entry->host;
    bool failed = host->phase > DT_HOST_SERVING;
    dt_progress progress = failed ? DT_DONE : DT_MORE;
    for (int64_t until_us = dt_host_us(host) + DT_SLICE_US;
         progress == DT_MORE && dt_host_us(host) < until_us;) {
        progress = dt_level_build(entry->level, &failed);
    }
    if (progress == DT_DONE || !host->interface.set_alarm(&host->interface, alarm, 0)) {
        settle(entry, failed || progress == DT_MORE ? DT_LEVEL_UNAVAILABLE : DT_LEVEL_OK);
    }
}

typedef struct fetching {
    dt_store_task task;
    cached *entry; // NULL once it has been told.
    dt_revision facts;
    dt_buffer content;
} fetching;

static dt_store_status fetch_piece(dt_store_task *task, dt_store *store) {
    fetching *own = (fetching *)task;
    dt_store_status status = DT_STORE_OK;
    if (!own->content.size) {
        status = store->levels->hold(store, own->facts.key, true);
        dt_buffer_reserve(&own->content, (size_t)own->facts.bytes);
    }
    status = status ? status : store->levels->get_piece(store, own->facts.key, &own->content);
    return own->content.failed ? dt_store_fail(store, DT_STORE_UNKNOWN, "memory ran out") : status;
}

static void release(dt_store_task *task) {
    fetching *own = (fetching *)task;
    dt_buffer_free(&own->content);
    if (own->entry) {
        settle(own->entry, task->status == DT_STORE_ABSENT ? DT_LEVEL_UNKNOWN_REVISION
                                                           : dt_level_failure(task));
    }
}

static void fetched(dt_store_task *task) {
    fetching *own = (fetching *)task;
    cached *entry = own->entry;
    bool goes_on = !task->status && task->host->phase <= DT_HOST_SERVING;
    if (goes_on && (int64_t)own->content.size < own->facts.bytes) {
        dt_store_task_post(task->host, task);
        return;
    }
    if (goes_on && (entry->level = dt_level_create(entry->id, own->facts.number, own->facts.key,
                                                   &own->content))) {
        own->entry = NULL;
        build(&entry->building);
    }
    dt_store_task_free(task);
}

static cached *start_fetching(dt_host *host, dt_bytes id, const dt_revision *facts) {
    cached *entry = malloc(sizeof *entry + id.size);
    if (!entry) {
        return NULL;
    }
    char *space = (char *)(entry + 1);
    *entry = (cached){
        .host = host, .id = dt_bytes_place(&space, id), .facts = *facts, .building.ring = build};
    if (!dt_table_insert(&host->levels.by_id, &entry->node, dt_host_hash(host, id))) {
        free(entry);
        return NULL;
    }
    dt_list_append(&host->levels.cached, &entry->link);
    fetching plan = {.task = {.work = fetch_piece, .finish = fetched, .release = release},
                     .entry = entry,
                     .facts = *facts};
    if (!dt_store_task_post_copy(host, &plan.task, sizeof plan)) {
        drop(entry);
        return NULL;
    }
    tidy_later(host);
    return entry;
}

bool dt_levels_serve_cached(dt_host *host, dt_level_request *request, int64_t number) {
    cached *entry = find(host, request->id, number);
    if (entry && entry->waiting.count) {
        dt_list_append(&entry->waiting, &request->link);
    } else if (entry) {
        hand_over(entry, request);
    }
    return entry != NULL;
}

void dt_levels_serve(dt_host *host, dt_level_request *request, const dt_revision *facts,
                     int64_t latest_key) {
    dt_levels_note_latest(host, request->id, latest_key);
    if (dt_levels_serve_cached(host, request, facts->number)) {
        return;
    }
    cached *entry = start_fetching(host, request->id, facts);
    if (entry) {
        entry->is_outdated = facts->key != latest_key;
        dt_list_append(&entry->waiting, &request->link);
    } else {
        dt_level_answer(request, DT_LEVEL_UNAVAILABLE);
    }
}
