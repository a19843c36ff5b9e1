// What one field cannot tell: whether the fields of an effect, a condition, a drop, a cost or an
// area agree.
#include "codec/read.h"

#include "core/amounts.h"
#include "core/kinds.h"
#include "core/loot.h"

// A roll travels in one message, with the rest of its commit.
enum {
    ROLL_JSON_BYTES_MAX = 4096,
    ITEM_JSON_BYTES = sizeof "{\"item\":\"\",\"count\":2147483647}"
};

static dt_bytes read_since(const dt_reading *reading, size_t start) {
    const dt_buffer *out = reading->out;
    return out->failed ? (dt_bytes){0} : (dt_bytes){out->data + start, out->size - start};
}

static void report_member(dt_reading *reading, const dt_value *object, const char *name,
                          dt_finding_code code, const char *message) {
    dt_value member = dt_value_member(object, name);
    dt_report(reading, member.node ? &member : object, code, "%s", message);
}

static void check_amount(dt_reading *reading, const dt_value *object, const dt_effect *effect) {
    if (!dt_effect_is(effect, DT_IS_ABOUT_ACTOR)) {
        if (DT_GIVEN(effect, DT_EFFECT_AMOUNT) && effect->action != DT_DO_ADD) {
            report_member(reading, object, "amount", DT_FINDING_NO_EFFECT,
                          "Only add, add_tag and remove_tag have an amount. Remove it.");
        }
    } else if (effect->amount < 0) {
        report_member(reading, object, "amount", DT_FINDING_OUT_OF_BOUNDS,
                      "amount cannot be negative for a tag. Use add_tag to give, and remove_tag "
                      "to take.");
    } else if (effect->where.size || effect->pick) {
        report_member(reading, object, effect->pick ? "pick" : "where", DT_FINDING_NO_EFFECT,
                      "A tag effect has no targets for where or pick to narrow. Use when.");
    }
}

static void check_movement(dt_reading *reading, const dt_value *object, const dt_effect *effect) {
    const char *destination = DT_GIVEN(effect, DT_EFFECT_POSITION)   ? "position"
                              : DT_GIVEN(effect, DT_EFFECT_ROTATION) ? "rotation"
                                                                     : NULL;
    if (effect->action != DT_DO_MOVE && (destination || effect->duration_ms)) {
        report_member(reading, object, destination ? destination : "durationMs",
                      DT_FINDING_NO_EFFECT,
                      "Only move has a position, a rotation and a durationMs. Remove it.");
    } else if (effect->duration_ms && !destination) {
        report_member(reading, object, "durationMs", DT_FINDING_NO_EFFECT,
                      "A move with no position or rotation only stops its target. Add one.");
    } else if (effect->action == DT_DO_CARRY && effect->on == DT_ON_SPAWNED) {
        report_member(reading, object, "on", DT_FINDING_NO_EFFECT,
                      "A spawn has no actor to carry anything. Move the object with a carrier.");
    }
}

static void check_effect(dt_reading *reading, const dt_value *object, dt_given answered,
                         dt_bytes bag) {
    dt_effect effect = {0};
    dt_unpack_over(&dt_effect_shape, bag, &effect);
    uint32_t operand = dt_action_rows[effect.action].operand;
    if (DT_GIVEN(&effect, DT_EFFECT_DO) && operand && !DT_HAS_TAG(answered, operand)) {
        dt_report(
            reading, object, DT_FINDING_MISSING_FIELD, "An effect that does %s needs %s. Add it.",
            dt_name(&dt_action_names, effect.action), dt_effect_shape.fields[operand - 1].name);
    }
    if (DT_GIVEN(&effect, DT_EFFECT_DO)) {
        check_amount(reading, object, &effect);
        check_movement(reading, object, &effect);
    }
    if (dt_is_reaction(effect.on) && reading->in_command) {
        dt_value on = dt_value_member(object, "on");
        dt_report(reading, &on, DT_FINDING_WRONG_TYPE,
                  "A command's effect cannot fire on %s. Move it to the object's effects, or "
                  "use committed.",
                  dt_name(&dt_trigger_names, effect.on));
    }
}

static void check_room(dt_reading *reading, const dt_value *object, int64_t least, int64_t most) {
    if (least > most) {
        report_member(reading, object, "atMost", DT_FINDING_NO_EFFECT,
                      "atMost is under atLeast, so this never holds. Swap or correct them.");
    }
}

