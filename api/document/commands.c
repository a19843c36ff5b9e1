// Checks an object's commands and points against each other.
#include "document/checker.h"

enum { WORK_PER_COMPARISON = 20 };

static dt_bytes id_of(dt_bytes bag, uint32_t tag, dt_bytes usual) {
    dt_bytes id = dt_bag_bytes(bag, tag);
    return id.size ? id : usual;
}

// The index of the first item with this id, or the number of items.
static size_t index_of(dt_bytes list, uint32_t tag, dt_bytes usual, dt_bytes id) {
    size_t index = 0;
    DT_EACH_ITEM (item, list) {
        if (dt_bytes_equal(id_of(item, tag, usual), id)) {
            break;
        }
        index++;
    }
    return index;
}

static void check_distinct(dt_checker *checker, dt_bytes list, const char *name, uint32_t tag,
                           dt_bytes usual) {
    size_t index = 0;
    DT_EACH_ITEM (item, list) {
        dt_bytes id = id_of(item, tag, usual);
        if (id.size && index_of(list, tag, usual, id) < index) {
            dt_checker_report(
                checker, DT_MEMBER_OF(DT_ITEM_OF(DT_MEMBER_OF(NULL, name), index), "id"),
                DT_FINDING_DUPLICATE_ID, "two %s have the id \"%.*s\". Give each an id of its own.",
                name, DT_QUOTE(id));
        }
        checker->work += WORK_PER_COMPARISON * index++;
    }
}

void dt_check_distinct_ids(dt_checker *checker, dt_bytes authored) {
    check_distinct(checker, dt_bag_bytes(authored, DT_FIELD_COMMANDS), "commands", DT_FIELD_ID,
                   DT_LITERAL("use"));
    check_distinct(checker, dt_bag_bytes(authored, DT_FIELD_POINTS), "points", DT_POINT_ID,
                   (dt_bytes){0});
}

// The points and commands of its own object that an object, a command or a variant names.
static void check_own_names(dt_checker *checker, const dt_design *design, dt_bytes bag,
                            const dt_path *path) {
    if (path && !dt_kind_has(design->kind, DT_FIELD_STEP) &&
        dt_bag_find(bag, DT_FIELD_STEP, &(dt_bag_field){0})) {
        dt_checker_report(checker, DT_MEMBER_OF(path, "step"), DT_FINDING_UNKNOWN_FIELD,
                          "step is a field of a counter, but the kind is %s. Remove it, or change "
                          "the preset.",
                          dt_name(&dt_kind_names, design->kind));
    }
    dt_bytes point = dt_bag_bytes(bag, DT_FIELD_POINT);
    if (point.size && !dt_design_point(design, point)) {
        dt_checker_report(checker, DT_MEMBER_OF(path, "point"), DT_FINDING_UNKNOWN_TARGET,
                          "there is no point \"%.*s\". Add it to points, or correct the name.",
                          DT_QUOTE(point));
    }
    size_t index = 0;
    DT_EACH_ITEM (effect, dt_bag_bytes(bag, DT_FIELD_EFFECTS)) {
        dt_bytes command = dt_bag_bytes(effect, DT_EFFECT_COMMAND);
        if (command.size && !dt_bag_bytes(effect, DT_EFFECT_TARGET).size &&
            !dt_bag_bytes(effect, DT_EFFECT_TARGET_TAG).size &&
            !dt_design_command(design, command)) {
            dt_checker_report(
                checker, DT_MEMBER_OF(DT_ITEM_OF(DT_MEMBER_OF(path, "effects"), index), "command"),
                DT_FINDING_UNKNOWN_TARGET,
                "there is no command \"%.*s\". Add it, or give the effect a target that has it.",
                DT_QUOTE(command));
        }
        index++;
    }
    index = 0;
    DT_EACH_ITEM (variant, dt_bag_bytes(bag, DT_FIELD_VARIANTS)) {
        check_own_names(checker, design, variant,
                        DT_ITEM_OF(DT_MEMBER_OF(path, "variants"), index));
        index++;
    }
}

static bool is_unconditional(const dt_command *command) {
    return command->params.enabled && !command->skipped && !command->params.requirement.size &&
           !command->params.variants.size;
}

static bool conflict(const dt_command *first, const dt_command *second) {
    const dt_definition *a = &first->params;
    const dt_definition *b = &second->params;
    return !a->touch && !b->touch && a->priority == b->priority &&
           dt_bytes_equal(a->binding, b->binding) && dt_bytes_equal(a->point, b->point) &&
           (a->hold_ms > 0) == (b->hold_ms > 0) && a->taps == b->taps && is_unconditional(first) &&
           is_unconditional(second) && !dt_bytes_equal(a->id, b->id);
}

// Whether some actor could press it with a code and no cooldown.
static bool has_unguarded_code(const dt_design *design, const dt_definition *params) {
    DT_EACH_ITEM (variant, params->variants) {
        dt_definition varied = *params;
        dt_unpack_over(&dt_variant_shape, variant, &varied);
        if (!varied.cooldown_ms && dt_needs_input(design, &varied)) {
            return true;
        }
    }
    return !params->cooldown_ms && dt_needs_input(design, params);
}

// Where a command's field stands: in the command, or else in the object.
#define FIELD_OF(own, path, tag) \
    DT_MEMBER_OF(dt_bag_bytes(own, tag).size ? (path) : NULL, dt_object_shape.fields[(tag)-1].name)

