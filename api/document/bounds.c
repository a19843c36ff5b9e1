// Where an object starts, and a counter's bounds. They depend on the kind, and so on the presets.
#include "document/checker.h"

static int64_t clamp(dt_checker *checker, const char *name, int64_t value, int64_t least,
                     int64_t most) {
    int64_t used = value < least ? least : value > most ? most : value;
    if (used != value) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, name), DT_FINDING_CLAMPED,
                          "%s is %lld, so %lld is used. Write a number from %lld to %lld.", name,
                          (long long)value, (long long)used, (long long)least, (long long)most);
    }
    return used;
}

static void replace_initial(dt_buffer *object, int64_t initial) {
    dt_buffer field = {0};
    dt_buffer merged = {0};
    dt_bag_add_integer(&field, DT_FIELD_INITIAL, initial);
    dt_bag_merge(&merged, dt_buffer_bytes(object), dt_buffer_bytes(&field));
    merged.failed |= field.failed;
    dt_buffer_free(&field);
    dt_buffer_free(object);
    *object = merged;
}

void dt_check_bounds(dt_checker *checker, const dt_design *design, dt_buffer *object) {
    const dt_definition *fields = &design->fields;
    bool is_counter = design->kind_row->is_bounded;
    if (is_counter && fields->min > fields->max) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, "max"), DT_FINDING_OUT_OF_BOUNDS,
                          "max is %lld, which is under min, %lld. Raise it, or lower min.",
                          (long long)fields->max, (long long)fields->min);
        return;
    }
    if (is_counter && DT_GIVEN(fields, DT_FIELD_RESTORE_TO)) {
        clamp(checker, "restoreTo", fields->restore_to, fields->min, fields->max);
    }
    if (DT_GIVEN(fields, DT_FIELD_INITIAL) && dt_kind_has(design->kind, DT_FIELD_INITIAL)) {
        int64_t used = clamp(checker, "initial", fields->initial, is_counter ? fields->min : 0,
                             is_counter ? fields->max : fields->positions - 1);
        if (used != fields->initial) {
            replace_initial(object, used);
        }
    }
}

// The bag is in the middle of the document by now, so the number keeps its width. One that is
// nearer to zero always fits.
static void overwrite_initial(dt_bytes bag, int64_t initial) {
    dt_bag_field field;
    if (!dt_bag_find(bag, DT_FIELD_INITIAL, &field)) {
        return;
    }
    uint64_t bits;
    dt_varint_read(&field.encoded, &bits);
    char *at = (char *)field.encoded.data;
    bits = dt_zigzag(initial);
    for (size_t left = field.encoded.size; left--; bits >>= 7) {
        *at++ = (char)((bits & 0x7f) | (left ? 0x80 : 0));
    }
}

void dt_clamp_preset(dt_checker *checker, dt_kind kind, dt_bytes preset, dt_bytes copy) {
    bool is_counter = dt_kind_rows[kind].is_bounded;
    int64_t last_position = (int64_t)dt_preset_shape.fields[DT_FIELD_POSITIONS - 1].maximum - 1;
    int64_t initial = dt_bag_integer(preset, DT_FIELD_INITIAL);
    int64_t used = clamp(checker, "initial", initial, is_counter ? INT32_MIN : 0,
                         is_counter ? INT32_MAX : last_position);
    if (used != initial) {
        overwrite_initial(preset, used);
        overwrite_initial(copy, used);
    }
}
