#include "codec/parameters.h"

#include "api/text.h"

#include <stdio.h>

const dt_field *dt_list_named(dt_op op, dt_bytes name) {
    const dt_shape *shape = dt_request_shape(op);
    const dt_field *field = dt_field_named(shape, name);
    return field && field->type == DT_TYPE_ID_LIST ? field : NULL;
}

// In a list that only chooses among objects, an id that matches nothing does no harm.
static bool only_chooses(const dt_field *field) {
    return field->tag == DT_REQUEST_OBJECTS || field->tag == DT_REQUEST_OBJECT_TAGS ||
           field->tag == DT_REQUEST_BLOCKED || field->tag == DT_REQUEST_CANDIDATES;
}

// %2C is a comma in an id, but also how URLSearchParams and its like write the commas between ids.
// So it is read both ways. Returns how many ids the text counts as.
static size_t read_both_ways(dt_reading *reading, const dt_field *field, const dt_value *value,
                             dt_bytes text) {
    if (dt_is_id(text)) {
        dt_read_id_text(reading, field, value, text);
    }
    size_t count = 0;
    for (; text.size; count++) {
        dt_bytes part = dt_text_take(&text, ',');
        if (part.size) {
            dt_read_id_text(reading, field, value, part);
        }
    }
    return count;
}

static size_t read_encoded_item(dt_reading *reading, const dt_field *field, const dt_value *value,
                                dt_bytes text) {
    size_t count = 1;
    dt_buffer decoded = {0};
    if (!dt_percent_decode(&decoded, text, true)) {
        dt_report(reading, value, DT_FINDING_BAD_ID,
                  "%s has a %% that is not followed by two hexadecimal digits. Write %%25 for it.",
                  field->name);
    } else if (decoded.failed) {
        reading->out->failed = true;
    } else if (only_chooses(field) && decoded.size && memchr(decoded.data, ',', decoded.size)) {
        count = read_both_ways(reading, field, value, dt_buffer_bytes(&decoded));
    } else {
        dt_read_id_text(reading, field, value, dt_buffer_bytes(&decoded));
    }
    dt_buffer_free(&decoded);
    return count;
}

// An id may hold a comma, so a list of ids is split before it is decoded. A wire name may not.
static void read_list(dt_reading *reading, const dt_field *field, const dt_value *value,
                      const dt_parameter *parameter) {
    bool is_encoded = parameter->raw_value.size && !field->names;
    dt_bytes rest = is_encoded ? parameter->raw_value : parameter->value;
    size_t mark = dt_bag_open(reading->out, field->tag);
    size_t count = 0;
    while (rest.size && (double)count <= field->maximum) {
        dt_bytes item = dt_text_take(&rest, ',');
        if (is_encoded) {
            count += read_encoded_item(reading, field, value, item);
        } else {
            dt_read_id_text(reading, field, value, item);
            count++;
        }
    }
    if ((double)count > field->maximum) {
        dt_report_too_many(reading, value, field);
    }
    dt_bag_close(reading->out, mark);
}

// Writes the parameter's one field, unless it is blank or wrong.
static void read_parameter(dt_reading *reading, const dt_field *field,
                           const dt_parameter *parameter) {
    dt_value value = {.key = field->name};
    if (!parameter->value.size) {
        return;
    }
    if (field->type == DT_TYPE_ID_LIST) {
        read_list(reading, field, &value, parameter);
    } else {
        dt_read_text(reading, field, &value, parameter->value);
    }
}

static void merge(dt_reading *reading, const dt_field *field, dt_bytes added, dt_buffer *bag,
                  dt_buffer *merged) {
    dt_bag_field present;
    if (!dt_bag_find(dt_buffer_bytes(bag), field->tag, &present)) {
        dt_buffer_clear(merged);
        dt_bag_merge(merged, dt_buffer_bytes(bag), added);
        merged->failed |= bag->failed;
        dt_buffer old = *bag;
        *bag = *merged;
        *merged = old;
    } else if (!dt_bytes_equal(present.encoded, added)) {
        dt_report(reading, &(dt_value){0}, DT_FINDING_DUPLICATE_FIELD,
                  "%s is given twice, with different values, among the path, the query, the "
                  "headers and the body. Keep one.",
                  field->name);
    }
}

void dt_add_parameters(dt_reading *reading, const dt_shape *shape, const dt_parameter *parameters,
                       size_t count, dt_buffer *bag, dt_buffer scratch[2]) {
    reading->out = &scratch[0];
    for (const dt_parameter *parameter = parameters; count--; parameter++) {
        const dt_field *field = dt_field_named(shape, parameter->name);
        if (!field) {
            dt_label name;
            (void)snprintf(name.text, sizeof name.text, "%.*s", DT_QUOTE(parameter->name));
            dt_report_unknown(reading, shape, &(dt_value){.key = name.text}, NULL);
            continue;
        }
        dt_buffer_clear(reading->out);
        read_parameter(reading, field, parameter);
        bag->failed |= reading->out->failed;
        if (reading->out->size) {
            merge(reading, field, dt_buffer_bytes(reading->out), bag, &scratch[1]);
        }
    }
    reading->out = bag;
}