static void check_condition(dt_reading *reading, const dt_value *object, dt_bytes bag) {
    dt_condition condition = {.at_least = INT32_MIN, .at_most = INT32_MAX};
    dt_unpack_over(&dt_condition_shape, bag, &condition);
    check_room(reading, object, condition.at_least, condition.at_most);
    if (condition.input.size && !reading->in_requires) {
        report_member(reading, object, "input", DT_FINDING_UNKNOWN_FIELD,
                      "input may stand only in requires, where a wrong code costs a cooldown. "
                      "Move it there.");
    }
}

static void check_quota(dt_reading *reading, const dt_value *object, dt_given answered,
                        dt_bytes bag) {
    dt_quota quota = {.at_most = INT32_MAX};
    dt_unpack_over(&dt_quota_shape, bag, &quota);
    check_room(reading, object, quota.at_least, quota.at_most);
    if (!DT_HAS_TAG(answered, DT_QUOTA_AT_LEAST) && !DT_HAS_TAG(answered, DT_QUOTA_AT_MOST)) {
        dt_report(reading, object, DT_FINDING_MISSING_FIELD,
                  "count needs atLeast or atMost, or it would hold for everyone. Add one.");
    }
}

static bool has_weight(dt_bytes drops) {
    DT_EACH_ITEM (drop, drops) {
        dt_bag_field weight;
        if (!dt_bag_find(drop, DT_DROP_WEIGHT, &weight) || weight.number > 0) {
            return true;
        }
    }
    return false;
}

static void check_drop(dt_reading *reading, const dt_value *object, dt_bytes bag) {
    dt_drop drop = {.count = 1, .up_to = INT32_MAX};
    dt_unpack_over(&dt_drop_shape, bag, &drop);
    if (drop.up_to < drop.count) {
        report_member(
            reading, object, "upTo", DT_FINDING_OUT_OF_BOUNDS,
            "upTo is under count, which is 1 if it is left out. Raise it, or lower count.");
    }
    if (!drop.one_of.size) {
        return;
    }
    if (drop.item.size || drop.count != 1 || DT_GIVEN(&drop, DT_DROP_UP_TO)) {
        report_member(reading, object, "oneOf", DT_FINDING_WRONG_TYPE,
                      "A drop with oneOf has no item, count or upTo of its own. Put them on the "
                      "drops in it, or list it twice to draw twice.");
    } else if (!has_weight(drop.one_of)) {
        report_member(reading, object, "oneOf", DT_FINDING_ZERO_WEIGHTS,
                      "The weights in oneOf sum to 0, so it grants nothing. Give one a weight.");
    }
}

static void check_area(dt_reading *reading, const dt_value *object, dt_given answered,
                       dt_bytes bag) {
    dt_area_fields area = {0};
    dt_unpack_over(&dt_area_shape, bag, &area);
    bool has_size = DT_HAS_TAG(answered, DT_AREA_SIZE);
    dt_vector size = area.size;
    if (has_size == DT_HAS_TAG(answered, DT_AREA_RADIUS)) {
        report_member(reading, object, "radius",
                      has_size ? DT_FINDING_WRONG_TYPE : DT_FINDING_MISSING_FIELD,
                      "An area is a box or a ball. Give it either a size or a radius.");
    } else if (DT_GIVEN(&area, DT_AREA_RADIUS) && area.radius == 0) {
        report_member(reading, object, "radius", DT_FINDING_OUT_OF_BOUNDS,
                      "An area's radius must be more than 0.");
    } else if (DT_GIVEN(&area, DT_AREA_SIZE) &&
               (size.x < 0 || size.y < 0 || size.z < 0 || size.x + size.y + size.z == 0)) {
        report_member(reading, object, "size", DT_FINDING_OUT_OF_BOUNDS,
                      "An area's size is the lengths of its edges. None can be negative, and not "
                      "all can be 0.");
    }
}

void dt_check_agreement(dt_reading *reading, const dt_shape *shape, const dt_value *object,
                        dt_given answered, size_t start) {
    dt_bytes bag = read_since(reading, start);
    if (shape == &dt_effect_shape) {
        check_effect(reading, object, answered, bag);
    } else if (shape == &dt_condition_shape) {
        check_condition(reading, object, bag);
    } else if (shape == &dt_quota_shape) {
        check_quota(reading, object, answered, bag);
    } else if (shape == &dt_area_shape) {
        check_area(reading, object, answered, bag);
    } else if (shape == &dt_drop_shape) {
        check_drop(reading, object, bag);
    }
}

