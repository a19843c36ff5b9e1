// Loading worlds: the store thread fetches rows, and the loop replays them a slice at a time.
#include "api/log.h"
#include "host/parts.h"

#include <stdio.h>
#include <stdlib.h>

enum { LOADS_AT_ONCE = 8 };

struct dt_load {
    dt_chore chore;
    dt_seat *seat; // NULL once the seat has given it up.
    bool is_out;
    bool may_create;
    bool is_surplus;
    bool has_lease;
    size_t asking_count; // The jobs that were waiting when it began.
    dt_fetch fetch;
    dt_bytes id;
};

static void discard(dt_chore *chore) {
    dt_fetch_free(&((dt_load *)chore)->fetch);
    free(chore);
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

static dt_store_status fetch(dt_chore *chore, dt_store *store) {
    dt_load *load = (dt_load *)chore;
    if (load->is_surplus) {
        return store->sharing->locate(store, load->id, &load->fetch.holding.owner);
    }
    dt_store_status status =
        load->has_lease
            ? DT_STORE_OK
            : store->methods->acquire(store, load->id, load->may_create, &load->fetch.holding);
    return status ? status : dt_fetch_rows(&load->fetch, store);
}

// Before the start nothing has been written, and the store is left as it was found.
static void refuse_damaged(dt_seat *seat, const char *cause) {
    dt_host *host = seat->host;
    if (!host->has_started && !host->fatal_error[0]) {
        (void)snprintf(host->fatal_error, sizeof host->fatal_error,
                       "the store is damaged in world '%.*s': %s; restore a backup",
                       DT_PRINT(seat->id), cause);
    }
    seat->trouble = DT_STORE_DAMAGED;
    dt_seat_fail(seat, cause);
}

// A job that came after the store was asked may know of a creation since, and so asks again.
static void find_absent(dt_seat *seat) {
    size_t left = seat->load->asking_count;
    seat->state = DT_SEAT_ERASING;
    for (dt_job *job; left-- && (job = dt_first_job(&seat->waiting)) && !job->creates;) {
        dt_deliver(dt_pop_job(&seat->waiting), DT_DELIVERY_NO_WORLD, NULL);
    }
    dt_seat_close(seat, DT_CLOSE_WORLD_DELETED);
}

static void find_owned(dt_seat *seat) {
    dt_partner *partner = seat->host->partner;
    if (!partner || !partner->refer(partner, seat->id, &seat->load->fetch.holding.owner)) {
        dt_seat_fail(seat, "its owner cannot be reached");
        return;
    }
    seat->state = DT_SEAT_ERASING;
    DT_LIST_EACH_REMOVABLE (link, &seat->waiting) {
        dt_job *job = DT_CONTAINER(link, dt_job, link);
        if (job->is_relayed) {
            dt_list_remove(&seat->waiting, link);
            dt_deliver(job, DT_DELIVERY_MOVED, NULL);
        }
    }
    dt_seat_close(seat, DT_CLOSE_RESTART);
}

static void find_no_room(dt_seat *seat) {
    seat->state = DT_SEAT_ERASING;
    dt_deliver_all(&seat->waiting, DT_DELIVERY_FULL);
    dt_seat_close(seat, DT_CLOSE_RESTART);
}

static void take_lease(dt_seat *seat, const dt_holding *holding) {
    seat->lease = holding->lease;
    seat->head = seat->durable_head = holding->head;
    seat->durable_checkpoint = holding->checkpoint;
    seat->clock_offset_ms = holding->clock_ms + holding->elapsed_ms - dt_host_ms(seat->host);
}

static void fetched(dt_chore *chore) {
    dt_load *load = (dt_load *)chore;
    dt_seat *seat = load->seat;
    char cause[sizeof chore->message];
    memcpy(cause, chore->message, sizeof cause);
    load->is_out = false;
    if (!seat) {
        discard(chore);
    } else if (load->is_surplus &&
               (!chore->status || (chore->status == DT_STORE_ABSENT && load->may_create))) {
        find_no_room(seat);
    } else if (chore->status == DT_STORE_ABSENT) {
        find_absent(seat);
    } else if (chore->status == DT_STORE_OWNED) {
        find_owned(seat);
    } else if (chore->status == DT_STORE_DAMAGED) {
        refuse_damaged(seat, cause);
    } else if (chore->status) {
        dt_seat_fail(seat, cause);
    } else {
        if (!load->has_lease) {
            take_lease(seat, &load->fetch.holding);
            load->has_lease = true;
        }
        seat->logged_bytes += load->fetch.records.size;
        dt_ticket_take(&seat->host->busy, &seat->busy);
    }
}

static void post_fetch(dt_load *load) {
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
    load->asking_count = seat->waiting.count;
    load->may_create = seat->may_create;
    load->is_surplus = seat->is_surplus;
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
}

static void finish_load(dt_seat *seat) {
    if (seat->head && !dt_world_exists(seat->world)) {
        refuse_damaged(seat, "its log has no beginning");
        return;
    }
    dt_seat_abandon_load(seat);
    seat->durable_now = dt_world_now(seat->world);
    seat->durable_object_count = dt_world_describe(seat->world).object_count;
    seat->state = DT_SEAT_LOADED;
    if (seat->host->has_started) {
        begin_term(seat);
    }
}

void dt_seat_replay(dt_seat *seat, int64_t until_us) {
    dt_fetch_state state;
    do {
        state = dt_fetch_replay(&seat->load->fetch, seat->world, seat->feed);
    } while (state == DT_FETCH_HAS_RECORDS && dt_host_us(seat->host) < until_us);
    if (state == DT_FETCH_HAS_RECORDS) {
        dt_ticket_take(&seat->host->busy, &seat->busy);
    } else if (state == DT_FETCH_NEEDS_ROWS) {
        post_fetch(seat->load);
    } else if (state == DT_FETCH_WHOLE) {
        finish_load(seat);
    } else if (state == DT_FETCH_DAMAGED) {
        refuse_damaged(seat, "a record of its log cannot be read");
    } else {
        dt_seat_fail(seat, "memory ran out");
    }
}

void dt_seat_hurry(dt_seat *seat) {
    dt_list *unloaded = &seat->host->unloaded;
    if (seat->unloaded.is_held && !seat->waiting.count) {
        dt_list_remove(unloaded, &seat->unloaded.link);
        dt_link *first_unasked = unloaded->first;
        while (first_unasked &&
               DT_CONTAINER(first_unasked, dt_seat, unloaded.link)->waiting.count) {
            first_unasked = first_unasked->next;
        }
        dt_list_insert(unloaded, &seat->unloaded.link, first_unasked);
    }
}

static void start_serving(dt_host *host) {
    host->has_started = true;
    host->phase = DT_HOST_SERVING;
    dt_host_tend(&host->tending);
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

// While the database is away, loads that hang would keep the renewal from its turn.
bool dt_host_can_load(const dt_host *host) {
    return host->unloaded.first && host->load_count < LOADS_AT_ONCE && !host->fatal_error[0] &&
           !dt_host_is_cut_off(host);
}

void dt_host_load(dt_host *host) {
    if (host->phase == DT_HOST_LOADING && !host->fatal_error[0] && !host->load_count &&
        !host->unloaded.count && is_all_loaded(host)) {
        start_serving(host);
    }
    while (dt_host_can_load(host)) {
        start_load(DT_CONTAINER(host->unloaded.first, dt_seat, unloaded.link));
    }
}

typedef struct listing {
    dt_chore chore;
    dt_buffer ids;
} listing;

static dt_store_status list(dt_chore *chore, dt_store *store) {
    return store->methods->list(store, dt_store_collect_id, &((listing *)chore)->ids);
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
