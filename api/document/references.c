// Checks that the objects, tags and commands that a part names exist.
#include "document/checker.h"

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
void dt_check_object_named(dt_checker *checker, dt_bytes id, const dt_place *place) {
    checker->work += WORK_PER_LOOKUP;
    if (id.size && !dt_roster_find(&checker->roster, DT_SPACE_OBJECT, id) &&
        !dt_roster_find(&checker->roster, DT_SPACE_DESTROYED, id) &&
        !dt_surviving_object(checker, id) &&
        !(checker->world && dt_world_is_destroyed(checker->world, id))) {
        dt_checker_report(checker, place, DT_FINDING_UNKNOWN_TARGET,
                          "%s names \"%.*s\", but there is no such object. Correct the id, unless "
                          "it is spawned later.",
                          place->name, DT_QUOTE(id));
    }
}

// True also if the object is unknown, which has its own finding.
static bool has_command(dt_checker *checker, dt_bytes id, dt_bytes command) {
    const dt_listing *listing = dt_roster_find(&checker->roster, DT_SPACE_OBJECT, id);
    if (!listing) {
        const dt_object *object = dt_surviving_object(checker, id);
        return !object || dt_design_command(dt_object_design(object), command);
    }
    dt_bytes commands =
        dt_inherited(checker->presets, dt_checker_bag(checker, listing), DT_FIELD_COMMANDS);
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

static void check_condition(dt_checker *checker, dt_bytes bag, const dt_place *place) {
    for (dt_bag_field field; dt_bag_next(&bag, &field);) {
        const dt_place *member = DT_MEMBER_OF(place, dt_condition_shape.fields[field.tag - 1].name);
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

static void check_effect(dt_checker *checker, dt_bytes bag, const dt_place *place) {
    dt_effect effect;
    dt_unpack(&dt_effect_shape, bag, 1, &effect);
    check_condition(checker, effect.when, DT_MEMBER_OF(place, "when"));
    dt_check_object_named(checker, effect.target, DT_MEMBER_OF(place, "target"));
    if (effect.target_tag.size && !dt_roster_may_have_tag(&checker->roster, effect.target_tag) &&
        !(checker->world && !checker->prune &&
          dt_world_has_tag(checker->world, effect.target_tag))) {
        dt_checker_report(checker, DT_MEMBER_OF(place, "targetTag"), DT_FINDING_UNKNOWN_TARGET,
                          "targetTag names \"%.*s\", but no object has that tag. Correct it, or "
                          "add it to the objects' tags.",
                          DT_QUOTE(effect.target_tag));
    }
    if (effect.target.size && effect.command.size &&
        !has_command(checker, effect.target, effect.command)) {
        dt_checker_report(checker, DT_MEMBER_OF(place, "command"), DT_FINDING_UNKNOWN_TARGET,
                          "the target \"%.*s\" has no command \"%.*s\". Correct the name.",
                          DT_QUOTE(effect.target), DT_QUOTE(effect.command));
    }
}

// A preset, an object, a command or a variant.
static void check_definition(dt_checker *checker, dt_bytes bag, const dt_place *place) {
    for (dt_bag_field value; dt_bag_next(&bag, &value);) {
        const dt_field *field = &dt_object_shape.fields[value.tag - 1];
        const dt_place *member = DT_MEMBER_OF(place, field->name);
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
static void join_tags(dt_checker *checker, dt_listing *listing, dt_bytes bag) {
    enum { MEMBERS_MAX = 1 << 21 };
    bool passes_on = false;
    DT_EACH_ITEM (item, dt_inherited(checker->presets, bag, DT_FIELD_EFFECTS)) {
        dt_effect effect;
        dt_unpack(&dt_effect_shape, item, 1, &effect);
        passes_on |= dt_passes_change_on(&effect);
        checker->work += WORK_PER_LOOKUP;
    }
    if (!passes_on || checker->member_count > MEMBERS_MAX) {
        return;
    }
    DT_EACH_ITEM (name, dt_inherited(checker->presets, bag, DT_FIELD_TAGS)) {
        dt_listing *tag = dt_roster_find(&checker->roster, DT_SPACE_TAG, name);
        if (tag) {
            dt_roster_join(&checker->roster, tag, listing);
            checker->member_count++;
        }
        checker->work += WORK_PER_LOOKUP;
    }
}

dt_progress dt_check_next_references(dt_checker *checker) {
    dt_listing *listing = checker->next_to_check;
    if (!listing) {
        return DT_DONE;
    }
    checker->next_to_check = listing->next_pending;
    dt_checker_turn_to(checker, listing);
    dt_bytes bag = dt_checker_bag(checker, listing);
    checker->work += WORK_PER_LOOKUP + WORK_PER_BYTE * bag.size;
    if (listing->part.shape == &dt_blocker_shape) {
        dt_check_object_named(checker, dt_bag_bytes(bag, DT_BLOCKER_OBJECT),
                              DT_MEMBER_OF(NULL, "object"));
    } else {
        check_definition(checker, bag, NULL);
    }
    if (listing->space == DT_SPACE_OBJECT) {
        join_tags(checker, listing, bag);
    }
    return DT_MORE;
}
