// Values to bags, by the field table. A fault is a finding: the value is left out and the reading
// goes on.
#ifndef DT_CODEC_READ_H
#define DT_CODEC_READ_H

#include "codec/tree.h"
#include "core/fields.h"

typedef struct dt_reading {
    dt_bytes text; // What the spans refer to.
    dt_findings *findings;
    dt_buffer *out;
    double scale;
    bool clamps;      // A number out of bounds is a warning and not an error.
    size_t bag_start; // Where the bag that is being written starts in `out`.
    bool in_command;  // Or in a variant or an override.
    bool in_requires;
    const char *new_feature; // The name of something read that the last release lacks.
} dt_reading;

// What a caller reads by other means at the top of an object.
typedef struct dt_read_options {
    const char *const *keys; // Members to pass over, up to a NULL.
    bool any_key;            // Pass over every member that the shape lacks.
    bool any_missing;        // The caller looks for the required fields.
} dt_read_options;

// Appends the fields of an object in tag order. False if the value is no object.
bool dt_read_members(dt_reading *reading, const dt_shape *shape, const dt_value *object,
                     dt_read_options options);
// Appends one field, unless it is blank or wrong.
void dt_read_field(dt_reading *reading, const dt_field *field, const dt_value *value);
// The same from text: a parameter, or a JSON string.
void dt_read_text(dt_reading *reading, const dt_field *field, const dt_value *value, dt_bytes text);
// Appends one item of a list of ids, from JSON or from text.
void dt_read_id_item(dt_reading *reading, const dt_field *field, const dt_value *value);
void dt_read_id_text(dt_reading *reading, const dt_field *field, const dt_value *value,
                     dt_bytes text);
// A field that is neither raw JSON, an object nor a list.
void dt_read_scalar(dt_reading *reading, const dt_field *field, const dt_value *value);
// Whether the value is a list, as an empty object also is; if not, that is reported.
bool dt_expect_list(dt_reading *reading, const dt_value *value);

// agreement.c

// Checks the fields of the bag that has just been read from `start` against each other. `answered`
// has those that were given, even wrongly.
void dt_check_agreement(dt_reading *reading, const dt_shape *shape, const dt_value *object,
                        dt_given answered, size_t start);
// These two are for the list that has just been read from `start`. A cost is left with each of its
// tags once, and with none that is free.
void dt_settle_cost(dt_reading *reading, const dt_value *list, size_t start);
void dt_check_loot(dt_reading *reading, const dt_value *list, size_t start);

// The field that a key names: exactly, or else but for case and underscores.
const dt_field *dt_field_named(const dt_shape *shape, dt_bytes key);

__attribute__((format(printf, 4, 5))) void dt_report(dt_reading *reading, const dt_value *value,
                                                     dt_finding_code code, const char *format, ...);
// `wanted` is such as "a list".
void dt_report_type(dt_reading *reading, const dt_value *value, const char *wanted);
// `others` are further names that would have been right, up to a NULL; it may be NULL.
void dt_report_unknown(dt_reading *reading, const dt_shape *shape, const dt_value *member,
                       const char *const *others);
void dt_report_twice(dt_reading *reading, const dt_value *member, const char *name);
void dt_report_missing(dt_reading *reading, const dt_value *object, const dt_field *field);
void dt_report_too_many(dt_reading *reading, const dt_value *list, const dt_field *field);

#endif
