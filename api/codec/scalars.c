// Booleans, numbers, names, ids, texts and vectors, in each form that callers write them.
#include "codec/read.h"

#include "api/decode.h"
#include "api/text.h"
#include "codec/spelling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define EXACT_INTEGER_MAX 9007199254740992.0 // 2^53
// Scaling a bound can round it, which must not put the bound itself out of bounds.
#define SCALING_SLACK 1e-12

typedef struct bounds {
    double low;
    double high;
} bounds;

static bool is_row(const dt_field *field, const dt_shape *shape, uint32_t tag) {
    return field == &shape->fields[tag - 1];
}

static void report_text(dt_reading *reading, const dt_value *value, const char *wanted,
                        dt_bytes text) {
    dt_report(reading, value, DT_FINDING_WRONG_TYPE, "%s must be %s, not \"%.*s\".",
              dt_value_label(value).text, wanted, DT_QUOTE(text));
}

// False, with a finding, if cJSON was given a stand-in for the value.
static bool is_readable(dt_reading *reading, const dt_value *value) {
    if (value->span->is_odd) {
        dt_report(
            reading, value, DT_FINDING_WRONG_TYPE,
            value->node->type == cJSON_String
                ? "%s holds \\u0000 or half of a surrogate pair, which is not text. Remove it."
                : "%s is a number of more than 63 characters. Round it.",
            dt_value_label(value).text);
    }
    return !value->span->is_odd;
}

// Numbers

static bool number_from_text(dt_bytes text, double *number) {
    char digits[DT_NUMBER_CHARS_MAX + 1];
    text = dt_text_trim(text);
    if (!text.size || dt_number_length(text) != text.size ||
        !dt_text_terminate(text, digits, sizeof digits)) {
        return false;
    }
    *number = strtod(digits, NULL);
    return true;
}

// Many spreadsheets write two thousand as "2.000", which as JSON is two.
static bool may_group_thousands(dt_bytes text) {
    text = dt_text_trim(text);
    return text.size >= 5 && text.size <= 7 && text.data[text.size - 4] == '.' &&
           text.data[0] != '0' && !memchr(text.data, 'e', text.size);
}

static bool is_finite(dt_reading *reading, const dt_value *value, double number) {
    if (!isfinite(number)) {
        dt_report(reading, value, DT_FINDING_OUT_OF_BOUNDS,
                  "%s is too large to be a number. Send a finite one.", dt_value_label(value).text);
    }
    return isfinite(number);
}

// False if the number is out of bounds and may not be clamped.
static bool confine(dt_reading *reading, const dt_field *field, const dt_value *value, bounds range,
                    double *number) {
    if (*number >= range.low && *number <= range.high) {
        return true;
    }
    double given = *number;
    *number = given < range.low ? range.low : range.high;
    bool clamps = reading->clamps && !field->is_strict;
    if (clamps) {
        dt_report(reading, value, DT_FINDING_CLAMPED,
                  "%s is %.16g, so %.16g is used. Write a number from %.16g to %.16g.",
                  dt_value_label(value).text, given, *number, range.low, range.high);
    } else {
        dt_report(reading, value, DT_FINDING_OUT_OF_BOUNDS,
                  "%s must be from %.16g to %.16g, not %.16g.", dt_value_label(value).text,
                  range.low, range.high, given);
    }
    return clamps;
}

static bounds bounds_of(const dt_reading *reading, const dt_field *field, double number) {
    bounds range = {field->minimum, field->maximum};
    if (field->scaled) {
        range = (bounds){range.low * reading->scale, range.high * reading->scale};
        if (number >= range.low * (1 - SCALING_SLACK) &&
            number <= range.high * (1 + SCALING_SLACK)) {
            return (bounds){number, number};
        }
    } else if (is_row(field, &dt_coop_shape, DT_COOP_MAX) && !reading->out->failed) {
        dt_bytes so_far = {reading->out->data + reading->bag_start,
                           reading->out->size - reading->bag_start};
        dt_coop coop;
        dt_unpack(&dt_coop_shape, so_far, 1, &coop);
        range.low = (double)coop.min;
    } else if (is_row(field, &dt_object_shape, DT_FIELD_INITIAL)) {
        // Its bounds depend on the kind, so it is clamped once the presets are layered.
        range = (bounds){-EXACT_INTEGER_MAX, EXACT_INTEGER_MAX};
    }
    return range;
}

