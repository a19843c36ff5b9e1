#include "api/json.h"
#include "codec/mesh_json.h"
#include "document/reader.h"

#include <float.h>
#include <stdlib.h>

enum { OUTLINE_BYTES_MAX = 64 * 1024, WORK_PER_MESH = 500 };

bool dt_mesh_outline_fits(dt_reader *reader) {
    const dt_span *mesh = dt_scan_spans(&reader->scanner);
    size_t bytes = 0;
    for (const dt_span *span = mesh; span < mesh + mesh->count; span++) {
        char first = reader->reading.text.data[span->start];
        bytes += span->key_end - span->key_start +
                 (first == '[' || first == '{' ? 2 : span->end - span->start);
    }
    // Or cJSON would be given the text as it stands, white space and all.
    reader->scanner.is_plain = false;
    if (bytes > OUTLINE_BYTES_MAX) {
        dt_value value = {.span = mesh,
                          .parent = dt_section_value(reader, DT_DOCUMENT_MESHES),
                          .index = reader->index};
        dt_report(&reader->reading, &value, DT_FINDING_WRONG_TYPE,
                  "A mesh must be an object with an id, vertices and triangles, and no more.");
        reader->stops = true;
    }
    return !reader->stops;
}

// False, and the reading stops, once the world would be over a limit.
static bool is_within_limits(dt_reader *reader, const dt_value *value, const char *advice) {
    const dt_mesh_reading *m = &reader->meshes;
    const dt_limits *limits = reader->checker.limits;
    double meshes_max = dt_document_shape.fields[DT_DOCUMENT_MESHES - 1].maximum;
    if (m->triangle_total > limits->triangles) {
        dt_report(
            &reader->reading, value, DT_FINDING_TOO_LARGE,
            "The world would have more than the %lld triangles that --max-triangles allows. %s",
            (long long)limits->triangles, advice);
    } else if (m->json_total > limits->document_bytes) {
        dt_report(&reader->reading, value, DT_FINDING_TOO_LARGE,
                  "The world's meshes would take more than the %lld bytes that "
                  "--max-document-bytes allows, so its export could not be applied. %s",
                  (long long)limits->document_bytes, advice);
    } else if ((double)m->mesh_total > meshes_max) {
        dt_report(&reader->reading, value, DT_FINDING_TOO_LARGE,
                  "The world would pass its limit of %.0f meshes. %s", meshes_max, advice);
    } else {
        return true;
    }
    reader->stops = true;
    return false;
}

static void count_text(dt_reader *reader, size_t more) {
    dt_mesh_reading *m = &reader->meshes;
    m->json_bytes += (int64_t)(m->text.size + more);
    m->json_total += (int64_t)(m->text.size + more);
    reader->failed |= m->text.failed;
    dt_buffer_clear(&m->text);
}

static void begin_list(dt_reader *reader, uint32_t tag) {
    dt_mesh_reading *m = &reader->meshes;
    const dt_span *span = m->lists[tag].span;
    m->list = tag;
    m->index = 0;
    m->scanner.limits = reader->checker.limits;
    m->scanner.findings = &reader->findings;
    dt_scan_start(&m->scanner, (dt_bytes){reader->reading.text.data, span->end}, span->start,
                  (dt_scan_plan){.level = 1});
    dt_bag_open(&reader->document, tag);
    m->list_start = dt_widen_length(&reader->document);
}