void dt_settle_cost(dt_reading *reading, const dt_value *list, size_t start) {
    dt_buffer sums = {0};
    dt_bytes rest = read_since(reading, start);
    for (dt_amount price; dt_amounts_next(&rest, &price);) {
        price.count += dt_amount_of(dt_buffer_bytes(&sums), price.name);
        if (price.count > INT32_MAX) {
            dt_report(reading, list, DT_FINDING_OUT_OF_BOUNDS,
                      "cost adds up to more of \"%.*s\" than the %d that an actor can hold. Lower "
                      "it.",
                      DT_QUOTE(price.name), INT32_MAX);
            break;
        }
        dt_amounts_set(&sums, price);
    }
    if (!(reading->out->failed |= sums.failed)) {
        reading->out->size = start;
        dt_buffer_add_bytes(reading->out, dt_buffer_bytes(&sums));
    }
    dt_buffer_free(&sums);
}

// The most that one roll of a drop can come to.
typedef struct extent {
    int64_t count; // Of the item in question.
    size_t json_bytes;
    int depth;
} extent;

static size_t json_size_of(dt_bytes item) {
    size_t size = item.size + ITEM_JSON_BYTES;
    for (size_t i = 0; i < item.size; i++) {
        size += item.data[i] == '"' || item.data[i] == '\\';
    }
    return item.size ? size : 0;
}

// The first node grants all of its children, and any other one of them.
static extent measure(const dt_loot_node *nodes, const dt_loot_node *node, dt_bytes item) {
    extent all = {dt_bytes_equal(node->item, item) ? node->most : 0,
                  item.size ? 0 : json_size_of(node->item)};
    for (uint32_t i = 0; i < node->child_count; i++) {
        extent one = measure(nodes, &nodes[node->first_child + i], item);
        if (node == nodes) {
            all = (extent){all.count + one.count, all.json_bytes + one.json_bytes, all.depth};
        }
        one.depth += node != nodes;
        all.count = one.count > all.count ? one.count : all.count;
        all.json_bytes = one.json_bytes > all.json_bytes ? one.json_bytes : all.json_bytes;
        all.depth = one.depth > all.depth ? one.depth : all.depth;
    }
    return all;
}

// A sum that overflows has a part of at least this size.
static void check_sums(dt_reading *reading, const dt_value *list, const dt_loot_node *nodes,
                       size_t count) {
    for (const dt_loot_node *node = nodes + 1; node < nodes + count; node++) {
        if (node->item.size && node->most > INT32_MAX / DT_LOOT_LIST_MAX &&
            measure(nodes, nodes, node->item).count > INT32_MAX) {
            dt_report(reading, list, DT_FINDING_OUT_OF_BOUNDS,
                      "loot could add up to more than %d of \"%.*s\". Lower its counts.", INT32_MAX,
                      DT_QUOTE(node->item));
            return;
        }
    }
}

static void check_table(dt_reading *reading, const dt_value *list, const dt_loot_node *nodes,
                        size_t count) {
    extent whole = measure(nodes, nodes, (dt_bytes){0});
    if (whole.depth > DT_LOOT_DEPTH_MAX) {
        dt_report(reading, list, DT_FINDING_OUT_OF_BOUNDS,
                  "loot nests oneOf %d deep, over its limit of %d. Flatten it.", whole.depth,
                  DT_LOOT_DEPTH_MAX);
    } else if (count - 1 > DT_LOOT_DROPS_MAX) {
        dt_report(reading, list, DT_FINDING_OUT_OF_BOUNDS,
                  "loot has %zu drops in all, over its limit of %d. Remove some.", count - 1,
                  DT_LOOT_DROPS_MAX);
    } else if (whole.json_bytes > ROLL_JSON_BYTES_MAX) {
        dt_report(reading, list, DT_FINDING_OUT_OF_BOUNDS,
                  "One roll of loot could take %zu bytes of JSON, over its limit of %d. Grant "
                  "fewer items, or shorten their ids.",
                  whole.json_bytes, ROLL_JSON_BYTES_MAX);
    } else {
        check_sums(reading, list, nodes, count);
    }
}

void dt_check_loot(dt_reading *reading, const dt_value *list, size_t start) {
    dt_buffer nodes = {0};
    dt_loot_compile(&nodes, read_since(reading, start));
    if (!(reading->out->failed |= nodes.failed)) {
        check_table(reading, list, (const dt_loot_node *)(void *)nodes.data,
                    nodes.size / sizeof(dt_loot_node));
    }
    dt_buffer_free(&nodes);
}