static void add_number(dt_reading *reading, const dt_field *field, const dt_value *value,
                       double number) {
    if (!is_finite(reading, value, number) || (field->zero_is_absent && number == 0)) {
        return;
    }
    if (field->type == DT_TYPE_INTEGER && number != trunc(number)) {
        dt_report(reading, value, DT_FINDING_WRONG_TYPE, "%s must be a whole number, not %.16g.",
                  dt_value_label(value).text, number);
        return;
    }
    if (!confine(reading, field, value, bounds_of(reading, field, number), &number)) {
        return;
    }
    if (field->type == DT_TYPE_INTEGER) {
        dt_bag_add_integer(reading->out, field->tag, (int64_t)number);
        return;
    }
    // Adding zero turns -0 into 0, so that equal content is equal bytes.
    dt_bag_add_number(reading->out, field->tag, number + 0.0);
    // Fields are read in tag order, and this one comes before every distance.
    if (is_row(field, &dt_settings_shape, DT_SETTINGS_UNITS_PER_METER)) {
        reading->scale = number / 100;
    }
}

static void read_number_text(dt_reading *reading, const dt_field *field, const dt_value *value,
                             dt_bytes text) {
    double number;
    bool is_integer = field->type == DT_TYPE_INTEGER;
    if (!number_from_text(text, &number)) {
        report_text(reading, value,
                    is_integer ? "a whole number, such as 1500" : "a number, such as 1.5", text);
    } else if (is_integer && may_group_thousands(text)) {
        report_text(reading, value, "a whole number with no thousands separator", text);
    } else {
        add_number(reading, field, value, number);
    }
}

// Vectors

static const dt_field axes[] = {{.name = "x", .tag = 1},
                                {.name = "y", .tag = 2},
                                {.name = "z", .tag = 3},
                                {.name = "w", .tag = 4}};

static bool read_coordinate(dt_reading *reading, const dt_field *field, const dt_value *value,
                            double *number) {
    if (!is_readable(reading, value)) {
        return false;
    }
    *number = value->node->valuedouble;
    if (value->node->type != cJSON_Number &&
        !number_from_text(dt_string(value->node->valuestring), number)) {
        dt_report_type(reading, value, "a number");
        return false;
    }
    if (!is_finite(reading, value, *number)) {
        return false;
    }
    // Editors give a mirrored box a negative size; it is the same box.
    if (is_row(field, &dt_blocker_shape, DT_BLOCKER_SIZE) && *number < 0) {
        *number = -*number;
        dt_report(reading, value, DT_FINDING_CLAMPED,
                  "A size cannot be negative, so %.16g is used. Remove the minus sign.", *number);
    }
    *number += 0.0;
    return confine(reading, field, value, (bounds){-DT_COORDINATE_MAX, DT_COORDINATE_MAX}, number);
}

static bool read_coordinates(dt_reading *reading, const dt_field *field, const dt_value *value,
                             uint32_t count, double *numbers) {
    const dt_shape shape = {count == 3 ? "vector" : "quaternion", axes, count};
    bool sound = true;
    size_t given = 0;
    unsigned seen = 0;
    for (dt_value part = dt_value_first(value); part.node; dt_value_advance(&part), given++) {
        const dt_field *axis = part.key ? dt_field_named(&shape, dt_string(part.key)) : NULL;
        size_t index = axis ? axis->tag - 1 : part.index;
        if (part.key && !axis) {
            dt_report_unknown(reading, &shape, &part, NULL);
            sound = false;
        } else if (axis && (seen & 1U << index)) {
            dt_report_twice(reading, &part, axis->name);
            sound = false;
        } else if (index < count) {
            seen |= 1U << index;
            sound &= read_coordinate(reading, field, &part, &numbers[index]);
        }
    }
    // A flat game has no z. But a box with no depth, or a mesh scaled to none, is a mistake.
    bool may_be_flat =
        count == 3 && strcmp(field->name, "size") != 0 && strcmp(field->name, "scale") != 0;
    bool is_whole = given == count || (may_be_flat && given == 2 && seen == 3);
    if (sound && !is_whole) {
        dt_report(reading, value, DT_FINDING_WRONG_TYPE, "%s must have the %s, but has %zu.",
                  dt_value_label(value).text,
                  may_be_flat  ? "numbers x and y, and perhaps z"
                  : count == 3 ? "3 numbers x, y and z"
                               : "4 numbers x, y, z and w",
                  given);
    }
    return sound && is_whole;
}

static void read_vector(dt_reading *reading, const dt_field *field, const dt_value *value) {
    uint32_t count = field->type == DT_TYPE_VECTOR ? 3 : 4;
    if (value->node->type != cJSON_Array && value->node->type != cJSON_Object) {
        dt_report_type(reading, value,
                       count == 3 ? "a vector such as [1, 2, 3] or {\"x\": 1, \"y\": 2, \"z\": 3}"
                                  : "a quaternion such as [0, 0, 0, 1]");
        return;
    }
    double numbers[4] = {0};
    if (!value->node->child || !read_coordinates(reading, field, value, count, numbers)) {
        return;
    }
    bool is_zero = numbers[0] == 0 && numbers[1] == 0 && numbers[2] == 0 && numbers[3] == 0;
    if (is_zero && count == 4 && !field->zero_is_absent) {
        dt_report(reading, value, DT_FINDING_OUT_OF_BOUNDS,
                  "%s is all zeros, which is no rotation. Write [0, 0, 0, 1] for none.",
                  dt_value_label(value).text);
    } else if (!is_zero || !field->zero_is_absent) {
        dt_bag_add_numbers(reading->out, field->tag, numbers, count);
    }
}

