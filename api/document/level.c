// Reading a level for one world. First the body is read, which has only the world's own settings.
// The level's bag was checked as a new world at the level's scale, and serves as it is for such a
// one. For any other, the level's text is read again, so that it passes every check of an upload.
#include "api/json.h"
#include "api/present.h"
#include "document/reader.h"

enum { ITEMS_PER_STEP = 256, WORK_PER_MESH = 500 };

static const dt_bag_style whole = {.is_server = true};

static dt_bytes level_settings(const dt_level *level) {
    return dt_bag_bytes(dt_level_describe(level).document, DT_DOCUMENT_SETTINGS);
}

static double scale_of(dt_bytes bag) {
    dt_settings settings;
    dt_unpack(&dt_settings_shape, bag, 1, &settings);
    return settings.units_per_meter / 100;
}

void dt_write_settings_document(dt_buffer *out, dt_bytes settings, dt_bytes level_text) {
    DT_JSON_RAW(out, "{");
    dt_json_integer(DT_KEY(out, "schemaVersion"), DT_SCHEMA_VERSION);
    dt_present_bag(DT_KEY(out, "settings"), &dt_settings_shape, settings, whole);
    if (level_text.size) {
        dt_json_next(out);
        dt_buffer_add_bytes(out, level_text);
    }
}

dt_reader *dt_reader_create_for_level(dt_bytes body, dt_level *level, const dt_world *world,
                                      const dt_limits *limits) {
    dt_reader *reader = dt_reader_create(body, NULL, false, limits);
    if (reader) {
        reader->level = (dt_level_reading){level, world, .is_body = true};
        reader->reading.scale = scale_of(level_settings(level));
        dt_buffer_add_bytes(&reader->settings, level_settings(level));
    }
    return reader;
}

void dt_take_own_settings(dt_reader *reader, dt_bytes own) {
    dt_buffer_add_bytes(&reader->level.own_settings, own);
    dt_buffer_clear(&reader->settings);
    dt_bag_merge(&reader->settings, level_settings(reader->level.level), own);
    reader->failed |= reader->level.own_settings.failed;
}

dt_progress dt_read_level(dt_reader *reader) {
    dt_level_reading *own = &reader->level;
    dt_bytes settings = dt_buffer_bytes(&reader->settings);
    if (own->whole) {
        return dt_reader_step(own->whole);
    }
    if (reader->failed || reader->findings.counts[DT_SEVERITY_ERROR] ||
        (!dt_world_exists(own->world) &&
         scale_of(settings) == scale_of(level_settings(own->level)))) {
        return DT_DONE;
    }
    dt_write_settings_document(&own->text, settings, dt_level_describe(own->level).text);
    DT_JSON_RAW(&own->text, "}");
    own->whole = own->text.failed ? NULL
                                  : dt_reader_create(dt_buffer_bytes(&own->text), own->world, true,
                                                     reader->checker.limits);
    reader->failed = !own->whole;
    if (own->whole) {
        own->whole->level.level = own->level;
    }
    return own->whole ? DT_MORE : DT_DONE;
}

dt_progress dt_count_level_mesh(dt_reader *reader) {
    dt_level_reading *own = &reader->level;
    dt_mesh_view mesh;
    reader->checker.work += WORK_PER_MESH;
    if (!own->level || own->is_body || !dt_level_next_mesh(own->level, &own->mesh_place, &mesh)) {
        return DT_DONE;
    }
    dt_symbols_add(&reader->checker.symbols, DT_NAMESPACE_MESH, mesh.id);
    reader->meshes.mesh_total++;
    reader->meshes.triangle_total += (int64_t)dt_mesh_content_of(mesh.mesh).triangle_count;
    reader->meshes.json_total += mesh.json_bytes;
    return DT_MORE;
}

void dt_reader_lend_level(const dt_reader *reader, dt_applier *applier) {
    const dt_level_reading *own = &reader->level;
    if (own->level) {
        dt_applier_use_level(applier, own->level, dt_buffer_bytes(&own->own_settings),
                             dt_buffer_bytes(&(own->whole ? own->whole : reader)->settings));
    }
}

static bool is_list(const dt_field *field) {
    return field->type == DT_TYPE_OBJECT_LIST || field->type == DT_TYPE_ID_LIST;
}

static void begin_section(dt_level_writer *writer, const dt_bag_field *section, dt_buffer *out) {
    const dt_field *field = &dt_document_shape.fields[section->tag - 1];
    if (field->tag <= DT_DOCUMENT_SETTINGS || field->tag == DT_DOCUMENT_MESHES) {
        return;
    }
    if (is_list(field)) {
        DT_JSON_RAW(dt_json_key(out, field->name), "[");
        writer->list = field;
        writer->items = section->bytes;
    } else {
        dt_present_bag_members(out, &dt_document_shape, section->encoded, whole);
    }
}

dt_progress dt_level_writer_step(dt_level_writer *writer, dt_buffer *out) {
    for (int i = 0; i < ITEMS_PER_STEP; i++) {
        dt_bytes item;
        dt_bag_field section;
        if (writer->list && dt_items_next(&writer->items, &item)) {
            dt_json_next(out);
            if (writer->list->shape) {
                dt_present_bag(out, writer->list->shape, item, whole);
            } else {
                dt_json_text(out, item);
            }
        } else if (writer->list) {
            DT_JSON_RAW(out, "]");
            writer->list = NULL;
        } else if (dt_bag_next(&writer->document, &section)) {
            begin_section(writer, &section, out);
        } else {
            return DT_DONE;
        }
    }
    return DT_MORE;
}
