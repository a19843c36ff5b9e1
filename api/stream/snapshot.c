#include "stream/snapshot.h"

#include "api/json.h"
#include "stream/frame.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    // A world's snapshots together hold no more than this many copies of it; or, for a server or
    // a small world, of a world of the largest size or of ROOMY_OBJECTS.
    FULL_WORLDS_MAX = 4,
    ROOMY_OBJECTS = 16384,
    // One who chooses less than this share of a world gets a capture of just that. Others share
    // one of the whole, and pass over the rest.
    SUBSET_DIVISOR = 4,
    // A subset as small as this is always captured: it holds no more than a message.
    SMALL_SUBSET = 256,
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
    dt_snapshots *all;
    dt_capture *capture;
    int64_t seq;
    size_t reader_count;
    page_cache caches[3]; // For viewers, servers and players.
};

static size_t size_of(const dt_capture *capture) {
    return dt_capture_object_count(capture) + dt_capture_run_count(capture);
}

static void destroy(dt_snapshot *snapshot) {
    snapshot->all->held -= size_of(snapshot->capture);
    dt_capture_destroy(snapshot->capture);
    for (size_t i = 0; i < DT_COUNT(snapshot->caches); i++) {
        dt_buffer_free(&snapshot->caches[i].json);
        dt_buffer_free(&snapshot->caches[i].ends);
    }
    free(snapshot);
}

void dt_snapshots_free_unread(dt_snapshots *snapshots) {
    if (snapshots->newest && !snapshots->newest->reader_count) {
        destroy(snapshots->newest);
        snapshots->newest = NULL;
    }
}

static bool has_run(const void *context, const dt_run_view *run, dt_bytes object_tags) {
    const dt_pager *pager = context;
    return (pager->sees_every_run || dt_bytes_equal(run->actor, pager->actor)) &&
           dt_selector_has_object(pager->selector, run->object, object_tags);
}

static bool may_take(const dt_snapshots *snapshots, const dt_account *account, size_t size,
                     size_t world_size) {
    const dt_snapshot *newest = snapshots->newest;
    size_t unread = newest && !newest->reader_count ? size_of(newest->capture) : 0;
    size_t largest = (size_t)account->limits->objects;
    size_t copy = account->payer.size ? MIN(largest, MAX(world_size, ROOMY_OBJECTS)) : largest;
    return snapshots->held - unread + size <= FULL_WORLDS_MAX * copy &&
           !dt_account_is_overdrawn(account);
}

static dt_snapshot *wrap(dt_snapshots *snapshots, dt_capture *capture, int64_t seq) {
    dt_snapshot *snapshot = capture ? calloc(1, sizeof *snapshot) : NULL;
    if (!snapshot) {
        dt_capture_destroy(capture);
        return NULL;
    }
    snapshot->all = snapshots;
    snapshot->capture = capture;
    snapshot->seq = seq;
    snapshots->held += size_of(capture);
    return snapshot;
}

// Of the whole world if there is no subset.
static dt_snapshot *take(dt_snapshots *snapshots, const dt_world *world, const dt_subset *subset,
                         const dt_account *account) {
    dt_snapshot *snapshot =
        wrap(snapshots, subset ? dt_world_capture_subset(world, subset) : dt_world_capture(world),
             dt_world_cursor(world).number);
    size_t size = snapshot ? size_of(snapshot->capture) : 0;
    *snapshots->looks += (int64_t)size;
    if (!dt_account_is_overdrawn(account)) {
        dt_account_charge(account, size / DT_CAPTURES_PER_ENTRY, 0);
    }
    return snapshot;
}

static dt_snapshot *choose(const dt_pager *pager, dt_snapshots *snapshots, const dt_world *world,
                           const dt_account *account, int64_t horizon) {
    const dt_selector *selector = pager->selector;
    size_t world_size = dt_world_describe(world).object_count;
    if (!dt_selector_has_every_object(selector)) {
        dt_subset subset = dt_selector_subset(selector);
        subset.has_run = has_run;
        subset.context = pager;
        size_t size = dt_world_subset_size(world, &subset);
        if (size <= SMALL_SUBSET || (size < world_size / SUBSET_DIVISOR &&
                                     may_take(snapshots, account, size, world_size))) {
            return take(snapshots, world, &subset, account);
        }
    }
    dt_snapshot *newest = snapshots->newest;
    if (newest &&
        (newest->seq == dt_world_cursor(world).number ||
         (newest->seq >= horizon && !may_take(snapshots, account, world_size, world_size)))) {
        return newest;
    }
    dt_snapshots_free_unread(snapshots);
    return snapshots->newest = take(snapshots, world, NULL, account);
}

bool dt_pager_open(dt_pager *pager, dt_snapshots *snapshots, const dt_world *world,
                   const dt_account *account, int64_t horizon, int64_t *seq) {
    if (!(pager->snapshot = choose(pager, snapshots, world, account, horizon))) {
        return false;
    }
    pager->snapshot->reader_count++;
    *seq = pager->snapshot->seq;
    return true;
}

bool dt_pager_open_own(dt_pager *pager, dt_snapshots *snapshots, dt_capture *capture, int64_t seq) {
    pager->takes_all = true;
    if ((pager->snapshot = wrap(snapshots, capture, seq))) {
        pager->snapshot->reader_count = 1;
    }
    return pager->snapshot != NULL;
}

void dt_pager_close(dt_pager *pager) {
    dt_snapshot *snapshot = pager->snapshot;
    pager->snapshot = NULL;
    if (snapshot && --snapshot->reader_count == 0 && snapshot != snapshot->all->newest) {
        destroy(snapshot);
    }
}

// One page in the making.
typedef struct page {
    dt_buffer *out;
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
        if ((entry.is_concealed && pager->selector->is_player) ||
            !(pager->takes_all || entry.is_chosen ||
              dt_selector_has_object(pager->selector, entry.id, entry.tags) ||
              dt_selector_has_kin(pager->selector, entry.kin))) {
            --*p->items_left;
            continue;
        }
        size_t size = p->out->size;
        dt_json_open(p->out);
        dt_present_entry_members(p->out, &entry, pager->selector->is_server);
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
    if (pager->takes_all || !dt_selector_has_every_object(pager->selector)) {
        encode_objects(pager, p);
        return;
    }
    page_cache *cache =
        &pager->snapshot->caches[pager->selector->is_player ? 2 : pager->selector->is_server];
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
        bool is_concealed;
        dt_capture_run(capture, pager->run, &run, &tags, &is_concealed);
        if ((is_concealed && pager->selector->is_player &&
             !dt_bytes_equal(run.actor, pager->actor)) ||
            !(pager->takes_all || has_run(pager, &run, tags))) {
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

size_t dt_pager_add_pages(dt_pager *pager, dt_buffer *out, const dt_stream_context *context) {
    size_t size_max = out->size + DT_TURN_BYTES - DT_MESSAGE_BYTES_MAX;
    size_t items_left = DT_TURN_ITEMS;
    size_t passed = pager->object + pager->run;
    while (pager->snapshot && items_left && out->size <= size_max && !out->failed) {
        page p = {.out = out, .items_left = &items_left};
        if (add_page(pager, &p, context)) {
            dt_pager_close(pager);
        }
    }
    return pager->object + pager->run - passed;
}