void dt_take_mesh(dt_reader *reader, dt_part part, const dt_value *value) {
    dt_mesh_reading *m = &reader->meshes;
    dt_checker *checker = &reader->checker;
    dt_mesh_fields fields = {0};
    dt_unpack_over(&dt_mesh_shape, dt_buffer_bytes(&reader->item), &fields);
    // So that a finding does not have the whole of it parsed.
    checker->reparsed = *value;
    const dt_symbol *symbol = dt_checker_declare(checker, DT_NAMESPACE_MESH, part, fields.id);
    checker->reparsed.node = NULL;
    if (!symbol || !DT_GIVEN(&fields, DT_MESH_VERTICES) || !DT_GIVEN(&fields, DT_MESH_TRIANGLES)) {
        return;
    }
    m->id = symbol->id;
    m->mesh = *value;
    m->lists[DT_MESH_VERTICES] = dt_value_member(&m->mesh, "vertices");
    m->lists[DT_MESH_TRIANGLES] = dt_value_member(&m->mesh, "triangles");
    m->fingerprint = 0;
    m->json_bytes = 0;
    m->mesh_total++;
    dt_json_text(&m->text, m->id);
    count_text(reader, sizeof DT_MESH_JSON_FRAME);
    dt_items_open(&reader->document);
    m->mesh_start = dt_widen_length(&reader->document);
    dt_bag_add_bytes(&reader->document, DT_MESH_ID, m->id);
    begin_list(reader, DT_MESH_VERTICES);
}

static void end_list(dt_reader *reader) {
    dt_mesh_reading *m = &reader->meshes;
    dt_buffer *document = &reader->document;
    dt_close_length(document, m->list_start);
    if (m->index % 3) {
        dt_report(&reader->reading, &m->lists[m->list], DT_FINDING_WRONG_TYPE,
                  "In mesh \"%.*s\", %s has %zu numbers, but needs three for each %s.",
                  DT_QUOTE(m->id), dt_mesh_shape.fields[m->list - 1].name, m->index,
                  m->list == DT_MESH_VERTICES ? "vertex" : "triangle");
        m->list = 0;
    } else if (m->list == DT_MESH_VERTICES) {
        m->vertex_count = m->index / 3;
        m->fingerprint = dt_hash((dt_bytes){0}, m->fingerprint + m->vertex_count);
        begin_list(reader, DT_MESH_TRIANGLES);
    } else {
        dt_bag_add_integer(document, DT_MESH_TAG_FINGERPRINT, (int64_t)(m->fingerprint | 1));
        dt_bag_add_integer(document, DT_MESH_TAG_JSON_BYTES, m->json_bytes);
        dt_close_length(document, m->mesh_start);
        m->list = 0;
        is_within_limits(reader, &m->mesh, "Simplify the meshes.");
    }
}

// What is not a plain number is read as any field would be: one in quotes will do. False after a
// finding.
static bool read_odd_item(dt_reader *reader, dt_value item, double *number) {
    static const dt_field any_number = {
        .tag = 1, .type = DT_TYPE_NUMBER, DT_RANGE(-DBL_MAX, DBL_MAX)};
    dt_mesh_reading *m = &reader->meshes;
    char first = reader->reading.text.data[item.span->start];
    if (item.span->key_end || first == '[' || first == '{') {
        dt_report(
            &reader->reading, &m->lists[m->list], DT_FINDING_WRONG_TYPE,
            "In mesh \"%.*s\", %s must be one flat list of numbers, as in [0, 1, 2, 2, 1, 3].",
            DT_QUOTE(m->id), dt_mesh_shape.fields[m->list - 1].name);
        return false;
    }
    if (!dt_tree_parse(&m->tree, &m->scanner, &item)) {
        reader->failed = true;
        return false;
    }
    dt_buffer_clear(&reader->item);
    dt_read_scalar(&reader->reading, &any_number, &item);
    reader->failed |= reader->item.failed;
    dt_bag_field read = {0};
    bool is_number = dt_bag_find(dt_buffer_bytes(&reader->item), any_number.tag, &read);
    *number = read.number;
    return is_number;
}

