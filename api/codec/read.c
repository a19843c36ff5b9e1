// Objects, lists and raw JSON.
#include "codec/read.h"

#include "codec/spelling.h"

// Longer lists of ids keep their repeats, since finding them would take quadratic time.
enum { SET_ITEMS_MAX = 64 };

// An object's members by tag. Only those in `given` are set.
typedef struct members {
    dt_given given;
    struct {
        const cJSON *node;
        const dt_span *span;
    } by_tag[DT_TAG_MAX + 1];
} members;

const dt_field *dt_field_named(const dt_shape *shape, dt_bytes key) {
    const dt_field *end = shape->fields + shape->field_count;
    for (const dt_field *field = shape->fields; key.size && field < end; field++) {
        if (field->name[0] == key.data[0] && dt_shape_has(shape, field) &&
            dt_bytes_equal(dt_string(field->name), key)) {
            return field;
        }
    }
    for (const dt_field *field = shape->fields; field < end; field++) {
        if (dt_shape_has(shape, field) && dt_spelt_like(key, field->name)) {
            return field;
        }
    }
    return NULL;
}

// Lua has one kind of table, so its encoders cannot tell an empty list from an empty object.
static bool is_container(const dt_value *value, int type) {
    int actual = value->node->type;
    return actual == type ||
           ((actual == cJSON_Array || actual == cJSON_Object) && !value->node->child);
}

bool dt_expect_list(dt_reading *reading, const dt_value *value) {
    bool is_list = is_container(value, cJSON_Array);
    if (!is_list) {
        dt_report_type(reading, value, "a list in square brackets");
    }
    return is_list;
}

// True if the member is one of `keys`. `seen` has a bit for each.
static bool passes_over(dt_reading *reading, const dt_value *member, dt_bytes key,
                        const char *const *keys, unsigned *seen) {
    for (unsigned i = 0; keys && keys[i]; i++) {
        if (dt_spelt_like(key, keys[i])) {
            if (*seen & 1U << i) {
                dt_report_twice(reading, member, keys[i]);
            }
            *seen |= 1U << i;
            return true;
        }
    }
    return false;
}

static void gather(dt_reading *reading, const dt_shape *shape, const dt_value *object,
                   dt_read_options options, members *found) {
    found->given = (dt_given){{0}};
    unsigned seen = 0;
    for (dt_value member = dt_value_first(object); member.node; dt_value_advance(&member)) {
        dt_bytes key = dt_string(member.key);
        if (passes_over(reading, &member, key, options.keys, &seen)) {
            continue;
        }
        const dt_field *field = dt_field_named(shape, key);
        if (!field) {
            if (!options.any_key) {
                dt_report_unknown(reading, shape, &member, options.keys);
            }
        } else if (DT_GIVEN(found, field->tag)) {
            dt_report_twice(reading, &member, field->name);
        } else {
            DT_GIVE(found, field->tag);
            found->by_tag[field->tag].node = member.node;
            found->by_tag[field->tag].span = member.span;
        }
    }
}

// A required field is missing unless it is in the bag, or was refused with a finding of its own.
static void read_gathered(dt_reading *reading, const dt_shape *shape, const dt_value *object,
                          const members *found, dt_given *answered) {
    size_t start = reading->out->size;
    for (uint32_t word = 0; word < DT_COUNT(found->given.words); word++) {
        for (uint64_t bits = found->given.words[word]; bits; bits &= bits - 1) {
            uint32_t tag = word * 64 + (uint32_t)__builtin_ctzll(bits);
            const cJSON *node = found->by_tag[tag].node;
            dt_value value = {node, found->by_tag[tag].span, object, node->string, 0};
            size_t before = reading->out->size + dt_findings_total(reading->findings);
            reading->bag_start = start;
            dt_read_field(reading, &shape->fields[tag - 1], &value);
            if (reading->out->size + dt_findings_total(reading->findings) != before) {
                answered->words[word] |= UINT64_C(1) << (tag % 64);
            }
        }
    }
}

bool dt_read_members(dt_reading *reading, const dt_shape *shape, const dt_value *object,
                     dt_read_options options) {
    if (!is_container(object, cJSON_Object)) {
        dt_report_type(reading, object, "an object in curly brackets");
        return false;
    }
    members found;
    gather(reading, shape, object, options, &found);
    dt_given answered = {{0}};
    size_t start = reading->out->size;
    bool was_in_command = reading->in_command;
    reading->in_command |=
        shape == &dt_command_shape || shape == &dt_variant_shape || shape == &dt_override_shape;
    read_gathered(reading, shape, object, &found, &answered);
    reading->in_command = was_in_command;
    found.given = answered;
    if (reading->out->size > start || shape == &dt_area_shape) {
        dt_check_agreement(reading, shape, object, answered, start);
    }
    for (uint32_t i = 0; !options.any_missing && i < shape->field_count; i++) {
        if (dt_shape_requires(shape, &shape->fields[i]) && !DT_GIVEN(&found, i + 1)) {
            dt_report_missing(reading, object, &shape->fields[i]);
        }
    }
    return true;
}

