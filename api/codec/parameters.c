#include "codec/parameters.h"

#include "api/text.h"

#include <stdio.h>

static void read_list_item(dt_reading *reading, const dt_field *field, const dt_value *value,
                           dt_bytes text, bool is_encoded) {
    if (!is_encoded) {
        dt_read_id_text(reading, field, value, text);
        return;
    }
    dt_buffer decoded = {0};
    if (!dt_percent_decode(&decoded, text, true)) {
        dt_report(reading, value, DT_FINDING_BAD_ID,
                  "%s has a %% that is not followed by two hexadecimal digits. Write %%25 for it.",
                  field->name);
    } else if (!decoded.failed) {
        dt_read_id_text(reading, field, value, dt_buffer_bytes(&decoded));
    }
    reading->out->failed |= decoded.failed;
    dt_buffer_free(&decoded);
}

// An id may hold a comma, written %2C. A wire name may not, so there an encoded comma separates
// too, as URLSearchParams and its like write it.
static void read_list(dt_reading *reading, const dt_field *field, const dt_value *value,
                      const dt_parameter *parameter) {
    bool is_encoded = parameter->raw_value.size && !field->names;
    dt_bytes rest = is_encoded ? parameter->raw_value : parameter->value;
    size_t mark = dt_bag_open(reading->out, field->tag);
    for (size_t count = 0; rest.size; count++) {
        if ((double)count >= field->maximum) {
            dt_report_too_many(reading, value, field);
            break;
        }
        read_list_item(reading, field, value, dt_text_take(&rest, ','), is_encoded);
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
                  "headers and the body. %s",
                  field->name,
                  field->type == DT_TYPE_ID_LIST ? "Give one list, separated by commas."
                                                 : "Keep one.");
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
