// Finds the document's top-level members, then reads them in the order of their tags, which is the
// order in which they depend on each other.
#include "document/reader.h"

#include "codec/spelling.h"
#include "document/blockers.h"

#include <stdio.h>
#include <sys/param.h>

enum {
    // A list's items may nest as deeply as a request may, so that whatever was spawned can be
    // exported and read back.
    LEVELS_ABOVE_ITEMS = 2,
    LENGTH_BYTES = 5,
    EMPTY_OBJECT_BYTES_MAX = 1024,
    WORK_PER_VALUE = 200,
    WORK_PER_READ_BYTE = 10,
};

dt_scanned dt_scan_slice(dt_reader *reader, dt_scanner *scanner) {
    size_t before = scanner->at;
    dt_scanned scanned = dt_scan_next(scanner, DT_SCAN_SLICE_BYTES);
    reader->checker.work +=
        WORK_PER_VALUE + (MAX(scanner->at, before) - before) * DT_WORK_PER_SCANNED_BYTE;
    reader->stops |= scanned == DT_SCANNED_FAULT;
    reader->failed |= scanner->spans.failed;
    return scanned;
}

static void note_member(dt_reader *reader, const dt_span *span, const char *key) {
    dt_value member = {.span = span, .parent = &reader->root, .key = key};
    const dt_field *field = dt_field_named(&dt_document_shape, dt_string(key));
    if (!field) {
        if (!dt_spelt_like(dt_string(key), "$schema")) {
            dt_report_unknown(&reader->reading, &dt_document_shape, &member, NULL);
        }
        return;
    }
    if (reader->level.is_body && field->tag > DT_DOCUMENT_SETTINGS) {
        dt_report(
            &reader->reading, &member, DT_FINDING_UNKNOWN_FIELD,
            "With level=, the body may have only settings, and not %s. Put that in the level.",
            field->name);
        return;
    }
    dt_section *section = &reader->sections[field->tag];
    if (section->value.span) {
        dt_report_twice(&reader->reading, &member, field->name);
        return;
    }
    section->span = *span;
    (void)snprintf(section->key, sizeof section->key, "%s", key);
    section->value =
        (dt_value){.span = &section->span, .parent = &reader->root, .key = section->key};
}

static void outline_member(dt_reader *reader, const dt_span *span) {
    if (span->key_is_odd) {
        note_member(reader, span, "\xef\xbf\xbd");
        return;
    }
    cJSON *key = cJSON_ParseWithLength(reader->reading.text.data + span->key_start,
                                       span->key_end - span->key_start);
    if (key) {
        note_member(reader, span, key->valuestring);
    }
    reader->failed |= !key;
    cJSON_Delete(key);
}

static void end_outline(dt_reader *reader) {
    size_t root = reader->scanner.root;
    if (root == SIZE_MAX) {
        // An empty body makes an empty world, but a file that was left empty must not wipe one.
        if (reader->checker.prune) {
            dt_report(&reader->reading, &reader->root, DT_FINDING_SYNTAX,
                      "The document is empty. For a world with nothing in it, write {}.");
        }
        return;
    }
    reader->root_span.start = (uint32_t)root;
    char first = reader->reading.text.data[root];
    if (first != '{' && (first != '[' || reader->index)) {
        dt_report(&reader->reading, &reader->root, DT_FINDING_WRONG_TYPE,
                  "A document must be an object, as in {\"objects\": [...]}, not %s.",
                  first == '['   ? "a list"
                  : first == '"' ? "a text"
                                 : "a single value");
        reader->stops = true;
    }
}

dt_progress dt_read_outline(dt_reader *reader) {
    if (!reader->stage_has_begun) {
        dt_scan_start(&reader->scanner, reader->reading.text, 0,
                      (dt_scan_plan){.level = 1, .extra_nesting = LEVELS_ABOVE_ITEMS});
    }
    dt_scanned scanned = dt_scan_slice(reader, &reader->scanner);
    if (scanned == DT_SCANNED_END) {
        end_outline(reader);
        return DT_DONE;
    }
    if (scanned == DT_SCANNED_VALUE) {
        reader->index++;
        if (dt_scan_spans(&reader->scanner)->key_end) {
            outline_member(reader, dt_scan_spans(&reader->scanner));
        }
    }
    return DT_MORE;
}

const dt_value *dt_section_value(const dt_reader *reader, uint32_t tag) {
    return reader->sections[tag].value.span ? &reader->sections[tag].value : &reader->root;
}

size_t dt_widen_length(dt_buffer *document) {
    dt_buffer_add(document, (char[LENGTH_BYTES]){0}, LENGTH_BYTES - 1);
    return document->size;
}

void dt_close_length(dt_buffer *document, size_t start) {
    size_t size = document->size - start;
    for (size_t i = 0; i < LENGTH_BYTES && !document->failed; i++, size >>= 7) {
        document->data[start - LENGTH_BYTES + i] =
            (char)((size & 0x7f) | (i < LENGTH_BYTES - 1 ? 0x80 : 0));
    }
}

static void read_item(dt_reader *reader, const dt_field *field, dt_value *value) {
    const dt_value *list = value->parent;
    value->index = reader->index++;
    if ((double)value->index >= field->maximum) {
        dt_report(&reader->reading, list, DT_FINDING_TOO_LARGE,
                  "%s has more than its limit of %.0f items. Remove some.", field->name,
                  field->maximum);
        reader->stops = true;
        return;
    }
    if (field->is_new) {
        reader->reading.new_feature = field->name;
    }
    if (!field->shape) {
        dt_read_id_item(&reader->reading, field, value);
    } else {
        dt_read_members(&reader->reading, field->shape, value, (dt_read_options){0});
    }
    if (field->tag == DT_DOCUMENT_BLOCKERS) {
        dt_check_blocker(&reader->reading, value, dt_buffer_bytes(&reader->item));
    }
    if (reader->item.size && !reader->item.failed) {
        dt_take_item(reader, field->tag, value);
    }
}

