// Whether two bags say the same. Users' own JSON keeps its text, so its spacing may differ.
#include "core/fields.h"

static void skip_spaces(dt_bytes json, size_t *at) {
    while (*at < json.size && (unsigned char)json.data[*at] <= ' ') {
        ++*at;
    }
}

static bool is_same_json(dt_bytes a, dt_bytes b) {
    bool is_quoted = false;
    bool is_escaped = false;
    for (size_t i = 0, j = 0;; i++, j++) {
        if (!is_quoted) {
            skip_spaces(a, &i);
            skip_spaces(b, &j);
        }
        if (i == a.size || j == b.size || a.data[i] != b.data[j]) {
            return i == a.size && j == b.size;
        }
        is_quoted ^= a.data[i] == '"' && !is_escaped;
        is_escaped = a.data[i] == '\\' && !is_escaped;
    }
}

static bool are_lists_alike(const dt_shape *shape, dt_bytes a, dt_bytes b) {
    for (dt_bytes left, right; dt_items_next(&a, &left);) {
        if (!dt_items_next(&b, &right) || !dt_bags_alike(shape, left, right)) {
            return false;
        }
    }
    return b.size == 0;
}

static bool are_values_alike(const dt_field *field, dt_bytes a, dt_bytes b) {
    switch (field->type) {
    case DT_TYPE_RAW:
        return is_same_json(a, b);
    case DT_TYPE_OBJECT:
        return dt_bags_alike(field->shape, a, b);
    case DT_TYPE_OBJECT_LIST:
        return are_lists_alike(field->shape, a, b);
    default:
        return false;
    }
}

bool dt_bags_alike(const dt_shape *shape, dt_bytes a, dt_bytes b) {
    if (dt_bytes_equal(a, b)) {
        return true;
    }
    for (dt_bag_field left, right; dt_bag_next(&a, &left);) {
        if (!dt_bag_next(&b, &right) || left.tag != right.tag || left.tag > shape->field_count ||
            !(dt_bytes_equal(left.encoded, right.encoded) ||
              are_values_alike(&shape->fields[left.tag - 1], left.bytes, right.bytes))) {
            return false;
        }
    }
    return b.size == 0;
}
