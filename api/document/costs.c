// Finds prices that nobody can pay.
#include "document/checker.h"

#include "codec/spelling.h"
#include "core/amounts.h"

enum { GIVEN_TAGS_BYTES_MAX = 4096, WORK_PER_BYTE = 4, WORK_PER_NAME = 1000 };

static dt_symbol *actor_tag(dt_checker *checker, dt_bytes tag) {
    dt_symbol *known = dt_symbols_find(&checker->symbols, DT_NAMESPACE_ACTOR_TAG, tag);
    return known ? known : dt_symbols_add(&checker->symbols, DT_NAMESPACE_ACTOR_TAG, tag);
}

void dt_note_given(dt_checker *checker, dt_bytes tag, int64_t count) {
    dt_symbol *known = count > 0 ? actor_tag(checker, tag) : NULL;
    if (known && !known->count && checker->given_tags.size < GIVEN_TAGS_BYTES_MAX) {
        dt_items_add(&checker->given_tags, tag);
    }
    if (known && known->count < count) {
        known->count = (uint32_t)count;
    }
}

// The most of the tag that the condition surely lets an actor have.
static int64_t most_allowed(dt_bytes bag, dt_bytes tag) {
    dt_condition condition = {0};
    dt_unpack_over(&dt_condition_shape, bag, &condition);
    dt_quota quota = {.at_most = INT32_MAX};
    dt_unpack_over(&dt_quota_shape, condition.count, &quota);
    int64_t most = dt_bytes_equal(quota.tag, tag) ? quota.at_most : INT32_MAX;
    dt_bag_field part;
    if (dt_bag_next(&condition.negated, &part) && !condition.negated.size &&
        part.tag == DT_CONDITION_TAG && dt_bytes_equal(part.bytes, tag)) {
        return 0;
    }
    DT_EACH_ITEM (item, condition.all) {
        int64_t allowed = most_allowed(item, tag);
        most = allowed < most ? allowed : most;
    }
    return most;
}

void dt_check_affordable(dt_checker *checker, const dt_design *design, const dt_definition *params,
                         const dt_path *path) {
    dt_bytes cost = params->cost;
    for (dt_amount price; dt_amounts_next(&cost, &price);) {
        if (most_allowed(params->requirement, price.name) < price.count ||
            most_allowed(design->fields.requirement, price.name) < price.count) {
            dt_checker_report(checker, path, DT_FINDING_UNPAYABLE_COST,
                              "the command \"%.*s\" costs %lld of \"%.*s\", and requires keeps out "
                              "all who have that many. Change one of the two.",
                              DT_QUOTE(params->id), (long long)price.count, DT_QUOTE(price.name));
        }
    }
}

static void report_ungiven(dt_checker *checker, dt_bytes tag, const dt_path *path) {
    dt_nearest nearest = {tag};
    bool is_shown = dt_findings_have_room(checker->reading->findings, DT_FINDING_OUTSIDE_CURRENCY);
    DT_EACH_ITEM (given, is_shown ? dt_buffer_bytes(&checker->given_tags) : (dt_bytes){0}) {
        dt_nearest_offer(&nearest, given);
        checker->work += WORK_PER_NAME;
    }
    if (nearest.name.size && dt_nearest_is_close(&nearest)) {
        dt_checker_report(checker, path, DT_FINDING_UNPAYABLE_COST,
                          "the cost is in \"%.*s\", which nothing here gives. Did you mean "
                          "\"%.*s\"?",
                          DT_QUOTE(tag), DT_QUOTE(nearest.name));
    } else {
        dt_checker_report(checker, path, DT_FINDING_OUTSIDE_CURRENCY,
                          "the cost is in \"%.*s\", which nothing here gives. Nobody can pay it "
                          "unless your server gives that tag.",
                          DT_QUOTE(tag));
    }
}

// Each tag is reported once.
static void check_price(dt_checker *checker, dt_amount price, const dt_path *path) {
    dt_symbol *known = actor_tag(checker, price.name);
    if (!known || known->is_reported || known->count >= price.count) {
        return;
    }
    known->is_reported = true;
    if (!known->count) {
        report_ungiven(checker, price.name, path);
        return;
    }
    dt_checker_report(checker, path, DT_FINDING_UNPAYABLE_COST,
                      "the cost is %lld of \"%.*s\", but an add_tag with no amount never gives "
                      "more than one. Give it an amount.",
                      (long long)price.count, DT_QUOTE(price.name));
}

// A preset, an object, a command or a variant.
static void check_costs(dt_checker *checker, dt_bytes bag, const dt_path *path) {
    for (dt_bag_field value; dt_bag_next(&bag, &value);) {
        const dt_path *member = DT_MEMBER_OF(path, dt_object_shape.fields[value.tag - 1].name);
        if (value.tag == DT_FIELD_COST) {
            for (dt_amount price; dt_amounts_next(&value.bytes, &price);) {
                check_price(checker, price, member);
            }
        } else if (value.tag == DT_FIELD_VARIANTS || value.tag == DT_FIELD_COMMANDS) {
            size_t index = 0;
            DT_EACH_ITEM (item, value.bytes) {
                check_costs(checker, item, DT_ITEM_OF(member, index));
                index++;
            }
        }
    }
}

// A document that is merged into a world is not all that may give a tag there.
dt_progress dt_check_next_costs(dt_checker *checker) {
    if (!checker->has_cost || !checker->to_price.count || (checker->world && !checker->prune)) {
        return DT_DONE;
    }
    const dt_symbol *symbol = DT_CONTAINER(dt_list_pop(&checker->to_price), dt_symbol, link);
    dt_bytes bag = dt_checker_bag(checker, symbol);
    dt_checker_select(checker, symbol);
    checker->work += WORK_PER_BYTE * bag.size;
    check_costs(checker, bag, NULL);
    return DT_MORE;
}