static void take_version(dt_reader *reader, const dt_value *value) {
    dt_bag_field stamp;
    if (!dt_bag_find(dt_buffer_bytes(&reader->item), DT_DOCUMENT_SCHEMA_VERSION, &stamp)) {
        return;
    }
    if (stamp.integer > DT_SCHEMA_VERSION) {
        // What a newer version allows would only be noise here.
        dt_findings_reset(&reader->findings, DT_FINDINGS_MAX);
        dt_report(&reader->reading, value, DT_FINDING_NEWER_SCHEMA,
                  "schemaVersion is %.16g, but this build reads up to %d. Use a newer Detent.",
                  cJSON_IsNumber(value->node) ? value->node->valuedouble : (double)stamp.integer,
                  DT_SCHEMA_VERSION);
        reader->stops = true;
    }
}

static void check_settings(dt_reader *reader, const dt_value *value) {
    const dt_world *world = reader->checker.world;
    dt_settings settings = {.clock = world ? dt_world_settings(world)->clock : DT_CLOCK_REAL};
    dt_unpack_over(&dt_settings_shape, dt_buffer_bytes(&reader->settings), &settings);
    if (DT_GIVEN(&settings, DT_SETTINGS_SEED) && settings.clock == DT_CLOCK_REAL) {
        dt_value seed = dt_value_member(value, "seed");
        dt_report(&reader->reading, &seed, DT_FINDING_FORESEEABLE_ROLLS,
                  "seed makes every match roll the same, so players can learn what comes next. "
                  "Remove it from a world that is played.");
    }
    if (settings.view_distance > 0 && settings.trust_player_pose) {
        dt_value distance = dt_value_member(value, "viewDistance");
        dt_report(&reader->reading, &distance, DT_FINDING_UNGUARDED_VIEW,
                  "viewDistance hides nothing under trustPlayerPose, since a changed client can "
                  "say that it is anywhere. Have a server send the poses.");
    }
}

static void read_whole(dt_reader *reader, const dt_field *field, const dt_value *value) {
    dt_read_field(&reader->reading, field, value);
    dt_bytes read = dt_buffer_bytes(&reader->item);
    if (field->tag == DT_DOCUMENT_SCHEMA_VERSION) {
        take_version(reader, value);
    } else if (field->tag == DT_DOCUMENT_SETTINGS) {
        reader->has_settings = read.size > 0;
        if (reader->level.is_body) {
            dt_take_own_settings(reader, dt_bag_bytes(read, field->tag));
        } else {
            dt_buffer_add_bytes(&reader->settings, dt_bag_bytes(read, field->tag));
        }
        check_settings(reader, value);
    } else {
        dt_buffer_add_bytes(&reader->document, read);
    }
}

dt_progress dt_read_section(dt_reader *reader, uint32_t tag) {
    const dt_section *section = &reader->sections[tag];
    if (!section->value.span) {
        return DT_DONE;
    }
    if (reader->meshes.list) {
        dt_read_mesh_numbers(reader);
        return DT_MORE;
    }
    const dt_field *field = &dt_document_shape.fields[tag - 1];
    bool is_bulk = tag == DT_DOCUMENT_MESHES;
    bool takes_list = field->type == DT_TYPE_OBJECT_LIST || field->type == DT_TYPE_ID_LIST;
    bool is_list = takes_list && reader->reading.text.data[section->span.start] == '[';
    if (takes_list && !is_list &&
        section->span.end - section->span.start > EMPTY_OBJECT_BYTES_MAX) {
        dt_report_type(&reader->reading, &section->value, "a list in square brackets");
        return DT_DONE;
    }
    if (!reader->stage_has_begun) {
        reader->index = 0;
        dt_scan_start(&reader->scanner, (dt_bytes){reader->reading.text.data, section->span.end},
                      section->span.start,
                      (dt_scan_plan){.level = is_list,
                                     .levels_within = is_bulk ? 1 : DT_SCAN_DEPTH_MAX,
                                     .is_bulk = is_bulk,
                                     .extra_nesting = is_list ? LEVELS_ABOVE_ITEMS - 1 : -1});
        if (is_list) {
            dt_bag_open(&reader->document, tag);
            reader->list_start = dt_widen_length(&reader->document);
        }
    }
    dt_scanned scanned = dt_scan_slice(reader, &reader->scanner);
    if (scanned == DT_SCANNED_END && is_list) {
        dt_close_length(&reader->document, reader->list_start);
    }
    if (scanned != DT_SCANNED_VALUE) {
        return scanned == DT_SCANNED_PAUSE ? DT_MORE : DT_DONE;
    }
    dt_value value = is_list ? (dt_value){.parent = &section->value} : section->value;
    if (is_bulk && !dt_mesh_outline_fits(reader)) {
        return DT_DONE;
    }
    if (!dt_tree_parse(&reader->tree, &reader->scanner, &value)) {
        reader->failed = true;
        return DT_DONE;
    }
    reader->checker.work +=
        (is_bulk ? reader->tree.plain.size : value.span->end - value.span->start) *
        WORK_PER_READ_BYTE;
    dt_buffer_clear(&reader->item);
    if (is_list) {
        read_item(reader, field, &value);
    } else {
        read_whole(reader, field, &value);
    }
    reader->failed |= reader->item.failed;
    return DT_MORE;
}
