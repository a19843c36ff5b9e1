// The findings that reading any shape can give.
#include "codec/read.h"

#include "codec/spelling.h"

#include <stdarg.h>
#include <stdio.h>

static size_t offset_of(const dt_value *value, dt_finding_code code) {
    if (!value->span) {
        return 0;
    }
    bool is_about_key = code == DT_FINDING_UNKNOWN_FIELD || code == DT_FINDING_DUPLICATE_FIELD;
    return is_about_key && value->span->key_end ? value->span->key_start : value->span->start;
}

void dt_report(dt_reading *reading, const dt_value *value, dt_finding_code code, const char *format,
               ...) {
    char message[DT_FINDING_BYTES_MAX] = "";
    dt_buffer pointer = {0};
    if (dt_findings_have_room(reading->findings, code)) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
        dt_value_pointer(value, &pointer);
    }
    dt_findings_add(reading->findings, code, offset_of(value, code), dt_buffer_bytes(&pointer),
                    message);
    reading->findings->texts.failed |= pointer.failed;
    dt_buffer_free(&pointer);
}

void dt_report_type(dt_reading *reading, const dt_value *value, const char *wanted) {
    dt_bytes found = dt_span_text(reading->text, value->span);
    if (found.data[0] == '{' || found.data[0] == '[') {
        found = found.data[0] == '{' ? DT_LITERAL("an object") : DT_LITERAL("a list");
    }
    dt_report(reading, value, DT_FINDING_WRONG_TYPE, "%s must be %s, not %s%.*s.",
              dt_value_label(value).text, wanted, found.data[0] == '"' ? "the text " : "",
              DT_QUOTE(found));
}

static bool belongs_elsewhere(const dt_shape *shape, dt_bytes key) {
    for (uint32_t i = 0; i < shape->field_count; i++) {
        bool can_be_written = shape->place || shape->fields[i].shape != &dt_object_shape;
        if (can_be_written && dt_spelt_like(key, shape->fields[i].name)) {
            return true;
        }
    }
    return false;
}

void dt_report_unknown(dt_reading *reading, const dt_shape *shape, const dt_value *member,
                       const char *const *others) {
    dt_nearest nearest = {dt_string(member->key)};
    if (!dt_findings_have_room(reading->findings, DT_FINDING_UNKNOWN_FIELD)) {
        dt_findings_add(reading->findings, DT_FINDING_UNKNOWN_FIELD, 0, (dt_bytes){0}, "");
        return;
    }
    for (uint32_t i = 0; i < shape->field_count; i++) {
        if (dt_shape_has(shape, &shape->fields[i])) {
            dt_nearest_offer(&nearest, dt_string(shape->fields[i].name));
        }
    }
    for (; others && *others; others++) {
        dt_nearest_offer(&nearest, dt_string(*others));
    }
    bool is_close = dt_nearest_is_close(&nearest);
    const char *advice = belongs_elsewhere(shape, nearest.text)
                             ? "It belongs elsewhere: move or remove it. The nearest name here is"
                             : "Remove or rename it; the nearest name is";
    dt_report(reading, member, DT_FINDING_UNKNOWN_FIELD,
              "\"%.*s\" is no field of the %s. %s \"%.*s\"%c", DT_QUOTE(nearest.text), shape->name,
              is_close ? "Did you mean" : advice, DT_PRINT(nearest.name), is_close ? '?' : '.');
}

void dt_report_twice(dt_reading *reading, const dt_value *member, const char *name) {
    dt_report(reading, member, DT_FINDING_DUPLICATE_FIELD,
              "%s is given twice, the second time as \"%.*s\". Keep one.", name,
              DT_QUOTE(dt_string(member->key)));
}

void dt_report_missing(dt_reading *reading, const dt_value *object, const dt_field *field) {
    dt_report(reading, object, DT_FINDING_MISSING_FIELD, "%s is missing. Add it: %c%s", field->name,
              field->description[0] | 0x20, field->description + 1);
}

void dt_report_too_many(dt_reading *reading, const dt_value *list, const dt_field *field) {
    dt_report(reading, list,
              field->shape == &dt_command_shape ? DT_FINDING_TOO_LARGE : DT_FINDING_OUT_OF_BOUNDS,
              "%s has more than its limit of %.0f items. Remove some.", field->name,
              field->maximum);
}
