#include "host/fetch.h"

#include "store/backends.h"

// A flush may have to wait for one fetch.
enum { FETCH_BYTES = 1024 * 1024, RECORDS_AT_ONCE = 256 };

static bool keep_row(void *context, const dt_row *row) {
    dt_fetch *fetch = context;
    int64_t checkpoint = fetch->acquired.checkpoint;
    if (row->index >= checkpoint) {
        fetch->has_gap |=
            row->index != (fetch->last_index < checkpoint ? checkpoint : fetch->last_index + 1);
    }
    dt_row_unpack(row->records, &fetch->pieces,
                  row->index < checkpoint ? &fetch->history : &fetch->records);
    dt_bytes handover;
    if (row->index == fetch->acquired.head && dt_row_find_handover(row->records, &handover)) {
        fetch->has_handover = true;
        dt_buffer_add_bytes(&fetch->handover, handover);
    }
    fetch->has_records |= fetch->records.size > 0;
    fetch->last_index = row->index;
    fetch->read_bytes += row->records.size;
    return row->index < fetch->acquired.head && fetch->read_bytes < FETCH_BYTES;
}

dt_store_status dt_fetch_rows(dt_fetch *fetch, dt_store *store) {
    int64_t before = fetch->last_index;
    if (before == fetch->acquired.head) {
        return DT_STORE_OK;
    }
    fetch->history.size = fetch->records.size = fetch->read_bytes = 0;
    dt_store_status status =
        store->methods->read(store, fetch->acquired.lease, before + 1, keep_row, fetch);
    fetch->unfed = dt_buffer_bytes(&fetch->history);
    fetch->unreplayed = dt_buffer_bytes(&fetch->records);
    if (!status && (fetch->history.failed || fetch->records.failed || fetch->handover.failed)) {
        return dt_store_fail(store, DT_STORE_UNKNOWN, "memory ran out");
    }
    if (!status && (fetch->has_gap || fetch->last_index == before)) {
        return dt_store_fail(store, DT_STORE_DAMAGED, "a row of its log is missing");
    }
    return status;
}

static dt_fetch_state replay_some(dt_fetch *fetch, dt_world *world, dt_feed *feed) {
    bool replays = !fetch->unfed.size;
    dt_bytes *rest = replays ? &fetch->unreplayed : &fetch->unfed;
    if (!rest->size) {
        return fetch->last_index < fetch->acquired.head ? DT_FETCH_NEEDS_ROWS : DT_FETCH_WHOLE;
    }
    dt_bytes start = *rest;
    dt_bag_field skipped;
    for (int i = 0; i < RECORDS_AT_ONCE && rest->size; i++) {
        if (!(replays ? dt_world_replay(world, rest) : dt_bag_next(rest, &skipped))) {
            return dt_world_is_broken(world) ? DT_FETCH_NO_MEMORY : DT_FETCH_DAMAGED;
        }
    }
    return dt_feed_append(feed, (dt_bytes){start.data, start.size - rest->size})
               ? DT_FETCH_HAS_RECORDS
               : DT_FETCH_NO_MEMORY;
}

dt_fetch_state dt_fetch_replay(dt_fetch *fetch, dt_world *world, dt_feed *feed, const dt_host *host,
                               int64_t until_us) {
    dt_fetch_state state;
    do {
        state = replay_some(fetch, world, feed);
    } while (state == DT_FETCH_HAS_RECORDS && dt_host_us(host) < until_us);
    return state;
}

void dt_fetch_free(dt_fetch *fetch) {
    dt_buffer_free(&fetch->pieces.joined);
    dt_buffer_free(&fetch->history);
    dt_buffer_free(&fetch->records);
    dt_buffer_free(&fetch->handover);
}