// As a query has it: x,y,z.
static void read_vector_text(dt_reading *reading, const dt_field *field, const dt_value *value,
                             dt_bytes text) {
    double numbers[3] = {0};
    size_t count = 0;
    bool sound = true;
    for (; sound && text.size && count < DT_COUNT(numbers); count++) {
        sound = number_from_text(dt_text_take(&text, ','), &numbers[count]);
    }
    if (!sound || text.size || count < 2) {
        dt_report(reading, value, DT_FINDING_WRONG_TYPE,
                  "%s must be the numbers x, y and z with commas between them, such as 1,2,3.",
                  field->name);
        return;
    }
    for (size_t i = 0; sound && i < count; i++) {
        sound = is_finite(reading, value, numbers[i]) &&
                confine(reading, field, value, (bounds){-DT_COORDINATE_MAX, DT_COORDINATE_MAX},
                        &numbers[i]);
    }
    if (sound) {
        dt_bag_add_numbers(reading->out, field->tag, numbers, DT_COUNT(numbers));
    }
}

// Booleans, names, ids and texts

static void add_bool(dt_reading *reading, const dt_field *field, bool truth) {
    if (truth || !field->zero_is_absent) {
        dt_bag_add_integer(reading->out, field->tag, truth);
    }
}

static void read_bool_text(dt_reading *reading, const dt_field *field, const dt_value *value,
                           dt_bytes text) {
    dt_bytes word = dt_text_trim(text);
    bool is_parameter = !value->span;
    if (dt_spelt_like(word, "true") || (is_parameter && dt_spelt_like(word, "1"))) {
        add_bool(reading, field, true);
    } else if (dt_spelt_like(word, "false") || (is_parameter && dt_spelt_like(word, "0"))) {
        add_bool(reading, field, false);
    } else {
        report_text(reading, value, "true or false", text);
    }
}

static int read_name(dt_reading *reading, const dt_field *field, const dt_value *value,
                     dt_bytes text) {
    int found = dt_name_match(field->names, dt_text_trim(text));
    if (found < 0) {
        char choices[DT_FINDING_BYTES_MAX / 2];
        dt_names_list(field->names, choices, sizeof choices);
        report_text(reading, value, choices, text);
    } else if (field->first_new_value && found >= field->first_new_value) {
        reading->new_feature = dt_name(field->names, found);
    }
    return found;
}

static bool is_id(dt_reading *reading, const dt_value *value, dt_bytes text) {
    if (dt_is_id(text)) {
        return true;
    }
    const char *fault = !text.size                    ? "is empty"
                        : text.size > DT_ID_BYTES_MAX ? "is too long"
                                                      : "holds a control character or a stray byte";
    dt_report(reading, value, DT_FINDING_BAD_ID,
              "%s %s. An id is 1 to 128 bytes of UTF-8 with no control characters.",
              dt_value_label(value).text, fault);
    return false;
}

// Player ids are often integers. Past 2^53 the sender's own number may already have been rounded.
// The digits go to `read`, as if they had been quoted.
static void read_id_number(dt_reading *reading, const dt_field *field, const dt_value *value,
                           void (*read)(dt_reading *, const dt_field *, const dt_value *,
                                        dt_bytes)) {
    double number = value->node->valuedouble;
    dt_bytes source = dt_span_text(reading->text, value->span);
    if (fabs(number) >= EXACT_INTEGER_MAX &&
        !dt_bytes_equal(source, DT_LITERAL("9007199254740992"))) {
        dt_report(reading, value, DT_FINDING_BAD_ID,
                  "%s is a number above 2^53, which JSON cannot carry exactly. Quote it: \"%.*s\".",
                  dt_value_label(value).text, DT_QUOTE(source));
    } else if (number != trunc(number)) {
        dt_report_type(reading, value, "an id: a text in quotes or a whole number");
    } else {
        char digits[24];
        (void)snprintf(digits, sizeof digits, "%lld", (long long)number);
        read(reading, field, value, dt_string(digits));
    }
}

void dt_read_id_text(dt_reading *reading, const dt_field *field, const dt_value *value,
                     dt_bytes text) {
    if (field->names) {
        int found = read_name(reading, field, value, text);
        if (found >= 0) {
            dt_items_add(reading->out, dt_string(dt_name(field->names, found)));
        }
    } else if (is_id(reading, value, text)) {
        dt_items_add(reading->out, text);
    }
}