static bool is_in_range(dt_reader *reader, const dt_value *item, double number) {
    const dt_mesh_reading *m = &reader->meshes;
    if (m->list == DT_MESH_TRIANGLES) {
        if (number >= 0 && number < (double)m->vertex_count && number == (uint32_t)number) {
            return true;
        }
        dt_report(&reader->reading, item, DT_FINDING_OUT_OF_BOUNDS,
                  "In mesh \"%.*s\", triangles[%zu] is %.16g, which is none of its %zu vertices. "
                  "They count from 0.",
                  DT_QUOTE(m->id), item->index, number, m->vertex_count);
    } else if (item->index / 3 == DT_MESH_VERTICES_MAX) {
        dt_report(&reader->reading, item->parent, DT_FINDING_TOO_LARGE,
                  "The mesh \"%.*s\" has more than %d vertices. Remove those that are not used.",
                  DT_QUOTE(m->id), DT_MESH_VERTICES_MAX);
    } else if (number >= -DT_COORDINATE_MAX && number <= DT_COORDINATE_MAX) {
        return true;
    } else {
        dt_report(&reader->reading, item, DT_FINDING_OUT_OF_BOUNDS,
                  "In mesh \"%.*s\", vertices[%zu] must be from %.16g to %.16g, not %.16g.",
                  DT_QUOTE(m->id), item->index, -DT_COORDINATE_MAX, DT_COORDINATE_MAX, number);
    }
    return false;
}

static bool read_item(dt_reader *reader) {
    dt_mesh_reading *m = &reader->meshes;
    const dt_span *span = dt_scan_spans(&m->scanner);
    dt_value item = {.span = span, .parent = &m->lists[m->list], .index = m->index++};
    // The scanner has seen that a delimiter follows it.
    const char *text = reader->reading.text.data + span->start;
    bool is_plain = !span->key_end && !span->is_odd && *text >= '-' && *text <= '9';
    double number = is_plain ? strtod(text, NULL) : 0;
    if (!(is_plain || read_odd_item(reader, item, &number)) ||
        !is_in_range(reader, &item, number)) {
        return false;
    }
    union {
        float coordinate;
        uint32_t index;
        char bytes[sizeof(uint32_t)];
    } word;
    if (m->list == DT_MESH_VERTICES) {
        // Adding zero turns -0 into 0, so that equal content is equal bytes.
        word.coordinate = (float)number + 0.0F;
    } else {
        word.index = (uint32_t)number;
        m->triangle_total += m->index % 3 == 0;
    }
    dt_buffer_add(&reader->document, word.bytes, sizeof word);
    m->fingerprint = dt_hash((dt_bytes){word.bytes, sizeof word}, m->fingerprint);
    dt_json_flat_item(&m->text, dt_mesh_shape.fields[m->list - 1].type, word.bytes);
    count_text(reader, 1);
    return is_within_limits(reader, item.parent, "Simplify the meshes.");
}

// A mesh gets one finding, since a wrong exporter would make millions.
void dt_read_mesh_numbers(dt_reader *reader) {
    dt_mesh_reading *m = &reader->meshes;
    dt_scanned scanned = dt_scan_slice(reader, &m->scanner);
    if (scanned == DT_SCANNED_END) {
        end_list(reader);
    } else if (scanned == DT_SCANNED_VALUE && !read_item(reader)) {
        m->list = 0;
    }
}

dt_progress dt_count_world_mesh(dt_reader *reader) {
    dt_mesh_reading *m = &reader->meshes;
    dt_checker *checker = &reader->checker;
    dt_mesh_view kept;
    checker->work += WORK_PER_MESH;
    if (!checker->world || !m->mesh_total ||
        !dt_world_next_mesh(checker->world, &reader->mesh_place, &kept)) {
        return DT_DONE;
    }
    if ((kept.is_pinned || !checker->prune) &&
        !dt_symbols_find(&checker->symbols, DT_NAMESPACE_MESH, kept.id)) {
        m->mesh_total++;
        m->triangle_total += (int64_t)dt_mesh_content_of(kept.mesh).triangle_count;
        m->json_total += kept.json_bytes;
        is_within_limits(reader, dt_section_value(reader, DT_DOCUMENT_MESHES),
                         checker->prune ? "Remove the blockers that were put with other meshes."
                                        : "Apply with prune=true.");
    }
    return DT_MORE;
}

void dt_mesh_reading_free(dt_mesh_reading *meshes) {
    dt_buffer_free(&meshes->scanner.spans);
    dt_tree_free(&meshes->tree);
    dt_buffer_free(&meshes->text);
}
