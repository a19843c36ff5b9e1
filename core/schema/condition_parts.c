// What a condition is made of, without judging it.
#include "core/design.h"

bool dt_condition_search(dt_bytes condition, dt_part_test *test, void *context) {
    for (dt_bag_field part; dt_bag_next(&condition, &part);) {
        if (part.tag == DT_CONDITION_ALL || part.tag == DT_CONDITION_ANY) {
            DT_EACH_ITEM (item, part.bytes) {
                if (dt_condition_search(item, test, context)) {
                    return true;
                }
            }
        } else if (part.tag == DT_CONDITION_NOT ? dt_condition_search(part.bytes, test, context)
                                                : test(context, &part)) {
            return true;
        }
    }
    return false;
}

static bool is_among(void *parts, const dt_bag_field *part) {
    return part->tag < 32 && (*(uint32_t *)parts >> part->tag & 1);
}

DT_APART bool dt_condition_has(dt_bytes condition, uint32_t parts) {
    return dt_condition_search(condition, is_among, &parts);
}

bool dt_effect_can_rest(const dt_effect *effect) {
    const uint32_t about_actor = 1U << DT_CONDITION_TAG | 1U << DT_CONDITION_SIDE |
                                 1U << DT_CONDITION_PHASE | 1U << DT_CONDITION_COUNT |
                                 1U << DT_CONDITION_ACTOR;
    // These change no state, so nothing notes their writes.
    const uint32_t unnoted =
        1U << DT_DO_FIRE | 1U << DT_DO_MOVE | 1U << DT_DO_CARRY | 1U << DT_DO_DROP;
    return !(unnoted >> effect->action & 1) && !effect->pick &&
           !dt_condition_has(effect->where, about_actor);
}
