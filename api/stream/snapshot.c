#include "stream/snapshot.h"

#include "api/json.h"
#include "stream/frame.h"

#include <stdlib.h>

enum {
    // A world's snapshots together hold no more than this many worlds of the largest size.
    FULL_WORLDS_MAX = 4,
    CACHE_BYTES_MAX = 16 * 1024 * 1024,
};

typedef struct page_end {
    size_t object;
    size_t offset;
} page_end;

// The entries of the first pages, as everyone without a choice of objects gets them.
typedef struct page_cache {
    dt_buffer json;
    dt_buffer ends;
} page_cache;

struct dt_snapshot {
    dt_link link;
    dt_list *list;
    dt_capture *capture;
    int64_t seq;
    size_t reader_count;
    page_cache caches[2]; // By whether the reader is a server.
};

static dt_snapshot *snapshot_of(dt_link *link) {
    return link ? DT_CONTAINER(link, dt_snapshot, link) : NULL;
}

static void destroy(dt_snapshot *snapshot) {
    dt_list_remove(snapshot->list, &snapshot->link);
    dt_capture_destroy(snapshot->capture);
    for (size_t i = 0; i < DT_COUNT(snapshot->caches); i++) {
        dt_buffer_free(&snapshot->caches[i].json);
        dt_buffer_free(&snapshot->caches[i].ends);
    }
    free(snapshot);
}

void dt_snapshots_free_unread(dt_list *snapshots) {
    dt_snapshot *newest = snapshot_of(snapshots->last);
    if (newest && !newest->reader_count) {
        destroy(newest);
    }
}

static bool has_room(const dt_list *snapshots, const dt_world *world, const dt_limits *limits) {
    size_t objects = dt_world_describe(world).object_count;
    DT_LIST_EACH (link, snapshots) {
        objects += dt_capture_object_count(snapshot_of(link)->capture);
    }
    return objects <= FULL_WORLDS_MAX * (size_t)limits->objects;
}

static dt_snapshot *take(dt_list *snapshots, const dt_world *world) {
    dt_snapshot *snapshot = calloc(1, sizeof *snapshot);
    dt_capture *capture = snapshot ? dt_world_capture(world) : NULL;
    if (!capture) {
        free(snapshot);
        return NULL;
    }
    snapshot->list = snapshots;
    snapshot->capture = capture;
    snapshot->seq = dt_world_cursor(world).number;
    dt_list_append(snapshots, &snapshot->link);
    return snapshot;
}

bool dt_pager_open(dt_pager *pager, dt_list *snapshots, const dt_world *world,
                   const dt_limits *limits, int64_t *seq) {
    dt_snapshot *snapshot = snapshot_of(snapshots->last);
    bool is_present = snapshot && snapshot->seq == dt_world_cursor(world).number;
    bool is_read = snapshot && snapshot->reader_count;
    if (!is_present && (!is_read || has_room(snapshots, world, limits))) {
        dt_snapshots_free_unread(snapshots);
        snapshot = take(snapshots, world);
    }
    if (!snapshot) {
        return false;
    }
    snapshot->reader_count++;
    pager->snapshot = snapshot;
    *seq = snapshot->seq;
    return true;
}

void dt_pager_close(dt_pager *pager) {
    dt_snapshot *snapshot = pager->snapshot;
    pager->snapshot = NULL;
    if (snapshot && --snapshot->reader_count == 0 && snapshot->link.next) {
        destroy(snapshot);
    }
}

// One page in the making.
typedef struct page {
    dt_buffer *out;
    const dt_selector *selector;
    size_t mark;
    size_t *items_left; // That this turn may still look at.
    bool has_content;
} page;

// Keeps the item that was written after `size`, unless it overfills the page.
static bool keep_item(page *p, size_t size) {
    if (p->has_content && dt_frame_payload_size(p->out, p->mark) > DT_CONTENT_BYTES_MAX) {
        p->out->size = size;
        return false;
    }
    p->has_content = true;
    return true;
}

