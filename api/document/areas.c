// Checks that an object's area, and all that depends on one, can do its work.
#include "document/checker.h"

static void check_zone(dt_checker *checker, const dt_definition *fields) {
    if (!DT_GIVEN(fields, DT_FIELD_AREA)) {
        dt_checker_report(checker, NULL, DT_FINDING_MISSING_FIELD,
                          "a zone needs an area. Add one, with a size or a radius.");
    }
    if (fields->commands.size || fields->touch) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, fields->touch ? "touch" : "commands"),
                          DT_FINDING_UNKNOWN_FIELD,
                          "a zone has no commands. Give it effects on entered, or make it an "
                          "instant with an area and touch.");
    }
}

static void check_touch(dt_checker *checker, const dt_design *design, const dt_command *command) {
    const dt_definition *params = &command->params;
    const char *lack = NULL;
    if (!design->fields.area.size) {
        lack = "the object has no area, so nobody can set it off. Add one";
    } else if (params->taps > 1) {
        lack = "it needs taps, which nobody can give it. Remove them";
    } else if (dt_needs_input(design, params)) {
        lack = "it asks for an input, which a touch does not have. Remove that";
    }
    const dt_path *own = DT_ITEM_OF(DT_MEMBER_OF(NULL, "commands"), command->listed_at);
    if (lack) {
        dt_checker_report(
            checker,
            DT_MEMBER_OF(dt_bag_integer(command->own, DT_FIELD_TOUCH) ? own : NULL, "touch"),
            DT_FINDING_NO_EFFECT, "the command \"%.*s\" has touch, but %s.", DT_QUOTE(params->id),
            lack);
    }
}

// The reason why an object's effect can do nothing, or NULL.
static const char *idleness_of(const dt_design *design, const dt_effect *effect) {
    bool is_zone = design->kind_row->counts_occupants;
    if (!is_zone && !design->fields.area.size &&
        (effect->on == DT_ON_ENTERED || effect->on == DT_ON_LEFT)) {
        return "the object has no area for anyone to enter or leave. Add one.";
    }
    if (is_zone && !dt_is_reaction(effect->on)) {
        return "a zone has no runs, and on is committed unless it is given. Use entered, left or "
               "changed.";
    }
    if (is_zone && DT_GIVEN(effect, DT_EFFECT_DO) && dt_effect_is(effect, DT_WRITES_VALUE) &&
        !effect->target.size && !effect->target_tag.size) {
        return "a zone's value cannot be written. Give the effect a target.";
    }
    return NULL;
}

void dt_check_area(dt_checker *checker, const dt_design *design) {
    const dt_definition *fields = &design->fields;
    if (design->kind_row->counts_occupants) {
        check_zone(checker, fields);
    }
    if (fields->area.size && !DT_GIVEN(fields, DT_FIELD_POSITION)) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, "area"), DT_FINDING_MISSING_FIELD,
                          "an area is centred on its object, which has no position. Add one.");
    }
    for (size_t i = 0; i < design->command_count; i++) {
        if (design->commands[i].params.touch) {
            check_touch(checker, design, &design->commands[i]);
        }
    }
    size_t index = 0;
    DT_EACH_ITEM (bag, fields->effects) {
        dt_effect effect = {0};
        dt_unpack_over(&dt_effect_shape, bag, &effect);
        const char *idleness = idleness_of(design, &effect);
        if (idleness) {
            dt_checker_report(checker, DT_ITEM_OF(DT_MEMBER_OF(NULL, "effects"), index),
                              DT_FINDING_NO_EFFECT, "%s", idleness);
        }
        index++;
    }
}
