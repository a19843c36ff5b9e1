// Loading worlds: the store thread fetches rows, and the loop replays them a slice at a time.
#include "api/log.h"
#include "host/parts.h"

#include <stdio.h>
#include <stdlib.h>

enum { LOADS_AT_ONCE = 8, FETCH_BYTES = 4 * 1024 * 1024, RECORDS_PER_CLOCK_READ = 256 };

struct dt_load {
    dt_chore chore;
    dt_seat *seat; // NULL once the seat has given it up.
    bool is_out;
    bool may_create;
    bool has_lease;
    dt_holding holding;
    int64_t next_index; // The first row that has not been fetched.
    bool has_gap;       // A row after the checkpoint is missing.
    dt_buffer history;  // Fetched rows from before the checkpoint, which only the feed needs,
    dt_buffer records;  // and those from it on.
    dt_bytes unfed;     // What the loop has yet to take of each.
    dt_bytes unreplayed;
    dt_bytes id;
};

static void discard(dt_chore *chore) {
    dt_load *load = (dt_load *)chore;
    dt_buffer_free(&load->history);
    dt_buffer_free(&load->records);
    free(load);
}

void dt_seat_abandon_load(dt_seat *seat) {
    dt_load *load = seat->load;
    if (load) {
        seat->load = NULL;
        load->seat = NULL;
        seat->host->load_count--;
        if (!load->is_out) {
            discard(&load->chore);
        }
    }
}

static bool keep_row(void *context, const dt_row *row) {
    dt_load *load = context;
    int64_t checkpoint = load->holding.checkpoint;
    if (row->index >= checkpoint) {
        load->has_gap |=
            row->index != (load->next_index > checkpoint ? load->next_index : checkpoint);
    }
    dt_buffer_add_bytes(row->index < checkpoint ? &load->history : &load->records, row->records);
    load->next_index = row->index + 1;
    return load->history.size + load->records.size < FETCH_BYTES;
}

static dt_store_status fetch(dt_chore *chore, dt_store *store) {
    dt_load *load = (dt_load *)chore;
    if (!load->has_lease) {
        dt_store_status status =
            store->methods->acquire(store, load->id, load->may_create, &load->holding);
        if (status || !load->holding.head) {
            return status;
        }
    }
    int64_t from = load->next_index;
    dt_store_status status = store->methods->read(store, load->holding.lease, from, keep_row, load);
    load->has_gap |= load->next_index == from;
    return status;
}

// Before the start nothing has been written, and the store is left as it was found.
static void refuse_damaged(dt_seat *seat, const char *cause) {
    dt_host *host = seat->host;
    if (!host->has_started && !host->fatal_error[0]) {
        (void)snprintf(host->fatal_error, sizeof host->fatal_error,
                       "the store is damaged in world '%.*s': %s; restore a backup",
                       DT_PRINT(seat->id), cause);
    }
    dt_seat_fail(seat, cause);
}

static void fetched(dt_chore *chore) {
    dt_load *load = (dt_load *)chore;
    dt_seat *seat = load->seat;
    char cause[sizeof chore->message];
    memcpy(cause, chore->message, sizeof cause);
    load->is_out = false;
    if (!seat) {
        discard(chore);
    } else if (chore->status == DT_STORE_ABSENT) {
        dt_seat_close(seat, DT_CLOSE_WORLD_DELETED);
    } else if (chore->status == DT_STORE_DAMAGED) {
        refuse_damaged(seat, cause);
    } else if (chore->status || load->history.failed || load->records.failed) {
        dt_seat_fail(seat, chore->status ? cause : "memory ran out");
    } else if (load->has_gap) {
        refuse_damaged(seat, "a row of its log is missing");
    } else {
        if (!load->has_lease) {
            const dt_holding *holding = &load->holding;
            seat->lease = holding->lease;
            seat->head = holding->head;
            seat->durable_now = holding->clock_ms;
            seat->clock_offset_ms =
                holding->clock_ms + holding->elapsed_ms - dt_host_ms(seat->host);
            load->has_lease = true;
        }
        seat->logged_bytes += load->records.size;
        load->unfed = dt_buffer_bytes(&load->history);
        load->unreplayed = dt_buffer_bytes(&load->records);
        dt_ticket_take(&seat->host->busy, &seat->busy);
    }
}

static void post_fetch(dt_load *load) {
    load->history.size = load->records.size = 0;
    load->is_out = true;
    dt_chore_post(load->seat->host, &load->chore);
}

// A manual clock shows the time that is durable, like everything else.
static int64_t feed_clock(void *context) {
    const dt_seat *seat = context;
    return dt_world_settings(seat->world)->clock == DT_CLOCK_MANUAL ? seat->durable_now
                                                                    : dt_seat_now(seat);
}

static void start_load(dt_seat *seat) {
    dt_host *host = seat->host;
    dt_ticket_return(&host->unloaded, &seat->unloaded);
    seat->state = DT_SEAT_LOADING;
    seat->world = dt_world_create(&host->commons);
    seat->feed = dt_feed_create(host->fanout, feed_clock, seat);
    dt_load *load = seat->world && seat->feed ? calloc(1, sizeof *load + seat->id.size) : NULL;
    if (!load) {
        dt_seat_fail(seat, "memory ran out");
        return;
    }
    char *space = (char *)(load + 1);
    load->id = dt_bytes_place(&space, seat->id);
    load->chore = (dt_chore){.work = fetch, .finish = fetched, .discard = discard};
    load->seat = seat;
    load->next_index = 1;
    load->may_create = seat->may_create;
    seat->may_create = false;
    seat->load = load;
    host->load_count++;
    post_fetch(load);
}