static void check_trade(dt_checker *checker, const dt_design *design, const dt_definition *params,
                        dt_bytes own, const dt_path *path) {
    dt_check_affordable(checker, design, params, FIELD_OF(own, path, DT_FIELD_COST));
    if (params->loot.size && params->operates && design->fields.item.size) {
        dt_checker_report(checker, FIELD_OF(own, path, DT_FIELD_LOOT), DT_FINDING_ITEM_AND_LOOT,
                          "the command \"%.*s\" has loot, so it does not grant item. Make the item "
                          "one of the drops, or remove it.",
                          DT_QUOTE(params->id));
    }
    if (!params->touch && has_unguarded_code(design, params)) {
        dt_checker_report(checker, FIELD_OF(own, path, DT_FIELD_REQUIRES),
                          DT_FINDING_UNGUARDED_CODE,
                          "the command \"%.*s\" needs a code and has no cooldown, so a wrong guess "
                          "costs nothing. Add a cooldownMs.",
                          DT_QUOTE(params->id));
    }
}

// `own` is the command's bag as listed, and `path` where that stands.
static void check_command(dt_checker *checker, const dt_design *design, const dt_command *command,
                          dt_bytes own, const dt_path *path) {
    const dt_definition *params = &command->params;
    dt_bag_field field;
    check_trade(checker, design, params, own, path);
    if (command->skipped) {
        bool is_own = dt_bag_find(own, DT_FIELD_PAYLOAD, &field);
        dt_checker_report(checker, DT_MEMBER_OF(is_own ? path : NULL, "payload"),
                          DT_FINDING_COMMAND_SKIPPED,
                          "the command \"%.*s\" is skipped: %s. Add it.", DT_QUOTE(params->id),
                          dt_payload_lack(params->payload));
    }
    if (design->kind_row->taken_bit && params->operates && params->cooldown_ms &&
        !params->cooldown_per_actor) {
        bool is_own = dt_bag_find(own, DT_FIELD_COOLDOWN_MS, &field);
        dt_checker_report(checker, DT_MEMBER_OF(is_own ? path : NULL, "cooldownMs"),
                          DT_FINDING_PICKUP_COOLDOWN,
                          "a cooldown can keep the pickup from being taken after it is back. Use "
                          "respawnMs to time its return, or set cooldownPerActor.");
    }
    for (const dt_command *other = design->commands; other < command; other++) {
        if (conflict(other, command)) {
            dt_checker_report(checker, DT_MEMBER_OF(path, "binding"), DT_FINDING_BINDING_CONFLICT,
                              "the commands \"%.*s\" and \"%.*s\" are both pressed with \"%.*s\". "
                              "Give one another binding, a priority or a condition.",
                              DT_QUOTE(other->params.id), DT_QUOTE(params->id),
                              DT_QUOTE(params->binding));
            break;
        }
    }
}

static void check_unused(dt_checker *checker, const dt_design *design) {
    const dt_definition *fields = &design->fields;
    bool operates = false;
    bool has_loot = false;
    for (size_t i = 0; i < design->command_count; i++) {
        const dt_definition *params = &design->commands[i].params;
        operates |= params->operates;
        has_loot |= params->loot.size != 0;
    }
    if (design->kind_row->taken_bit && !fields->item.size && !has_loot) {
        dt_checker_report(checker, NULL, DT_FINDING_PICKUP_WITHOUT_ITEM,
                          "there is no item, so taking the pickup grants nothing. Add one.");
    }
    if (!operates && (fields->cost.size || fields->loot.size)) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, fields->cost.size ? "cost" : "loot"),
                          DT_FINDING_NO_EFFECT,
                          "no command operates, and an object's cost and loot reach only those "
                          "that do. Put it on a command.");
    }
    if (fields->auto_close_when.size && !fields->auto_close_ms) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, "autoCloseWhen"), DT_FINDING_NO_EFFECT,
                          "autoCloseWhen does nothing without autoCloseMs. Add that.");
    }
}

// One delayed firing of itself makes a clock. Two make twice as many in every round.
static void check_doubling(dt_checker *checker, const dt_definition *fields) {
    size_t index = 0;
    size_t count = 0;
    DT_EACH_ITEM (bag, fields->effects) {
        dt_effect effect = {0};
        dt_unpack_over(&dt_effect_shape, bag, &effect);
        bool is_own = (!effect.target.size && !effect.target_tag.size) ||
                      dt_bytes_equal(effect.target, checker->id) ||
                      dt_items_contain(fields->tags, effect.target_tag);
        if (effect.on == DT_ON_FIRED && effect.action == DT_DO_FIRE && effect.after_ms && is_own &&
            !effect.when.size && !effect.where.size && !effect.pick && ++count == 2) {
            dt_checker_report(checker, DT_ITEM_OF(DT_MEMBER_OF(NULL, "effects"), index),
                              DT_FINDING_EFFECT_CYCLE,
                              "each firing leads to two more, until --max-timers is reached. Let "
                              "only one effect fire the object again.");
        }
        index++;
    }
}

void dt_check_commands(dt_checker *checker, const dt_design *design) {
    check_unused(checker, design);
    check_doubling(checker, &design->fields);
    check_own_names(checker, design, design->resolved, NULL);
    if (!design->fields.commands.size && design->command_count) {
        check_command(checker, design, design->commands, (dt_bytes){0}, NULL);
    }
    size_t index = 0;
    DT_EACH_ITEM (own, design->fields.commands) {
        const dt_path *path = DT_ITEM_OF(DT_MEMBER_OF(NULL, "commands"), index);
        const dt_command *command =
            dt_design_command(design, id_of(own, DT_FIELD_ID, DT_LITERAL("use")));
        check_own_names(checker, design, own, path);
        if (command) {
            check_command(checker, design, command, own, path);
        }
        checker->work += WORK_PER_COMPARISON * index++;
    }
}
