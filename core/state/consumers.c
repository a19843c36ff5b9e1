// Consumers, and the events with a trade (grants) that one of them has yet to acknowledge.
#include "state/collections.h"

#include <stdlib.h>

#define GRANTS(world) DT_ARRAY((world)->grants, dt_grant)
#define GRANTS_END(world) DT_LENGTH((world)->grants, dt_grant)

size_t dt_grant_count(const dt_world *world) {
    return GRANTS_END(world) - world->first_grant;
}

static size_t index_after(const dt_world *world, int64_t seq) {
    size_t low = world->first_grant;
    size_t high = GRANTS_END(world);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (GRANTS(world)[middle].seq <= seq) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const dt_grant *dt_grant_after(const dt_world *world, int64_t seq) {
    size_t index = index_after(world, seq);
    return index < GRANTS_END(world) ? &GRANTS(world)[index] : NULL;
}

static int64_t slowest_seq(const dt_world *world) {
    int64_t slowest = INT64_MAX;
    DT_LIST_EACH (link, &world->consumers.list) {
        const dt_consumer *consumer = DT_CONTAINER(link, dt_consumer, named.link);
        slowest = consumer->seq < slowest ? consumer->seq : slowest;
    }
    return slowest;
}

// A consumer that starts in the past adds grants before all others, the newest first.
static bool make_room_in_front(dt_world *world) {
    size_t size = world->grants.size;
    if (!dt_expect(world, dt_buffer_reserve(&world->grants, size))) {
        return false;
    }
    memcpy(world->grants.data + size, world->grants.data, size);
    world->first_grant = GRANTS_END(world);
    world->grants.size += size;
    return true;
}

static bool apply_grant(dt_world *world, const void *stored) {
    const dt_grant_record *record = stored;
    size_t index = index_after(world, record->seq);
    if (record->seq <= slowest_seq(world) ||
        (index > world->first_grant && GRANTS(world)[index - 1].seq == record->seq)) {
        return true;
    }
    dt_grant grant = {record->seq, NULL};
    bool is_first = index == world->first_grant && dt_grant_count(world);
    if ((is_first && !index && !make_room_in_front(world)) ||
        !dt_expect(world, dt_buffer_reserve(&world->grants, sizeof grant)) ||
        !dt_block_set(world, &grant.event, record->event)) {
        return false;
    }
    if (is_first) {
        GRANTS(world)[--world->first_grant] = grant;
        return true;
    }
    dt_grant *place = &GRANTS(world)[index];
    memmove(place + 1, place, (GRANTS_END(world) - index) * sizeof grant);
    *place = grant;
    world->grants.size += sizeof grant;
    return true;
}

static void drop_acknowledged(dt_world *world) {
    for (size_t end = index_after(world, slowest_seq(world)); world->first_grant < end;) {
        dt_block_set(world, &GRANTS(world)[world->first_grant++].event, (dt_bytes){0});
    }
    size_t count = dt_grant_count(world);
    if (world->first_grant > count) {
        memmove(GRANTS(world), GRANTS(world) + world->first_grant, count * sizeof(dt_grant));
        world->grants.size = count * sizeof(dt_grant);
        world->first_grant = 0;
    }
}

static bool apply_consumer(dt_world *world, const void *stored) {
    const dt_consumer_record *record = stored;
    dt_consumer *consumer = dt_registry_find(&world->consumers, record->name);
    if (!record->removed) {
        if (!consumer &&
            !(consumer = dt_registry_add(&world->consumers, record->name, sizeof *consumer))) {
            return dt_expect(world, false);
        }
        consumer->seq = record->seq;
        consumer->listed |= record->listed;
    } else if (consumer) {
        dt_discard(world, &world->consumers, consumer);
    }
    drop_acknowledged(world);
    return true;
}

static void restate_consumer(const void *item, dt_walk *walk) {
    const dt_consumer *consumer = item;
    walk->put(walk, DT_RECORD_CONSUMER,
              &(dt_consumer_record){consumer->named.id, consumer->seq, .listed = consumer->listed});
}

// One that a reader made for itself would only gather a backlog in a copy of the world.
static void export_consumer(const void *item, const dt_export *export, dt_buffer *out) {
    (void)export;
    const dt_consumer *consumer = item;
    if (consumer->listed) {
        dt_buffer_add_bytes(out, consumer->named.id);
    }
}

// They come before any commit, since a commit is kept only if a consumer needs it.
const dt_collection dt_consumers_collection = {
    &dt_consumer_layout, apply_consumer,       NULL,
    restate_consumer,    export_consumer,      DT_DOCUMENT_CONSUMERS,
    .comes_first = true, .is_not_copied = true};

static const void *next_grant(dt_walk *walk) {
    const dt_grant *grant = dt_grant_after(walk->world, walk->seq);
    walk->seq = grant ? grant->seq : 0;
    return grant;
}

static void restate_grant(const void *item, dt_walk *walk) {
    const dt_grant *grant = item;
    walk->put(walk, DT_RECORD_GRANT, &(dt_grant_record){grant->seq, dt_block_bytes(grant->event)});
}

static void demolish_grants(dt_world *world, size_t *left) {
    for (; *left && dt_grant_count(world); --*left) {
        free(GRANTS(world)[world->first_grant++].event);
    }
}

const dt_collection dt_grants_collection = {
    &dt_grant_layout,     apply_grant, next_grant, restate_grant, .demolish = demolish_grants,
    .is_not_copied = true};

bool dt_world_consumer(const dt_world *world, dt_bytes name, int64_t *seq, size_t *backlog) {
    const dt_consumer *consumer = dt_registry_find(&world->consumers, name);
    if (consumer) {
        *seq = consumer->seq;
        *backlog = GRANTS_END(world) - index_after(world, *seq);
    }
    return consumer != NULL;
}

bool dt_world_grant_after(const dt_world *world, int64_t seq, dt_bytes *record) {
    const dt_grant *grant = dt_grant_after(world, seq);
    *record = dt_block_bytes(grant ? grant->event : NULL);
    return grant != NULL;
}

// A grant that the first release wrote has only the world's time.
dt_backlog dt_world_backlog(const dt_world *world, int64_t now_ms) {
    const dt_grant *oldest = dt_grant_after(world, 0);
    if (!oldest) {
        return (dt_backlog){0};
    }
    dt_bytes event = dt_block_bytes(oldest->event);
    int64_t unix_ms = dt_bag_integer(event, DT_EVENT_TAG_UNIX_MS);
    int64_t age_ms = now_ms - dt_bag_integer(event, DT_EVENT_TAG_AT);
    return (dt_backlog){(int64_t)dt_grant_count(world),
                        unix_ms ? unix_ms : world->commons->unix_ms - age_ms};
}
