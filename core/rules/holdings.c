#include "rules/holdings.h"

#include "core/amounts.h"
#include "rules/transaction.h"

enum { LISTED_COUNT_MIN = 2 };

void dt_draft_begin(dt_world *world, dt_holdings from) {
    dt_draft *draft = &world->draft;
    dt_buffer_clear(&draft->tags);
    dt_buffer_clear(&draft->counts);
    dt_buffer_add_bytes(&draft->tags, from.tags);
    dt_buffer_add_bytes(&draft->counts, from.counts);
}

void dt_draft_set(dt_world *world, dt_bytes tag, int64_t count) {
    dt_draft *draft = &world->draft;
    dt_amount listed = {tag, count > INT32_MAX ? INT32_MAX : count * (count >= LISTED_COUNT_MIN)};
    if (!dt_amounts_set(&draft->counts, listed) || count <= 0) {
        dt_items_set(&draft->tags, tag, count > 0);
    }
}

void dt_draft_gather(dt_world *world, dt_bytes tags, dt_bytes except) {
    DT_EACH_ITEM (tag, tags) {
        if (!dt_items_contain(except, tag)) {
            dt_items_set(&world->draft.tags, tag, true);
        }
    }
}

dt_holdings dt_drafted(dt_world *world) {
    const dt_draft *draft = &world->draft;
    return dt_expect(world, !draft->tags.failed && !draft->counts.failed)
               ? (dt_holdings){dt_buffer_bytes(&draft->tags), dt_buffer_bytes(&draft->counts)}
               : (dt_holdings){0};
}

static void announce(dt_world *world, dt_bytes actor, dt_run *run, dt_holdings holdings) {
    if (!world->transaction.is_silent) {
        dt_announce_tags(world, actor, holdings);
    }
    dt_dirty *dirty = run && run->object ? dt_mark_dirty(world, run->object) : NULL;
    if (dirty) {
        dirty->has_retagged_run = run->is_retagged = true;
    }
}

static void store(dt_world *world, dt_bytes actor, dt_run *run, dt_holdings holdings) {
    dt_put(world, DT_RECORD_ACTOR, &(dt_actor_record){actor, holdings});
    announce(world, actor, run, holdings);
}

void dt_write_holdings(dt_world *world, dt_bytes actor, dt_holdings holdings) {
    const dt_actor *known = dt_actor_find(world, actor);
    dt_holdings old = dt_holdings_of(known);
    if (!dt_bytes_equal(old.tags, holdings.tags) || !dt_bytes_equal(old.counts, holdings.counts)) {
        store(world, actor, known ? known->run : NULL, holdings);
    }
}

DT_APART static void pay_by_draft(dt_world *world, const dt_actor *payer, dt_bytes cost) {
    dt_holdings old = dt_holdings_of(payer);
    dt_draft_begin(world, old);
    for (dt_amount price; dt_amounts_next(&cost, &price);) {
        int64_t left = dt_count_of(old, price.name) - price.count;
        DT_INVARIANT(world, left >= 0);
        dt_draft_set(world, price.name, left);
    }
    store(world, payer->named.id, payer->run, dt_drafted(world));
}

// Most payments change only the digits of a count, and those are written where they stand.
DT_FLAT DT_APART void dt_pay(dt_world *world, const dt_actor *payer, dt_bytes cost) {
    if (!payer) {
        DT_INVARIANT(world, payer);
        return;
    }
    dt_block *counts = payer->counts;
    for (dt_bytes rest = cost; cost.size; cost = rest) {
        dt_amount price;
        if (!counts || !dt_amounts_next(&rest, &price) ||
            !dt_amounts_lower(counts->data, counts->size, price, LISTED_COUNT_MIN)) {
            pay_by_draft(world, payer, cost);
            return;
        }
    }
    dt_actor_record record = {payer->named.id, dt_holdings_of(payer)};
    dt_actor_record_write(&world->log, &record);
    announce(world, record.id, payer->run, record.holdings);
}