static void begin_term(dt_seat *seat) {
    dt_host *host = seat->host;
    uint64_t random;
    if (!host->platform->random(host->platform, &random)) {
        dt_seat_fail(seat, "no random number could be had");
        return;
    }
    seat->used_ms = dt_host_ms(host);
    // The feed is opened first, since the term's own events reach it only once they are durable.
    int64_t seq = dt_world_cursor(seat->world).number;
    dt_world_begin_term(seat->world, random, seat->used_ms + seat->clock_offset_ms);
    dt_feed_open(seat->feed, (dt_stamp){dt_world_cursor(seat->world).term, seq});
    seat->state = DT_SEAT_READY;
    dt_ticket_take(&host->busy, &seat->busy);
    if (seat->failures) {
        dt_log(DT_LOG_INFO, seat->id, "loaded again");
        seat->failures = 0;
        host->failed_count--;
    }
}

static void finish_load(dt_seat *seat) {
    if (seat->head && !dt_world_exists(seat->world)) {
        refuse_damaged(seat, "its log has no beginning");
        return;
    }
    dt_seat_abandon_load(seat);
    seat->durable_object_count = dt_world_describe(seat->world).object_count;
    seat->state = DT_SEAT_LOADED;
    if (seat->host->has_started) {
        begin_term(seat);
    }
}

// Takes up to a number of records off `rest`, for the feed and, if `replays`, for the world.
static bool take_records(dt_seat *seat, dt_bytes *rest, bool replays) {
    dt_bytes start = *rest;
    dt_bag_field skipped;
    for (int i = 0; i < RECORDS_PER_CLOCK_READ && rest->size; i++) {
        if (!(replays ? dt_world_replay(seat->world, rest) : dt_bag_next(rest, &skipped))) {
            if (dt_world_is_broken(seat->world)) {
                dt_seat_fail(seat, "memory ran out");
            } else {
                refuse_damaged(seat, "a record of its log cannot be read");
            }
            return false;
        }
    }
    if (!dt_feed_append(seat->feed, (dt_bytes){start.data, start.size - rest->size})) {
        dt_seat_fail(seat, "its history cannot be held");
        return false;
    }
    return true;
}

void dt_seat_replay(dt_seat *seat, int64_t until_us) {
    dt_load *load = seat->load;
    while (load->unfed.size || load->unreplayed.size) {
        bool replays = !load->unfed.size;
        if (!take_records(seat, replays ? &load->unreplayed : &load->unfed, replays)) {
            return;
        }
        if (dt_host_us(seat->host) >= until_us) {
            dt_ticket_take(&seat->host->busy, &seat->busy);
            return;
        }
    }
    if (load->next_index <= load->holding.head) {
        post_fetch(load);
    } else {
        finish_load(seat);
    }
}

static void start_serving(dt_host *host) {
    host->has_started = true;
    host->phase = DT_HOST_SERVING;
    DT_LIST_EACH (link, &host->seats) {
        begin_term(DT_CONTAINER(link, dt_seat, link));
    }
    for (dt_job *job; (job = dt_pop_job(&host->early_jobs));) {
        dt_host_submit(host, job);
    }
}

static bool is_all_loaded(const dt_host *host) {
    DT_LIST_EACH (link, &host->seats) {
        if (DT_CONTAINER(link, dt_seat, link)->state != DT_SEAT_LOADED) {
            return false;
        }
    }
    return true;
}

void dt_host_load(dt_host *host) {
    if (host->phase == DT_HOST_LOADING && !host->fatal_error[0] && !host->load_count &&
        !host->unloaded.count && is_all_loaded(host)) {
        start_serving(host);
    }
    while (host->unloaded.first && host->load_count < LOADS_AT_ONCE && !host->fatal_error[0]) {
        start_load(DT_CONTAINER(host->unloaded.first, dt_seat, unloaded.link));
    }
}

typedef struct listing {
    dt_chore chore;
    dt_buffer ids;
} listing;

static bool keep_id(void *context, dt_bytes id) {
    dt_items_add(context, id);
    return true;
}

static dt_store_status list(dt_chore *chore, dt_store *store) {
    return store->methods->list(store, keep_id, &((listing *)chore)->ids);
}

static void discard_listing(dt_chore *chore) {
    dt_buffer_free(&((listing *)chore)->ids);
    free(chore);
}

static void listed(dt_chore *chore) {
    dt_host *host = chore->host;
    const dt_buffer *ids = &((listing *)chore)->ids;
    bool ok = !chore->status && !ids->failed;
    if (host->phase == DT_HOST_LISTING) {
        DT_EACH_ITEM (id, dt_buffer_bytes(ids)) {
            ok = ok && dt_seat_create(host, id);
        }
        host->phase = DT_HOST_LOADING;
    }
    if (!ok) {
        (void)snprintf(host->fatal_error, sizeof host->fatal_error, "cannot list the worlds: %s",
                       chore->status ? chore->message : "memory ran out");
    }
    discard_listing(chore);
}

bool dt_host_list(dt_host *host) {
    listing *chore = calloc(1, sizeof *chore);
    if (chore) {
        chore->chore = (dt_chore){.work = list, .finish = listed, .discard = discard_listing};
        dt_chore_post(host, &chore->chore);
    }
    return chore != NULL;
}
