// What PostgreSQL does for a cluster, as service/store/store.h states it. A statement is atomic.
#include "cluster_sim.h"
#include "store/backends.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct member {
    int64_t expires_ms, joined_ms;
    bool is_listed, has_session;
    int machine;
} member;

typedef struct stored_world {
    bool exists;
    int64_t owner, epoch, checkpoint, written_ms;
    dt_buffer rows; // dt_row
    int64_t first_kept;
} stored_world;

static dt_buffer members; // By id, from 1.
static stored_world worlds[CLUSTER_WORLDS];

static machine *machine_of(dt_store *store) {
    return DT_CONTAINER(store, machine, store);
}

static member *member_of(int64_t id) {
    bool was_in_product = enter_product(false);
    member *found = ELEMENT(members, member, id);
    enter_product(was_in_product);
    return found;
}

static bool lives(int64_t id) {
    return member_of(id)->is_listed && member_of(id)->expires_ms > true_ms;
}

static int64_t quiet_ms(const member *node) {
    return true_ms - (node->expires_ms - LEASE_MS);
}

static dt_node_name name_of(int64_t id) {
    dt_node_name name = {id};
    (void)snprintf(name.address, sizeof name.address, "m%d", member_of(id)->machine);
    return name;
}

static bool is_out_of_reach(dt_store *store) {
    reach how = machine_of(store)->reach;
    return how == REACH_SILENT || how == REACH_ENDED;
}

static dt_store_status outcome(dt_store *store, dt_store_status status) {
    status = machine_of(store)->reach == REACH_WHOLE ? status : DT_STORE_UNKNOWN;
    return status ? dt_store_fail(store, status, "status %d", status) : status;
}

static int64_t head_of(const stored_world *world) {
    return LENGTH(world->rows, dt_row);
}

static dt_row *row_of(stored_world *world, int64_t index) {
    return ELEMENT(world->rows, dt_row, index - 1);
}

// NULL if the statement is fenced, or never arrives.
static stored_world *leased(dt_store *store, dt_lease lease) {
    stored_world *world = &worlds[lease.key];
    return !is_out_of_reach(store) && world->exists && world->epoch == lease.epoch ? world : NULL;
}

static dt_store_status join(dt_store *store, dt_node_name *self, int64_t lease_ms) {
    machine *m = machine_of(store);
    self->id = m->node_id;
    if (!is_out_of_reach(store)) {
        *member_of(m->node_id) = (member){true_ms + lease_ms, true_ms, true, true, number_of(m)};
    }
    return outcome(store, DT_STORE_OK);
}

static dt_store_status renew(dt_store *store) {
    member *own = member_of(machine_of(store)->node_id);
    if (!is_out_of_reach(store) && own->is_listed) {
        own->expires_ms = true_ms + LEASE_MS;
        own->has_session = true;
    }
    return outcome(store, own->is_listed ? DT_STORE_OK : DT_STORE_FENCED);
}

static dt_store_status leave(dt_store *store) {
    member_of(machine_of(store)->node_id)->is_listed &= is_out_of_reach(store);
    return outcome(store, DT_STORE_OK);
}

static dt_store_status orphans(dt_store *store, dt_world_visitor *visit, void *context) {
    for (int64_t id = 1; id < LENGTH(members, member) && !is_out_of_reach(store); id++) {
        member *node = member_of(id);
        if (node->is_listed && !node->has_session && quiet_ms(node) > DT_EVICTION_MS) {
            TRACE("%lld: node %lld is evicted", (long long)true_ms, (long long)id);
            node->is_listed = false;
            counts.evictions++;
        }
    }
    for (int i = 0; i < CLUSTER_WORLDS; i++) {
        if (worlds[i].owner && !lives(worlds[i].owner)) {
            visit(context, name_of_world(i));
        }
    }
    return outcome(store, DT_STORE_OK);
}

static dt_store_status own_worlds(dt_store *store, dt_world_visitor *visit, void *context) {
    for (int i = 0; i < CLUSTER_WORLDS; i++) {
        if (worlds[i].owner == machine_of(store)->node_id) {
            visit(context, name_of_world(i));
        }
    }
    return outcome(store, DT_STORE_OK);
}

static int64_t count_worlds(int64_t id) {
    int64_t count = 0;
    for (int i = 0; i < CLUSTER_WORLDS; i++) {
        count += worlds[i].owner == id;
    }
    return count;
}

static dt_store_status take_census(dt_store *store, int64_t membership_ms, dt_census *census) {
    int64_t self = machine_of(store)->node_id;
    *census = (dt_census){count_worlds(self), true};
    for (int64_t id = 1; id < LENGTH(members, member); id++) {
        const member *node = member_of(id);
        int64_t count = count_worlds(id);
        if (id == self || !node->is_listed || quiet_ms(node) >= DT_EVICTION_MS) {
            continue;
        }
        census->has_most &= count < census->own_count || (count == census->own_count && id < self);
        if (true_ms - node->joined_ms >= membership_ms &&
            (!census->emptiest.id || count < census->least_count)) {
            census->emptiest = name_of(id);
            census->least_count = count;
        }
    }
    return outcome(store, DT_STORE_OK);
}

