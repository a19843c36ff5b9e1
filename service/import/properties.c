#include "import/properties.h"

#include "api/json.h"
#include "codec/read.h"
#include "codec/spelling.h"
#include "import/loose_json.h"

#include <ctype.h>
#include <math.h>

#define EXACT_INTEGER_MAX 0x1p53

typedef struct writing {
    dt_faults *faults;
    const struct aiNode *node;
    const dt_limits *limits;
    dt_buffer *out;
    const char *property;
} writing;

static const cJSON *first_property(const dt_model *model, const struct aiNode *node) {
    const cJSON *extras = dt_model_member(model, node, "extras");
    return extras && cJSON_IsObject(extras) ? extras->child : NULL;
}

// None for NULL.
static dt_bytes trimmed(const char *whole) {
    dt_bytes text = dt_string(whole);
    for (; text.size && isspace((unsigned char)text.data[0]); text.size--) {
        text.data++;
    }
    while (text.size && isspace((unsigned char)text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

static bool is_blank(const cJSON *value) {
    return cJSON_IsNull(value) || (cJSON_IsString(value) && !trimmed(value->valuestring).size);
}

// Blender 3 has no booleans, and writes 0 and 1.
static bool read_truth(const cJSON *value, bool *truth) {
    double number = cJSON_GetNumberValue(value);
    dt_bytes word = trimmed(value->valuestring);
    *truth = cJSON_IsTrue(value) || number == 1 || dt_spelt_like(word, "true") ||
             dt_spelt_like(word, "1");
    return *truth || cJSON_IsFalse(value) || number == 0 || dt_spelt_like(word, "false") ||
           dt_spelt_like(word, "0");
}

// Stricter than a suggestion for an unknown field, since most properties are some other tool's.
static void warn_if_near(dt_faults *faults, const struct aiNode *node, dt_bytes key,
                         bool is_object) {
    dt_nearest nearest = {key};
    dt_nearest_offer(&nearest, DT_LITERAL("blocks"));
    for (uint32_t i = 0; i < dt_object_shape.field_count; i++) {
        const dt_field *field = &dt_object_shape.fields[i];
        if (is_object ? dt_shape_has(&dt_object_shape, field) : field->tag == DT_FIELD_PRESET) {
            dt_nearest_offer(&nearest, dt_string(field->name));
        }
    }
    if (key.size > 2 && nearest.distance <= 1 + nearest.name.size / 8) {
        DT_NODE_WARNING(faults, node, "The property \"%.*s\" is ignored. Did you mean \"%.*s\"?",
                        DT_QUOTE(key), DT_PRINT(nearest.name));
    }
}

dt_node_role dt_role_of(const dt_model *model, const struct aiNode *node, dt_faults *faults) {
    const cJSON *first = first_property(model, node);
    dt_node_role role = {.blocks = true};
    for (const cJSON *value = first; value; value = value->next) {
        role.is_object |= dt_spelt_like(trimmed(value->string), "preset") && !is_blank(value);
    }
    for (const cJSON *value = first; value; value = value->next) {
        dt_bytes key = trimmed(value->string);
        if (is_blank(value) || dt_field_named(&dt_object_shape, key)) {
            continue;
        }
        if (!dt_spelt_like(key, "blocks")) {
            warn_if_near(faults, node, key, role.is_object);
        } else if (!read_truth(value, &role.blocks)) {
            DT_NODE_ERROR(faults, node, "blocks must be true or false, or 1 or 0.");
        }
    }
    return role;
}

static bool takes_json(const dt_field *field, dt_bytes text) {
    switch (field->type) {
    case DT_TYPE_RAW:
        return text.data[0] == '{' || text.data[0] == '[';
    case DT_TYPE_VECTOR:
    case DT_TYPE_QUATERNION:
    case DT_TYPE_OBJECT:
    case DT_TYPE_ID_LIST:
    case DT_TYPE_OBJECT_LIST:
        return true;
    default:
        return false;
    }
}

static void write_json_text(writing *w, const dt_field *field, dt_bytes typed) {
    // Godot writes a vector as "(1.0, 2.0, 3.0)".
    char list[256];
    dt_bytes text = typed;
    if (text.size <= sizeof list && text.data[0] == '(' && text.data[text.size - 1] == ')') {
        text.data = memcpy(list, text.data, text.size);
        list[0] = '[';
        list[text.size - 1] = ']';
    }
    dt_loose_json json = {0};
    const dt_span *whole = dt_loose_scan(&json, text, w->limits);
    if (whole) {
        dt_loose_write(w->out, text, whole);
    } else {
        dt_bytes why = dt_findings_count(&json.findings) ? dt_findings_at(&json.findings, 0).message
                                                         : DT_LITERAL("It holds no value.");
        bool is_object = field->type == DT_TYPE_OBJECT || text.data[0] == '{';
        DT_NODE_ERROR(w->faults, w->node, "%s must be JSON, %s, not \"%.*s\". %.*s", field->name,
                      is_object ? "in curly brackets" : "a list in square brackets",
                      DT_QUOTE(typed), DT_PRINT(why));
    }
    dt_loose_free(&json);
}

static void write_number(writing *w, double number) {
    if (fabs(number) < EXACT_INTEGER_MAX) {
        dt_json_number(w->out, number);
    } else {
        DT_NODE_ERROR(
            w->faults, w->node,
            "%s has the number %g, which is too large to be kept exactly. Give it as text.",
            w->property, number);
    }
}

static void write_value(writing *w, const dt_field *field, const cJSON *value);

static void write_container(writing *w, const dt_field *field, const cJSON *container) {
    const dt_shape *shape = field ? field->shape : NULL;
    dt_field item = {field ? field->name : NULL, .shape = shape, .type = DT_TYPE_OBJECT};
    bool is_list = cJSON_IsArray(container);
    dt_buffer_add_char(w->out, is_list ? '[' : '{');
    for (const cJSON *value = container->child; value; value = value->next) {
        dt_bytes key = dt_string(value->string);
        dt_json_next(w->out);
        if (!is_list) {
            dt_json_text(w->out, key);
            DT_JSON_RAW(w->out, ":");
        }
        write_value(w, !shape ? NULL : is_list ? &item : dt_field_named(shape, key), value);
    }
    dt_buffer_add_char(w->out, is_list ? ']' : '}');
}

// `field` is NULL where the table does not say what the value is.
static void write_value(writing *w, const dt_field *field, const cJSON *value) {
    bool truth;
    dt_bytes text = trimmed(value->valuestring);
    if ((cJSON_IsBool(value) || (field && field->type == DT_TYPE_BOOL)) &&
        read_truth(value, &truth)) {
        dt_json_bool(w->out, truth);
    } else if (cJSON_IsNumber(value)) {
        write_number(w, value->valuedouble);
    } else if (field && text.size && takes_json(field, text)) {
        write_json_text(w, field, text);
    } else if (cJSON_IsString(value)) {
        dt_json_text(w->out, dt_string(value->valuestring));
    } else if (cJSON_IsNull(value)) {
        DT_JSON_RAW(w->out, "null");
    } else {
        write_container(w, field, value);
    }
}

// What of the node itself gives this field, or NULL if a property does.
static const char *source_of(const dt_field *field) {
    static const char *const sources[][2] = {{"id", "name"},
                                             {"position", "transform"},
                                             {"rotation", "transform"},
                                             {"parent", "place in the scene"}};
    for (size_t i = 0; i < DT_COUNT(sources); i++) {
        if (strcmp(field->name, sources[i][0]) == 0) {
            return sources[i][1];
        }
    }
    return NULL;
}

void dt_write_fields(dt_buffer *out, const dt_model *model, const struct aiNode *node,
                     const dt_limits *limits, dt_faults *faults) {
    for (const cJSON *value = first_property(model, node); value; value = value->next) {
        dt_bytes key = trimmed(value->string);
        const dt_field *field = dt_field_named(&dt_object_shape, key);
        if (field && source_of(field)) {
            DT_NODE_WARNING(faults, node,
                            "The property \"%.*s\" is ignored, since an object's %s comes from its "
                            "node's %s.",
                            DT_QUOTE(key), field->name, source_of(field));
        } else if (field) {
            writing w = {faults, node, limits, dt_json_key(out, field->name), field->name};
            write_value(&w, field, value);
        }
    }
}