static void encode_objects(dt_pager *pager, page *p) {
    const dt_capture *capture = pager->snapshot->capture;
    for (; pager->object < dt_capture_object_count(capture) && *p->items_left; pager->object++) {
        dt_entry entry;
        dt_capture_object(capture, pager->object, &entry);
        if (!dt_selector_has_object(p->selector, entry.id, entry.tags)) {
            --*p->items_left;
            continue;
        }
        size_t size = p->out->size;
        dt_json_open(p->out);
        dt_present_entry_members(p->out, &entry, p->selector->audience.is_server);
        DT_JSON_RAW(p->out, "}");
        if (!keep_item(p, size)) {
            return;
        }
    }
}

static void cache_page(page_cache *cache, dt_bytes json, size_t end_object) {
    if (cache->json.size < CACHE_BYTES_MAX && dt_buffer_reserve(&cache->json, json.size) &&
        dt_buffer_reserve(&cache->ends, sizeof(page_end))) {
        dt_buffer_add_bytes(&cache->json, json);
        dt_buffer_add(&cache->ends, &(page_end){end_object, cache->json.size}, sizeof(page_end));
    }
}

static void add_objects(dt_pager *pager, page *p) {
    if (!dt_selector_has_every_object(p->selector)) {
        encode_objects(pager, p);
        return;
    }
    page_cache *cache = &pager->snapshot->caches[p->selector->audience.is_server];
    const page_end *ends = (const void *)cache->ends.data;
    size_t cached_count = cache->ends.size / sizeof *ends;
    size_t index = pager->page++;
    if (index < cached_count) {
        size_t start = index ? ends[index - 1].offset : 0;
        dt_buffer_add(p->out, cache->json.data + start, ends[index].offset - start);
        pager->object = ends[index].object;
        p->has_content = true;
        return;
    }
    size_t start = p->out->size;
    encode_objects(pager, p);
    if (index == cached_count && p->has_content && !p->out->failed) {
        cache_page(cache, (dt_bytes){p->out->data + start, p->out->size - start}, pager->object);
    }
}

static void add_runs(dt_pager *pager, page *p) {
    const dt_capture *capture = pager->snapshot->capture;
    for (; pager->run < dt_capture_run_count(capture) && *p->items_left; pager->run++) {
        dt_run_view run;
        dt_bytes tags;
        dt_capture_run(capture, pager->run, &run, &tags);
        if (!(pager->sees_every_run || dt_bytes_equal(run.actor, pager->actor)) ||
            !dt_selector_has_object(p->selector, run.object, tags)) {
            --*p->items_left;
            continue;
        }
        size_t size = p->out->size;
        dt_json_next(p->out);
        dt_present_run(p->out, &run);
        if (!keep_item(p, size)) {
            return;
        }
    }
}

// Returns whether it was the last. A page with nothing on it is left out unless it is.
static bool add_page(dt_pager *pager, page *p, const dt_stream_context *context) {
    const dt_capture *capture = pager->snapshot->capture;
    size_t size = p->out->size;
    p->mark = dt_frame_open(p->out);
    DT_JSON_RAW(p->out, "{\"type\":\"snapshot\",\"objects\":[");
    add_objects(pager, p);
    DT_JSON_RAW(p->out, "],\"runs\":[");
    bool has_all_objects = pager->object == dt_capture_object_count(capture);
    if (has_all_objects) {
        add_runs(pager, p);
    }
    bool is_last = has_all_objects && pager->run == dt_capture_run_count(capture);
    if (!is_last && !p->has_content) {
        p->out->size = size;
        return false;
    }
    DT_JSON_RAW(p->out, "]");
    dt_json_bool(DT_KEY(p->out, "last"), is_last);
    dt_messages_add_ending(p->out, context, pager->snapshot->seq);
    dt_frame_close(p->out, p->mark, DT_OPCODE_TEXT);
    return is_last;
}

void dt_pager_add_pages(dt_pager *pager, dt_buffer *out, const dt_stream_context *context,
                        const dt_selector *selector) {
    size_t size_max = out->size + DT_TURN_BYTES - DT_MESSAGE_BYTES_MAX;
    size_t items_left = DT_TURN_ITEMS;
    while (items_left && out->size <= size_max && !out->failed) {
        page p = {.out = out, .selector = selector, .items_left = &items_left};
        if (add_page(pager, &p, context)) {
            dt_pager_close(pager);
            return;
        }
    }
}
