#include "stream/router.h"

#include "stream/place.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    // A listener that is this far behind is flooded: it costs new events nothing, and will look
    // through history for itself.
    MARKS_MAX = 256,
    // A choice of types is filed type by type, unless that would take more topics than this.
    SPREAD_MAX = 64,
    // Two types that no event has. The first is a secret's coming or going, which players get
    // whatever types they chose.
    SECRET_TYPE = 30,
    ANY_TYPE = 31,
    // A cell of level 0 is 2^-12 wide, so coordinates up to DT_COORDINATE_MAX fit in 64 bits.
    SMALLEST_EXPONENT = -12,
    SPAN_CELLS_MAX = 2,
};

_Static_assert((int)DT_EVENT_TYPES_COUNT <= (int)SECRET_TYPE, "those must be no event's type");

typedef struct topic_key {
    dt_topic_kind kind;
    bool is_server;
    unsigned type;
    dt_bytes name;
} topic_key;

typedef struct dt_topic {
    dt_node node;
    topic_key key;
    dt_list interests;
    size_t holder_count; // Those and the parked.
} topic;

typedef struct cell {
    int64_t level, x, y, z;
} cell;

struct dt_listener {
    dt_router *router;
    uint32_t types;
    bool is_server;
    bool is_woken;
    dt_link woken_link;
    void (*wake)(void *owner);
    void *owner;
    dt_marks marks; // `until` is INT64_MAX unless it is flooded.
    dt_list parked; // Interests that an event met while it was flooded.
    size_t interest_count;
    dt_interest interests[];
};

static const int64_t *seqs_of(const dt_marks *marks, size_t *count) {
    *count = marks->seqs.size / sizeof(int64_t);
    return (const void *)marks->seqs.data;
}

