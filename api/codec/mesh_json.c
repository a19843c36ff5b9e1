#include "codec/mesh_json.h"

#include "api/json.h"

#include <math.h>
#include <stdio.h>

enum { NUMBERS_PER_STEP = 8192, DECIMALS_MAX = 14, FLOAT_CHARS_MAX = 32 };

static void add_decimal(dt_buffer *out, int64_t digits, int decimals) {
    char text[FLOAT_CHARS_MAX];
    char *at = text + sizeof text;
    int64_t rest = digits < 0 ? -digits : digits;
    for (int place = 0; rest || place <= decimals; place++, rest /= 10) {
        if (place && place == decimals) {
            *--at = '.';
        }
        *--at = (char)('0' + rest % 10);
    }
    if (digits < 0) {
        *--at = '-';
    }
    dt_buffer_add(out, at, (size_t)(text + sizeof text - at));
}

// printf would take ten times as long to find the shortest form. Both numbers of the division are
// exact, so it gives what a reader gets from the decimal.
static void add_float(dt_buffer *out, float value) {
    double power = 1;
    for (int decimals = 0; decimals <= DECIMALS_MAX; decimals++) {
        double scaled = value * power;
        int64_t digits = (int64_t)(scaled + copysign(0.5, scaled));
        if ((float)((double)digits / power) == value) {
            add_decimal(out, digits, decimals);
            return;
        }
        power *= 10;
    }
    char text[FLOAT_CHARS_MAX];
    (void)snprintf(text, sizeof text, "%.9g", value);
    dt_buffer_add_bytes(out, dt_string(text));
}

void dt_json_flat_item(dt_buffer *out, dt_type type, const void *word) {
    float coordinate;
    uint32_t index;
    if (type == DT_TYPE_FLOAT_LIST) {
        memcpy(&coordinate, word, sizeof coordinate);
        add_float(out, coordinate);
    } else {
        memcpy(&index, word, sizeof index);
        dt_json_integer(out, index);
    }
}

void dt_mesh_writer_start(dt_mesh_writer *writer, dt_buffer *out, const dt_mesh_view *view) {
    *writer = (dt_mesh_writer){dt_mesh_hold(view->mesh)};
    // Growing it on the way would copy megabytes in one step.
    dt_buffer_reserve(out, (size_t)view->json_bytes + FLOAT_CHARS_MAX);
    DT_JSON_RAW(out, "{\"id\":");
    dt_json_text(out, view->id);
    DT_JSON_RAW(out, ",\"vertices\":[");
}

dt_progress dt_mesh_writer_step(dt_mesh_writer *writer, dt_buffer *out) {
    dt_mesh_content content = dt_mesh_content_of(writer->mesh);
    size_t coordinates = 3 * content.vertex_count;
    for (int i = 0; i < NUMBERS_PER_STEP; i++) {
        size_t at = writer->written++;
        if (at == coordinates) {
            DT_JSON_RAW(out, "],\"triangles\":[");
        }
        if (at == coordinates + 3 * content.triangle_count) {
            DT_JSON_RAW(out, "]}");
            dt_mesh_writer_end(writer);
            return DT_DONE;
        }
        dt_json_next(out);
        if (at < coordinates) {
            add_float(out, content.coordinates[at]);
        } else {
            dt_json_integer(out, content.indices[at - coordinates]);
        }
    }
    return DT_MORE;
}

void dt_mesh_writer_end(dt_mesh_writer *writer) {
    dt_mesh_release(writer->mesh);
    writer->mesh = NULL;
}