static dt_store_status acquire(dt_store *store, dt_bytes id, bool create,
                               dt_acquisition *acquired) {
    int64_t self = machine_of(store)->node_id;
    int key = number_in(id, 'w');
    stored_world *world = &worlds[key];
    if (is_out_of_reach(store) || !(world->exists || create)) {
        return outcome(store, DT_STORE_ABSENT);
    }
    bool was_anothers = world->owner && world->owner != self;
    if (was_anothers && lives(world->owner)) {
        acquired->owner = name_of(world->owner);
        return outcome(store, DT_STORE_OWNED);
    }
    TRACE("%lld: node %lld acquires w%d", (long long)true_ms, (long long)self, key);
    counts.takeovers += was_anothers;
    world->exists = true;
    world->owner = self;
    int64_t head = head_of(world);
    *acquired = (dt_acquisition){.lease = {key, ++world->epoch},
                                 .was_anothers = was_anothers,
                                 .head = head,
                                 .checkpoint = larger(world->checkpoint, 1),
                                 .clock_ms = head ? row_of(world, head)->clock_ms : 0,
                                 .elapsed_ms = head ? true_ms - world->written_ms : 0};
    return outcome(store, DT_STORE_OK);
}

static dt_store_status give(dt_store *store, dt_lease lease, int64_t node_id) {
    stored_world *world = leased(store, lease);
    if (world) {
        TRACE("%lld: w%d goes to node %lld", (long long)true_ms, (int)lease.key,
              (long long)node_id);
        counts.gifts += node_id != 0;
        world->owner = node_id;
        world->epoch++;
    }
    return outcome(store, world ? DT_STORE_OK : DT_STORE_FENCED);
}

static dt_store_status release(dt_store *store, dt_lease lease) {
    return give(store, lease, 0);
}

static void append(dt_store *store, dt_append *appends, size_t count) {
    bool was_in_product = enter_product(false);
    for (dt_append *next = appends; next < appends + count; next++) {
        stored_world *world = leased(store, next->lease);
        bool fits = world && next->row.index == head_of(world) + 1;
        if (fits) {
            dt_row *row = row_of(world, next->row.index);
            char *space = allocate(next->row.records.size);
            *row = next->row;
            row->records = dt_bytes_place(&space, next->row.records);
            world->written_ms = true_ms;
        }
        next->status = outcome(store, fits ? DT_STORE_OK : DT_STORE_FENCED);
    }
    enter_product(was_in_product);
}

static dt_store_status read_rows(dt_store *store, dt_lease lease, int64_t index,
                                 dt_row_visitor *visit, void *context) {
    stored_world *world = leased(store, lease);
    for (index = world ? larger(index, world->first_kept) : 0;
         world && index <= head_of(world) && visit(context, row_of(world, index));) {
        index++;
    }
    return outcome(store, world ? DT_STORE_OK : DT_STORE_FENCED);
}

static dt_store_status checkpoint(dt_store *store, dt_lease lease, int64_t index) {
    stored_world *world = leased(store, lease);
    if (world) {
        world->checkpoint = larger(world->checkpoint, index);
    }
    return outcome(store, world ? DT_STORE_OK : DT_STORE_FENCED);
}

static dt_store_status trim(dt_store *store, dt_lease lease, int64_t horizon_seq, bool *more) {
    stored_world *world = leased(store, lease);
    *more = false;
    while (world && world->first_kept < world->checkpoint &&
           row_of(world, larger(world->first_kept, 1))->last_seq <= horizon_seq) {
        world->first_kept++;
    }
    return outcome(store, world ? DT_STORE_OK : DT_STORE_FENCED);
}

static dt_store_status review(dt_store *store, dt_cluster_info *info) {
    *info = (dt_cluster_info){0};
    return outcome(store, DT_STORE_OK);
}

static const char *caveat(dt_store *store) {
    (void)store;
    return NULL;
}

static dt_store_status sweep(dt_store *store, bool *more) {
    *more = false;
    return outcome(store, DT_STORE_OK);
}

static dt_store_status survey(dt_store *store, dt_backlog *worst, dt_world_visitor *visit,
                              void *context) {
    (void)visit;
    (void)context;
    *worst = (dt_backlog){0};
    return outcome(store, DT_STORE_OK);
}

// The callers list and delete no worlds, and no node is full.
void connect_to_database(machine *m) {
    static const dt_store_methods methods = {.acquire = acquire,
                                             .renew = renew,
                                             .release = release,
                                             .append = append,
                                             .read = read_rows,
                                             .checkpoint = checkpoint,
                                             .trim = trim};
    static const dt_sharing_methods sharing = {.join = join,
                                               .review = review,
                                               .leave = leave,
                                               .orphans = orphans,
                                               .take_census = take_census,
                                               .own_worlds = own_worlds,
                                               .give = give,
                                               .caveat = caveat,
                                               .sweep = sweep,
                                               .survey_backlogs = survey};
    m->store = (dt_store){.methods = &methods, .sharing = &sharing};
    m->node_id = larger(LENGTH(members, member), 1);
    member_of(m->node_id);
}

void end_session(const machine *m) {
    member_of(m->node_id)->has_session = false;
}

machine *owner_of(int world) {
    int64_t id = worlds[world].owner;
    machine *m = &machines[member_of(id)->machine];
    return lives(id) && m->host && m->node_id == id ? m : NULL;
}

void free_database(void) {
    for (stored_world *world = worlds; world < worlds + CLUSTER_WORLDS; world++) {
        for (int64_t index = 1; index <= head_of(world); index++) {
            free((char *)row_of(world, index)->records.data);
        }
        dt_buffer_free(&world->rows);
        *world = (stored_world){0};
    }
    dt_buffer_free(&members);
}