static size_t count_up_to(const dt_marks *marks, int64_t seq) {
    size_t low = 0;
    size_t high;
    const int64_t *seqs = seqs_of(marks, &high);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (seqs[middle] <= seq) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

int64_t dt_marks_skip(const dt_marks *marks, int64_t seq, int64_t limit) {
    if (seq < marks->from || seq >= marks->until || seq >= limit) {
        return seq;
    }
    size_t count;
    const int64_t *seqs = seqs_of(marks, &count);
    size_t next = count_up_to(marks, seq);
    return MIN(limit, next < count ? seqs[next] - 1 : marks->until);
}

static uint64_t hash_of(const dt_router *router, const topic_key *key) {
    return dt_hash(key->name,
                   (uintptr_t)router + (key->kind << 6 | key->type << 1 | key->is_server));
}

static topic *find(const dt_router *router, const topic_key *key) {
    for (dt_node *node = dt_table_first(&router->topics, hash_of(router, key)); node;
         node = dt_table_next(node)) {
        topic *t = DT_CONTAINER(node, topic, node);
        if (t->key.kind == key->kind && t->key.is_server == key->is_server &&
            t->key.type == key->type && dt_bytes_equal(t->key.name, key->name)) {
            return t;
        }
    }
    return NULL;
}

static bool file(dt_listener *listener, dt_interest *added, const topic_key *key) {
    dt_router *router = listener->router;
    topic *t = find(router, key);
    if (!t) {
        t = calloc(1, sizeof *t + key->name.size);
        if (!t || !dt_table_insert(&router->topics, &t->node, hash_of(router, key))) {
            free(t);
            return false;
        }
        char *space = (char *)(t + 1);
        t->key = *key;
        t->key.name = dt_bytes_place(&space, key->name);
    }
    *added = (dt_interest){.topic = t, .listener = listener};
    dt_list_append(&t->interests, &added->link);
    t->holder_count++;
    router->types |= listener->types;
    router->topic_types[key->kind][key->is_server] |= 1U << key->type;
    return true;
}

static bool add_interest(dt_listener *listener, const topic_key *key) {
    bool ok = file(listener, &listener->interests[listener->interest_count], key);
    listener->interest_count += ok;
    return ok;
}

// `spread` has a bit for each type to file it under.
static bool file_under(dt_listener *listener, topic_key key, uint32_t spread) {
    for (; spread; spread &= spread - 1) {
        key.type = (unsigned)__builtin_ctz(spread);
        if (!add_interest(listener, &key)) {
            return false;
        }
    }
    return true;
}

static bool file_shared(dt_listener *listener, const dt_selector *selector, uint32_t spread) {
    bool is_server = selector->is_server;
    bool ok = file_under(listener, (topic_key){DT_TOPIC_NO_OBJECT, is_server},
                         spread & (DT_EVENTS_OF_NO_OBJECT | 1U << ANY_TYPE));
    if (dt_selector_has_every_object(selector)) {
        return ok && file_under(listener, (topic_key){DT_TOPIC_ANY_OBJECT, is_server}, spread);
    }
    for (size_t i = 0; ok && i < selector->object_count + selector->tag_count; i++) {
        dt_topic_kind kind = i < selector->object_count ? DT_TOPIC_OBJECT : DT_TOPIC_TAG;
        ok = file_under(listener, (topic_key){kind, is_server, .name = selector->ids[i]}, spread);
    }
    return ok;
}

static bool file_for_view(dt_listener *listener) {
    bool is_server = listener->is_server;
    return add_interest(listener, &(topic_key){DT_TOPIC_NO_OBJECT, is_server, ANY_TYPE}) &&
           add_interest(listener, &(topic_key){DT_TOPIC_CELL, is_server, ANY_TYPE});
}

dt_listener *dt_listener_create(dt_router *router, const dt_listening *listening) {
    const dt_selector *selector = listening->selector;
    uint32_t types = selector->types & DT_EVENTS_STORED;
    size_t names = listening->has_view ? 2
                   : listening->has_shared
                       ? 1 + MAX(1, selector->object_count + selector->tag_count)
                       : 0;
    bool is_spread = types != DT_EVENTS_STORED && !listening->has_view &&
                     names * (size_t)__builtin_popcount(types) <= SPREAD_MAX;
    types |= listening->has_view ? DT_EVENTS_OF_PLACE : 0;
    types |= selector->is_player ? 1U << SECRET_TYPE : 0;
    uint32_t spread = is_spread ? types : 1U << ANY_TYPE;
    size_t count = names * (size_t)__builtin_popcount(spread) + 1;
    dt_listener *listener = malloc(sizeof *listener + count * sizeof(dt_interest));
    if (!listener) {
        return NULL;
    }
    *listener = (dt_listener){.router = router,
                              .types = types,
                              .is_server = selector->is_server,
                              .wake = listening->wake,
                              .owner = listening->owner,
                              .marks = {.from = router->head, .until = INT64_MAX}};
    topic_key own = {DT_TOPIC_ACTOR, false, ANY_TYPE, listening->actor};
    if ((listening->has_shared && !file_shared(listener, selector, spread)) ||
        (listening->has_view && !file_for_view(listener)) ||
        (own.name.size && !add_interest(listener, &own))) {
        dt_listener_destroy(listener, NULL);
        return NULL;
    }
    return listener;
}

static void unpark(dt_listener *listener) {
    for (dt_link *link; (link = dt_list_pop(&listener->parked));) {
        dt_list_append(&DT_CONTAINER(link, dt_interest, link)->topic->interests, link);
    }
}

void dt_interest_end(dt_interest *interest) {
    topic *t = interest->topic;
    if (!t) {
        return;
    }
    unpark(interest->listener);
    dt_list_remove(&t->interests, &interest->link);
    if (--t->holder_count == 0) {
        dt_table_remove(&interest->listener->router->topics, &t->node);
        free(t);
    }
    interest->topic = NULL;
}

dt_bytes dt_interest_name(const dt_interest *interest) {
    return interest->topic->key.name;
}

void dt_listener_restart(dt_listener *listener) {
    dt_buffer_free(&listener->marks.seqs);
    listener->marks = (dt_marks){.from = listener->router->head, .until = INT64_MAX};
    unpark(listener);
}

bool dt_listener_add_object(dt_listener *listener, dt_interest *interest, dt_bytes id) {
    dt_listener_restart(listener);
    return file(listener, interest,
                &(topic_key){DT_TOPIC_OBJECT, listener->is_server, ANY_TYPE, id});
}

bool dt_listener_add_actor(dt_listener *listener, dt_interest *interest, dt_bytes actor) {
    dt_listener_restart(listener);
    return file(listener, interest, &(topic_key){DT_TOPIC_ACTOR, false, ANY_TYPE, actor});
}

static cell cell_at(int level, dt_vector at, double shift) {
    double size = ldexp(1, level + SMALLEST_EXPONENT);
    return (cell){level, (int64_t)floor((at.x + shift) / size),
                  (int64_t)floor((at.y + shift) / size), (int64_t)floor((at.z + shift) / size)};
}

static dt_bytes name_of(const cell *c) {
    return (dt_bytes){(const char *)c, sizeof *c};
}

// The cells are wider than the sphere, so it touches at most two along each axis.
bool dt_listener_add_cells(dt_listener *listener, dt_interest interests[DT_CELLS_MAX],
                           dt_vector center, double radius) {
    int level = MAX(0, ilogb(2 * radius) + 1 - SMALLEST_EXPONENT);
    cell low = cell_at(level, center, -radius);
    cell high = cell_at(level, center, radius);
    listener->router->cell_levels |= UINT64_C(1) << level;
    dt_listener_restart(listener);
    for (int i = 0; i < DT_CELLS_MAX; i++) {
        cell c = {level, low.x + (i & 1), low.y + (i >> 1 & 1), low.z + (i >> 2)};
        if (c.x <= high.x && c.y <= high.y && c.z <= high.z &&
            !file(listener, &interests[i],
                  &(topic_key){DT_TOPIC_CELL, listener->is_server, ANY_TYPE, name_of(&c)})) {
            return false;
        }
    }
    return true;
}

void dt_listener_destroy(dt_listener *listener, dt_marks *kept) {
    if (!listener) {
        return;
    }
    dt_router *router = listener->router;
    for (size_t i = 0; i < listener->interest_count; i++) {
        dt_interest_end(&listener->interests[i]);
    }
    if (!router->topics.count) {
        dt_table_free(&router->topics, NULL);
        router->types = 0;
        router->cell_levels = 0;
        memset(router->topic_types, 0, sizeof router->topic_types);
    }
    if (listener->is_woken) {
        dt_list_remove(&router->woken, &listener->woken_link);
    }
    dt_buffer_free(kept ? &kept->seqs : &listener->marks.seqs);
    if (kept) {
        *kept = listener->marks;
        kept->until = MIN(kept->until, router->head);
    }
    free(listener);
}

const dt_marks *dt_listener_marks(const dt_listener *listener) {
    return &listener->marks;
}

void dt_listener_pass(dt_listener *listener, int64_t seq) {
    dt_marks *marks = &listener->marks;
    size_t passed = count_up_to(marks, seq) * sizeof(int64_t);
    if (passed == marks->seqs.size) {
        dt_buffer_free(&marks->seqs);
    } else {
        marks->seqs.size -= passed;
        memmove(marks->seqs.data, marks->seqs.data + passed, marks->seqs.size);
    }
    marks->from = MAX(marks->from, seq);
    if (seq >= marks->until) {
        marks->from = listener->router->head;
        marks->until = INT64_MAX;
        unpark(listener);
    }
}

static void note_woken(dt_listener *listener) {
    if (!listener->is_woken) {
        listener->is_woken = true;
        dt_list_append(&listener->router->woken, &listener->woken_link);
    }
}

void dt_listener_lose_track(dt_listener *listener) {
    dt_buffer_free(&listener->marks.seqs);
    listener->marks = (dt_marks){0};
    note_woken(listener);
}

static void mark(dt_listener *listener) {
    const dt_router *router = listener->router;
    dt_marks *marks = &listener->marks;
    size_t count;
    const int64_t *seqs = seqs_of(marks, &count);
    int64_t last = count ? seqs[count - 1] : marks->from;
    if (last >= router->head) {
        return;
    }
    note_woken(listener);
    if (count >= MARKS_MAX || !dt_buffer_reserve(&marks->seqs, 2 * sizeof(int64_t))) {
        marks->until = last;
        return;
    }
    if (last < router->opening_seq && router->opening_seq < router->head) {
        dt_buffer_add(&marks->seqs, &router->opening_seq, sizeof(int64_t));
    }
    dt_buffer_add(&marks->seqs, &router->head, sizeof(int64_t));
}

// One event on its way.
typedef struct routing {
    dt_router *router;
    unsigned type;
    bool is_for_all;
    int64_t looks;
} routing;

static void visit(routing *r, topic_key key) {
    bool is_used = r->router->topic_types[key.kind][key.is_server] >> key.type & 1;
    topic *t = is_used ? find(r->router, &key) : NULL;
    if (!t) {
        return;
    }
    DT_LIST_EACH_REMOVABLE (link, &t->interests) {
        dt_listener *listener = DT_CONTAINER(link, dt_interest, link)->listener;
        r->looks++;
        if (listener->marks.until != INT64_MAX) {
            dt_list_remove(&t->interests, link);
            dt_list_append(&listener->parked, link);
        } else if (listener->types >> r->type & 1) {
            mark(listener);
        }
    }
}

static void route(routing *r, dt_topic_kind kind, dt_bytes name) {
    for (int is_server = !r->is_for_all; is_server <= 1; is_server++) {
        visit(r, (topic_key){kind, is_server, r->type, name});
        visit(r, (topic_key){kind, is_server, ANY_TYPE, name});
    }
}

static void route_to_cells(routing *r, cell low, cell high) {
    for (cell c = low; c.x <= high.x; c.x++) {
        for (c.y = low.y; c.y <= high.y; c.y++) {
            for (c.z = low.z; c.z <= high.z; c.z++) {
                route(r, DT_TOPIC_CELL, name_of(&c));
            }
        }
    }
}

// What has no place, or is much wider than some view, is for every view to judge.
static void route_to_place(routing *r, const dt_event *event) {
    dt_place place = dt_place_of(event);
    uint64_t levels = r->router->cell_levels;
    if (!place.has_position ||
        (levels &&
         place.span > ldexp(SPAN_CELLS_MAX, __builtin_ctzll(levels) + SMALLEST_EXPONENT))) {
        route(r, DT_TOPIC_CELL, (dt_bytes){0});
        return;
    }
    for (; levels; levels &= levels - 1) {
        int level = __builtin_ctzll(levels);
        route_to_cells(r, cell_at(level, place.position, -place.span),
                       cell_at(level, place.position, place.span));
    }
}

static void route_to_kin(routing *r, dt_bytes ids, dt_bytes tags) {
    DT_EACH_ITEM (id, ids) {
        route(r, DT_TOPIC_OBJECT, id);
    }
    DT_EACH_ITEM (tag, tags) {
        route(r, DT_TOPIC_TAG, tag);
    }
}

static void route_event(routing *r, const dt_event *event) {
    if (!(DT_EVENTS_SEEN_BY_ALL >> event->type & 1)) {
        visit(r, (topic_key){DT_TOPIC_ACTOR, false, ANY_TYPE, event->run.actor});
        DT_EACH_ITEM (actor, event->participants) {
            visit(r, (topic_key){DT_TOPIC_ACTOR, false, ANY_TYPE, actor});
        }
    }
    if (DT_EVENTS_OF_NO_OBJECT >> event->type & 1) {
        route(r, DT_TOPIC_NO_OBJECT, (dt_bytes){0});
        return;
    }
    route(r, DT_TOPIC_ANY_OBJECT, (dt_bytes){0});
    route(r, DT_TOPIC_OBJECT, event->object);
    DT_EACH_ITEM (tag, event->object_tags) {
        route(r, DT_TOPIC_TAG, tag);
    }
    route_to_kin(r, event->kin.ids, event->kin.tags);
    route_to_kin(r, event->kin.secret_ids, event->kin.secret_tags);
    const uint32_t *cell_types = r->router->topic_types[DT_TOPIC_CELL];
    if ((cell_types[false] || cell_types[true]) &&
        (r->type == SECRET_TYPE || (DT_EVENTS_OF_PLACE >> r->type & 1))) {
        route_to_place(r, event);
    }
    // To those who chose it by a tag that it has lost, a redefinition is a removal.
    r->type = r->type == SECRET_TYPE ? SECRET_TYPE : DT_EVENT_REMOVED;
    DT_EACH_ITEM (tag, event->previous_tags) {
        route(r, DT_TOPIC_TAG, tag);
    }
}

int64_t dt_router_add(dt_router *router, dt_bytes record, const dt_event *peeked) {
    router->head = peeked->seq;
    router->opening_seq = peeked->opens ? peeked->seq : router->opening_seq;
    uint32_t types = 1U << peeked->type;
    types |= peeked->type == DT_EVENT_SPAWNED ? 1U << DT_EVENT_REMOVED : 0;
    types |= DT_EVENTS_OF_SECRETS >> peeked->type & 1 ? 1U << SECRET_TYPE : 0;
    if (!(router->types & types)) {
        return 0;
    }
    dt_event event;
    if (!dt_event_decode(record, &event)) {
        return -1;
    }
    routing r = {router, event.type, dt_event_is_for_all(&event), 1};
    route_event(&r, &event);
    if (event.is_concealed != event.was_concealed) {
        r.type = SECRET_TYPE;
        route_event(&r, &event);
    }
    return r.looks;
}

void dt_router_wake(dt_router *router) {
    for (dt_link *link; (link = dt_list_pop(&router->woken));) {
        dt_listener *listener = DT_CONTAINER(link, dt_listener, woken_link);
        listener->is_woken = false;
        listener->wake(listener->owner);
    }
}
