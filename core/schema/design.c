// Turns a resolved bag into a design: commands with their defaults, in the order of choice.
#include "core/design.h"

#include "core/looks.h"

#include <stdlib.h>

typedef struct owned_design {
    dt_design design;
    dt_buffer command_bags;
    char resolved[];
} owned_design;

const char *dt_payload_lack(dt_bytes payload) {
    dt_payload fields;
    dt_unpack(&dt_payload_shape, payload, 1, &fields);
    if (fields.kind == DT_PLAY_EVENT && !fields.name.size) {
        return "an event payload needs a name";
    }
    if (fields.kind == DT_PLAY_ABILITY && !fields.name.size) {
        return "an ability payload needs a name";
    }
    if (fields.kind == DT_PLAY_MONTAGE && fields.duration_ms <= 0) {
        return "a montage payload needs a durationMs";
    }
    return NULL;
}

// An object's `requires` and `effects` add to its commands' and so are not their defaults.
static bool is_command_default(uint32_t tag) {
    return tag >= DT_FIELD_PROMPT && tag <= dt_command_shape.field_count &&
           tag != DT_FIELD_REQUIRES && tag != DT_FIELD_EFFECTS &&
           (tag == DT_FIELD_VARIANTS || tag == DT_FIELD_TOUCH ||
            dt_shape_has(&dt_override_shape, &dt_command_shape.fields[tag - 1]));
}

static void pack_defaults(dt_buffer *defaults, dt_bytes resolved, bool operates) {
    dt_buffer_clear(defaults);
    dt_bag_add_bytes(defaults, DT_FIELD_ID, DT_LITERAL("use"));
    for (dt_bag_field field; dt_bag_next(&resolved, &field);) {
        if (is_command_default(field.tag) && (operates || !dt_is_for_operating(field.tag))) {
            dt_buffer_add_bytes(defaults, field.encoded);
        }
    }
}

static void pack_commands(dt_buffer *bags, const dt_design *design) {
    dt_buffer defaults = {0};
    // With no commands there is one, which has nothing of its own.
    DT_EACH_ITEM (own, design->fields.commands.size ? design->fields.commands : DT_LITERAL("\0")) {
        dt_bag_field operates;
        pack_defaults(&defaults, design->resolved,
                      dt_bag_find(own, DT_FIELD_OPERATES, &operates) ? operates.integer != 0
                                                                     : design->fields.operates);
        size_t mark = dt_items_open(bags);
        dt_bag_merge(bags, dt_buffer_bytes(&defaults), own);
        dt_bag_close(bags, mark);
        bags->failed |= defaults.failed;
    }
    dt_buffer_free(&defaults);
}

static bool add_command(dt_design *design, dt_bytes bag, dt_bytes own) {
    dt_command command = {.bag = bag, .own = own, .listed_at = (uint32_t)design->command_count};
    dt_unpack(&dt_command_shape, bag, design->scale, &command.params);
    command.skipped = dt_payload_lack(command.params.payload) != NULL;
    if (command.params.loot.size) {
        dt_loot_compile(&command.loot, command.params.loot);
    }
    design->has_touch |= command.params.touch;
    size_t place = design->command_count++;
    for (; place && design->commands[place - 1].params.priority < command.params.priority;
         place--) {
        design->commands[place] = design->commands[place - 1];
    }
    design->commands[place] = command;
    return !command.loot.failed;
}

static void add_list_less_secrets(dt_buffer *out, const dt_shape *shape, dt_bytes list);

static void add_less_secrets(dt_buffer *out, const dt_shape *shape, dt_bytes bag) {
    for (dt_bag_field value; dt_bag_next(&bag, &value);) {
        const dt_field *field =
            value.tag - 1 < shape->field_count ? &shape->fields[value.tag - 1] : &(dt_field){0};
        if (field->shape && !field->is_secret) {
            size_t mark = dt_bag_open(out, value.tag);
            (field->type == DT_TYPE_OBJECT ? add_less_secrets
                                           : add_list_less_secrets)(out, field->shape, value.bytes);
            dt_bag_close(out, mark);
        } else if (!field->is_secret) {
            dt_buffer_add_bytes(out, value.encoded);
        }
    }
}

