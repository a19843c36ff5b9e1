// Checks that the objects, tags and commands that a part names exist.
#include "document/blockers.h"

enum { WORK_PER_LOOKUP = 200, WORK_PER_BYTE = 4 };

dt_bytes dt_inherited(const dt_presets *presets, dt_bytes authored, uint32_t tag) {
    dt_bytes parent = dt_bag_bytes(authored, DT_FIELD_PRESET);
    for (int depth = 0; authored.size && depth <= DT_PRESET_CHAIN_MAX; depth++) {
        dt_bag_field field;
        if (dt_bag_find(authored, tag, &field)) {
            return field.bytes;
        }
        authored = dt_presets_find(presets, parent);
        parent = dt_bag_bytes(authored, DT_FIELD_EXTENDS);
    }
    return (dt_bytes){0};
}

const dt_object *dt_surviving_object(const dt_checker *checker, dt_bytes id) {
    const dt_object *object = checker->world ? dt_world_object(checker->world, id) : NULL;
    bool is_pruned = object && checker->prune && dt_object_origin(object) == DT_ORIGIN_DOCUMENT;
    return is_pruned ? NULL : object;
}

// Naming an object that has been destroyed is no mistake.
void dt_check_object_named(dt_checker *checker, dt_bytes id, const dt_path *path) {
    checker->work += WORK_PER_LOOKUP;
    if (id.size && !dt_symbols_find(&checker->symbols, DT_NAMESPACE_OBJECT, id) &&
        !dt_symbols_find(&checker->symbols, DT_NAMESPACE_DESTROYED, id) &&
        !dt_surviving_object(checker, id) &&
        !(checker->world && dt_world_is_destroyed(checker->world, id))) {
        dt_checker_report(checker, path, DT_FINDING_UNKNOWN_TARGET,
                          "%s names \"%.*s\", but there is no such object. Correct the id, unless "
                          "it is spawned later.",
                          path->name, DT_QUOTE(id));
    }
}

// True also if the object is unknown, which has its own finding.
static bool has_command(dt_checker *checker, dt_bytes id, dt_bytes command) {
    const dt_symbol *symbol = dt_symbols_find(&checker->symbols, DT_NAMESPACE_OBJECT, id);
    if (!symbol) {
        const dt_object *object = dt_surviving_object(checker, id);
        return !object || dt_design_command(dt_object_design(object), command);
    }
    dt_bytes commands =
        dt_inherited(checker->presets, dt_checker_bag(checker, symbol), DT_FIELD_COMMANDS);
    bool is_usual = dt_bytes_equal(command, DT_LITERAL("use"));
    DT_EACH_ITEM (bag, commands) {
        dt_bytes own = dt_bag_bytes(bag, DT_FIELD_ID);
        checker->work += WORK_PER_BYTE * own.size;
        if (own.size ? dt_bytes_equal(own, command) : is_usual) {
            return true;
        }
    }
    return is_usual && !commands.size;
}

static void check_condition(dt_checker *checker, dt_bytes bag, const dt_path *path) {
    for (dt_bag_field field; dt_bag_next(&bag, &field);) {
        const dt_path *member = DT_MEMBER_OF(path, dt_condition_shape.fields[field.tag - 1].name);
        if (field.tag == DT_CONDITION_OBJECT) {
            dt_check_object_named(checker, field.bytes, member);
        } else if (field.tag == DT_CONDITION_NOT) {
            check_condition(checker, field.bytes, member);
        } else if (field.tag == DT_CONDITION_ALL || field.tag == DT_CONDITION_ANY) {
            size_t index = 0;
            DT_EACH_ITEM (item, field.bytes) {
                check_condition(checker, item, DT_ITEM_OF(member, index));
                index++;
            }
        }
    }
}