void dt_read_id_item(dt_reading *reading, const dt_field *field, const dt_value *value) {
    if (!is_readable(reading, value)) {
        return;
    }
    if (value->node->type == cJSON_String) {
        dt_read_id_text(reading, field, value, dt_string(value->node->valuestring));
    } else if (value->node->type == cJSON_Number) {
        read_id_number(reading, field, value, dt_read_id_text);
    } else {
        dt_report_type(reading, value, "an id in quotes");
    }
}

void dt_read_text(dt_reading *reading, const dt_field *field, const dt_value *value,
                  dt_bytes text) {
    if (field->type == DT_TYPE_ID) {
        if (is_id(reading, value, text)) {
            dt_bag_add_bytes(reading->out, field->tag, text);
        }
    } else if (field->type == DT_TYPE_INTEGER || field->type == DT_TYPE_NUMBER) {
        read_number_text(reading, field, value, text);
    } else if (field->type == DT_TYPE_BOOL) {
        read_bool_text(reading, field, value, text);
    } else if (field->type == DT_TYPE_ENUM) {
        int found = read_name(reading, field, value, text);
        if (found >= 0) {
            dt_bag_add_integer(reading->out, field->tag, found);
        }
    } else if (field->type == DT_TYPE_VECTOR) {
        read_vector_text(reading, field, value, text);
    } else if (field->type != DT_TYPE_TEXT) {
        dt_report(reading, value, DT_FINDING_WRONG_TYPE,
                  "%s cannot be a parameter. Send it in the JSON body.", field->name);
    } else if ((double)text.size > field->maximum) {
        dt_report(reading, value, DT_FINDING_OUT_OF_BOUNDS,
                  "%s is %zu bytes long, over its limit of %.0f. Shorten it.", field->name,
                  text.size, field->maximum);
    } else {
        dt_bag_add_bytes(reading->out, field->tag, text);
    }
}

// A number stands for its digits, as written if there is nothing else to it. No message has them.
static void read_code(dt_reading *reading, const dt_field *field, const dt_value *value) {
    dt_bytes digits = dt_span_text(reading->text, value->span);
    double number = value->node->valuedouble;
    bool is_number = value->node->type == cJSON_Number;
    bool is_plain = is_number;
    for (size_t i = 0; i < digits.size; i++) {
        is_plain &= digits.data[i] >= '0' && digits.data[i] <= '9';
    }
    dt_label whole;
    if (is_plain) {
        dt_read_text(reading, field, value, digits);
    } else if (is_number && number == trunc(number) && fabs(number) < EXACT_INTEGER_MAX) {
        (void)snprintf(whole.text, sizeof whole.text, "%lld", (long long)number);
        dt_read_text(reading, field, value, dt_string(whole.text));
    } else {
        dt_report(reading, value, DT_FINDING_WRONG_TYPE,
                  "%s must be a text in quotes or a whole number.", field->name);
    }
}

static void report_scalar_type(dt_reading *reading, const dt_field *field, const dt_value *value) {
    static const char *const wanted[] = {[DT_TYPE_BOOL] = "true or false",
                                         [DT_TYPE_INTEGER] = "a whole number",
                                         [DT_TYPE_NUMBER] = "a number",
                                         [DT_TYPE_ID] = "an id in quotes",
                                         [DT_TYPE_TEXT] = "a text in quotes"};
    char choices[DT_FINDING_BYTES_MAX / 2];
    if (field->type == DT_TYPE_ENUM) {
        dt_names_list(field->names, choices, sizeof choices);
    }
    dt_report_type(reading, value, field->type == DT_TYPE_ENUM ? choices : wanted[field->type]);
}

void dt_read_scalar(dt_reading *reading, const dt_field *field, const dt_value *value) {
    if (!is_readable(reading, value)) {
        return;
    }
    const cJSON *node = value->node;
    dt_type type = field->type;
    if (type == DT_TYPE_VECTOR || type == DT_TYPE_QUATERNION) {
        read_vector(reading, field, value);
    } else if (node->type == cJSON_String) {
        dt_read_text(reading, field, value, dt_string(node->valuestring));
    } else if (field->is_secret) {
        read_code(reading, field, value);
    } else if (node->type == cJSON_Number && (type == DT_TYPE_INTEGER || type == DT_TYPE_NUMBER)) {
        add_number(reading, field, value, node->valuedouble);
    } else if (node->type == cJSON_Number && type == DT_TYPE_ID) {
        read_id_number(reading, field, value, dt_read_text);
    } else if (cJSON_IsBool(node) && type == DT_TYPE_BOOL) {
        add_bool(reading, field, node->type == cJSON_True);
    } else {
        report_scalar_type(reading, field, value);
    }
}