static void add_list_less_secrets(dt_buffer *out, const dt_shape *shape, dt_bytes list) {
    DT_EACH_ITEM (bag, list) {
        size_t mark = dt_items_open(out);
        add_less_secrets(out, shape, bag);
        dt_bag_close(out, mark);
    }
}

// Players see it, and could try every code against a hash that had one in it.
static bool find_layout(dt_design *design, dt_bytes bags) {
    dt_buffer shown = {0};
    add_list_less_secrets(&shown, &dt_command_shape, bags);
    design->layout = (uint32_t)dt_hash(dt_buffer_bytes(&shown), 0);
    bool ok = !shown.failed;
    dt_buffer_free(&shown);
    return ok;
}

bool dt_may_be_hidden(const dt_definition *params) {
    DT_EACH_ITEM (variant, params->variants) {
        if (dt_bag_integer(variant, DT_FIELD_HIDDEN)) {
            return true;
        }
    }
    return params->hidden || params->touch;
}

static dt_bytes public_prompt(const dt_design *design) {
    for (size_t i = 0; design->commands && i < design->command_count; i++) {
        if (!dt_may_be_hidden(&design->commands[i].params)) {
            return design->commands[i].params.prompt;
        }
    }
    const char *usual = dt_command_shape.fields[DT_FIELD_PROMPT - 1].fallback_text;
    return design->command_count ? dt_string(usual) : (dt_bytes){0};
}

static bool build(owned_design *owned) {
    dt_design *design = &owned->design;
    if (!design->kind_row->counts_occupants) {
        pack_commands(&owned->command_bags, design);
    }
    dt_bytes bags = dt_buffer_bytes(&owned->command_bags);
    size_t command_count = dt_items_count(bags);
    size_t point_count = dt_items_count(design->fields.points);
    if (owned->command_bags.failed) {
        return false;
    }
    design->commands = command_count ? calloc(command_count, sizeof *design->commands) : NULL;
    design->points = point_count ? malloc(point_count * sizeof *design->points) : NULL;
    if ((command_count && !design->commands) || (point_count && !design->points)) {
        return false;
    }
    dt_bytes listed = design->fields.commands;
    for (dt_bytes rest = bags, bag; command_count && dt_items_next(&rest, &bag);) {
        dt_bytes own = {0};
        dt_items_next(&listed, &own);
        if (!add_command(design, bag, own)) {
            return false;
        }
    }
    DT_EACH_ITEM (bag, design->fields.points) {
        dt_unpack(&dt_point_shape, bag, design->scale, &design->points[design->point_count++]);
    }
    design->prompt = public_prompt(design);
    dt_looks_write(&design->looks, design);
    return !design->looks.failed && find_layout(design, bags);
}

dt_design *dt_design_create(dt_bytes resolved, double scale) {
    owned_design *owned = calloc(1, sizeof *owned + resolved.size);
    if (!owned) {
        return NULL;
    }
    dt_design *design = &owned->design;
    char *space = owned->resolved;
    design->resolved = dt_bytes_place(&space, resolved);
    design->kind = dt_kind_of(resolved);
    design->kind_row = &dt_kind_rows[design->kind];
    design->scale = scale;
    dt_unpack(&dt_object_shape, design->resolved, scale, &design->fields);
    if (!build(owned)) {
        dt_design_destroy(design);
        return NULL;
    }
    return design;
}

void dt_design_destroy(dt_design *design) {
    if (design) {
        owned_design *owned = DT_CONTAINER(design, owned_design, design);
        dt_buffer_free(&owned->command_bags);
        for (size_t i = 0; i < design->command_count; i++) {
            dt_buffer_free(&design->commands[i].loot);
        }
        dt_buffer_free(&design->looks);
        free(design->commands);
        free(design->points);
        free(owned);
    }
}

const dt_command *dt_design_command(const dt_design *design, dt_bytes id) {
    for (size_t i = 0; i < design->command_count; i++) {
        if (dt_bytes_equal(design->commands[i].params.id, id)) {
            return &design->commands[i];
        }
    }
    return NULL;
}

const dt_point *dt_design_point(const dt_design *design, dt_bytes id) {
    for (size_t i = 0; i < design->point_count; i++) {
        if (dt_bytes_equal(design->points[i].id, id)) {
            return &design->points[i];
        }
    }
    return NULL;
}
