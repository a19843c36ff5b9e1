#include "query/tags.h"

#include "core/amounts.h"

int64_t dt_count_of(dt_holdings holdings, dt_bytes tag) {
    int64_t count = dt_amount_of(holdings.counts, tag);
    return count ? count : dt_items_contain(holdings.tags, tag);
}

// The reader has made a cost's tags distinct.
DT_FLAT DT_APART bool dt_covers(const dt_actor *payer, dt_bytes cost) {
    dt_holdings holdings = dt_holdings_of(payer);
    for (dt_amount price; dt_amounts_next(&cost, &price);) {
        if (dt_count_of(holdings, price.name) < price.count) {
            return false;
        }
    }
    return true;
}

size_t dt_tag_json_size(dt_bytes tag) {
    size_t size = tag.size + 3;
    for (size_t i = 0; i < tag.size; i++) {
        size += tag.data[i] == '"' || tag.data[i] == '\\';
    }
    return size;
}

size_t dt_holdings_json_size(dt_holdings holdings) {
    size_t size = 0;
    DT_EACH_ITEM (tag, holdings.tags) {
        size += dt_tag_json_size(tag);
    }
    for (dt_amount amount; dt_amounts_next(&holdings.counts, &amount);) {
        size += dt_tag_json_size(amount.name) + DT_COUNT_JSON_BYTES;
    }
    return size;
}

bool dt_tags_fit(const dt_world *world, dt_bytes actor, size_t json_size, dt_problem *problem) {
    return (int64_t)json_size <= world->limits->entry_bytes ||
           dt_fail(problem, DT_ERROR_TOO_LARGE, NULL,
                   "The tags of actor '%.*s' would take more than %lld bytes (--max-entry-bytes).",
                   DT_PRINT(actor), (long long)world->limits->entry_bytes);
}
