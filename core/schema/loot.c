#include "core/loot.h"

#include "core/amounts.h"

static void add_children(dt_buffer *nodes, size_t parent, dt_bytes drops) {
    size_t count = dt_items_count(drops);
    size_t at = nodes->size / sizeof(dt_loot_node);
    if (!count || !dt_buffer_reserve(nodes, count * sizeof(dt_loot_node))) {
        return;
    }
    nodes->size += count * sizeof(dt_loot_node);
    dt_loot_node *owner = (dt_loot_node *)(void *)nodes->data + parent;
    owner->first_child = (uint32_t)at;
    owner->child_count = (uint32_t)count;
    double weight = 0;
    DT_EACH_ITEM (bag, drops) {
        dt_drop drop = {.count = 1, .weight = 1};
        dt_unpack_over(&dt_drop_shape, bag, &drop);
        weight += drop.weight;
        ((dt_loot_node *)(void *)nodes->data)[at] = (dt_loot_node){
            drop.item, drop.count, drop.up_to > drop.count ? drop.up_to : drop.count, weight};
        add_children(nodes, at++, drop.one_of);
    }
}

void dt_loot_compile(dt_buffer *nodes, dt_bytes table) {
    dt_buffer_add(nodes, &(dt_loot_node){0}, sizeof(dt_loot_node));
    if (!nodes->failed) {
        add_children(nodes, 0, table);
    }
}

// NULL if their weights come to nothing.
static const dt_loot_node *choose(const dt_loot_node *drops, size_t count, dt_dice *dice) {
    double mark = (double)(dt_dice_next(dice) >> 11) * 0x1p-53 * drops[count - 1].weight_so_far;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (drops[middle].weight_so_far <= mark) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < count ? &drops[low] : NULL;
}

static dt_amount roll_drop(const dt_loot_node *nodes, const dt_loot_node *drop, dt_dice *dice) {
    while (drop && drop->child_count) {
        drop = choose(nodes + drop->first_child, drop->child_count, dice);
    }
    if (!drop || !drop->item.size) {
        return (dt_amount){0};
    }
    uint64_t choices = (uint64_t)(drop->most - drop->least) + 1;
    return (dt_amount){drop->item,
                       drop->least + (choices > 1 ? (int64_t)(dt_dice_next(dice) % choices) : 0)};
}

void dt_loot_roll(const dt_loot_node *nodes, dt_dice *dice, dt_buffer *items) {
    dt_amount granted[DT_LOOT_LIST_MAX];
    size_t count = 0;
    for (size_t i = 0; i < nodes->child_count && i < DT_LOOT_LIST_MAX; i++) {
        dt_amount rolled = roll_drop(nodes, &nodes[nodes->first_child + i], dice);
        size_t same = 0;
        while (same < count && !dt_bytes_equal(granted[same].name, rolled.name)) {
            same++;
        }
        if (same < count) {
            granted[same].count += rolled.count;
        } else if (rolled.count) {
            granted[count++] = rolled;
        }
    }
    for (size_t i = 0; i < count; i++) {
        dt_amounts_add(items, granted[i]);
    }
}