static bool is_all_blank(const dt_value *object, const dt_shape *shape) {
    if (!is_container(object, cJSON_Object)) {
        return false;
    }
    for (dt_value member = dt_value_first(object); member.node; dt_value_advance(&member)) {
        if (!dt_value_is_blank(&member) || !dt_field_named(shape, dt_string(member.key))) {
            return false;
        }
    }
    return true;
}

static void read_object(dt_reading *reading, const dt_field *field, const dt_value *value) {
    if (field->zero_is_absent && is_all_blank(value, field->shape)) {
        return;
    }
    size_t before = reading->out->size;
    size_t mark = dt_bag_open(reading->out, field->tag);
    bool was_in_requires = reading->in_requires;
    reading->in_requires |= field == &dt_object_shape.fields[DT_FIELD_REQUIRES - 1];
    if (dt_read_members(reading, field->shape, value, (dt_read_options){0})) {
        dt_bag_close(reading->out, mark);
    } else {
        reading->out->size = before;
    }
    reading->in_requires = was_in_requires;
}

static void read_set_item(dt_reading *reading, const dt_field *field, const dt_value *item,
                          size_t list_start) {
    dt_buffer *out = reading->out;
    size_t before = out->size;
    dt_read_id_item(reading, field, item);
    if (field->maximum > SET_ITEMS_MAX || out->failed) {
        return;
    }
    dt_bytes added = {out->data + before, out->size - before};
    dt_bytes id;
    if (dt_items_next(&added, &id) &&
        dt_items_contain((dt_bytes){out->data + list_start, before - list_start}, id)) {
        out->size = before;
    }
}

static void read_list(dt_reading *reading, const dt_field *field, const dt_value *list) {
    if (!dt_expect_list(reading, list) || (field->zero_is_absent && !list->node->child)) {
        return;
    }
    size_t mark = dt_bag_open(reading->out, field->tag);
    for (dt_value item = dt_value_first(list); item.node; dt_value_advance(&item)) {
        if ((double)item.index >= field->maximum) {
            dt_report_too_many(reading, list, field);
            break;
        }
        if (field->shape) {
            // A wrong item stays, empty, so that later findings count the items rightly.
            size_t item_mark = dt_items_open(reading->out);
            dt_read_members(reading, field->shape, &item, (dt_read_options){0});
            dt_bag_close(reading->out, item_mark);
        } else {
            read_set_item(reading, field, &item, mark);
        }
    }
    if (field->shape == &dt_price_shape) {
        dt_settle_cost(reading, list, mark);
    } else if (field == &dt_object_shape.fields[DT_FIELD_LOOT - 1]) {
        dt_check_loot(reading, list, mark);
    }
    dt_bag_close(reading->out, mark);
}

static void read_raw(dt_reading *reading, const dt_field *field, const dt_value *value) {
    const dt_span *span = value->span;
    size_t before = reading->out->size;
    size_t mark = dt_bag_open(reading->out, field->tag);
    dt_scan_strip(reading->out, dt_span_text(reading->text, span));
    size_t size = reading->out->size - mark;
    if ((double)size <= field->maximum) {
        dt_bag_close(reading->out, mark);
        return;
    }
    reading->out->size = before;
    dt_report(reading, value, DT_FINDING_TOO_LARGE,
              "%s is %zu bytes of JSON, over its limit of %.0f. Make it smaller.", field->name,
              size, field->maximum);
}

void dt_read_field(dt_reading *reading, const dt_field *field, const dt_value *value) {
    if (dt_value_is_blank(value)) {
        return;
    }
    if (field->is_new) {
        reading->new_feature = field->name;
    }
    switch (field->type) {
    case DT_TYPE_OBJECT:
        read_object(reading, field, value);
        break;
    case DT_TYPE_ID_LIST:
    case DT_TYPE_OBJECT_LIST:
        read_list(reading, field, value);
        break;
    case DT_TYPE_FLOAT_LIST:
    case DT_TYPE_INDEX_LIST:
        // The tree lacks their items, which document/meshes.c reads from the text.
        if (dt_expect_list(reading, value)) {
            dt_bag_add_bytes(reading->out, field->tag, (dt_bytes){0});
        }
        break;
    case DT_TYPE_RAW:
        read_raw(reading, field, value);
        break;
    default:
        dt_read_scalar(reading, field, value);
    }
}