static void check_effect(dt_checker *checker, dt_bytes bag, const dt_path *path) {
    dt_effect effect;
    dt_unpack(&dt_effect_shape, bag, 1, &effect);
    check_condition(checker, effect.when, DT_MEMBER_OF(path, "when"));
    check_condition(checker, effect.where, DT_MEMBER_OF(path, "where"));
    if (effect.action == DT_DO_ADD_TAG) {
        dt_note_given(checker, effect.tag, effect.amount ? INT32_MAX : 1);
    }
    dt_check_object_named(checker, effect.target, DT_MEMBER_OF(path, "target"));
    dt_check_moved_target(checker, &effect, DT_MEMBER_OF(path, "target"));
    if (effect.target_tag.size && !dt_symbols_may_have_tag(&checker->symbols, effect.target_tag) &&
        !(checker->world && !checker->prune &&
          dt_world_has_tag(checker->world, effect.target_tag))) {
        dt_checker_report(checker, DT_MEMBER_OF(path, "targetTag"), DT_FINDING_UNKNOWN_TARGET,
                          "targetTag names \"%.*s\", but no object has that tag. Correct it, or "
                          "add it to the objects' tags.",
                          DT_QUOTE(effect.target_tag));
    }
    if (effect.target.size && effect.command.size &&
        !has_command(checker, effect.target, effect.command)) {
        dt_checker_report(checker, DT_MEMBER_OF(path, "command"), DT_FINDING_UNKNOWN_TARGET,
                          "the target \"%.*s\" has no command \"%.*s\". Correct the name.",
                          DT_QUOTE(effect.target), DT_QUOTE(effect.command));
    }
}

// A preset, an object, a command or a variant.
static void check_definition(dt_checker *checker, dt_bytes bag, const dt_path *path) {
    for (dt_bag_field value; dt_bag_next(&bag, &value);) {
        const dt_field *field = &dt_object_shape.fields[value.tag - 1];
        const dt_path *member = DT_MEMBER_OF(path, field->name);
        checker->has_cost |= value.tag == DT_FIELD_COST;
        if (field->shape == &dt_condition_shape) {
            check_condition(checker, value.bytes, member);
        } else if (value.tag == DT_FIELD_EFFECTS || value.tag == DT_FIELD_VARIANTS ||
                   value.tag == DT_FIELD_COMMANDS) {
            size_t index = 0;
            DT_EACH_ITEM (item, value.bytes) {
                (value.tag == DT_FIELD_EFFECTS ? check_effect : check_definition)(
                    checker, item, DT_ITEM_OF(member, index));
                index++;
            }
        }
    }
}

// Lets the search for cycles go from a tag to those of its objects that could carry one on.
static void join_tags(dt_checker *checker, dt_symbol *symbol, dt_bytes bag) {
    enum { MEMBERS_MAX = 1 << 21 };
    bool passes_on = false;
    DT_EACH_ITEM (item, dt_inherited(checker->presets, bag, DT_FIELD_EFFECTS)) {
        passes_on |= dt_is_reaction(dt_bag_integer(item, DT_EFFECT_ON));
        checker->work += WORK_PER_LOOKUP;
    }
    if (!passes_on || checker->member_count > MEMBERS_MAX) {
        return;
    }
    DT_EACH_ITEM (name, dt_inherited(checker->presets, bag, DT_FIELD_TAGS)) {
        dt_symbol *tag = dt_symbols_find(&checker->symbols, DT_NAMESPACE_TAG, name);
        if (tag) {
            dt_symbols_join(&checker->symbols, tag, symbol);
            checker->member_count++;
        }
        checker->work += WORK_PER_LOOKUP;
    }
}

dt_progress dt_check_next_references(dt_checker *checker) {
    if (!checker->to_check.count) {
        return DT_DONE;
    }
    dt_symbol *symbol = DT_CONTAINER(dt_list_pop(&checker->to_check), dt_symbol, link);
    dt_checker_select(checker, symbol);
    dt_bytes bag = dt_checker_bag(checker, symbol);
    checker->work += WORK_PER_LOOKUP + WORK_PER_BYTE * bag.size;
    if (symbol->part.shape == &dt_blocker_shape) {
        dt_check_blocker_references(checker, bag);
    } else {
        check_definition(checker, bag, NULL);
    }
    if (symbol->space == DT_NAMESPACE_OBJECT) {
        dt_check_chain(checker, symbol);
        join_tags(checker, symbol, bag);
        dt_list_append(&checker->to_search, &symbol->link);
    } else if (symbol->space == DT_NAMESPACE_PRESET) {
        dt_list_append(&checker->to_price, &symbol->link);
    }
    return DT_MORE;
}
