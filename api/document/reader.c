// The stages of reading a document, and the slicing of them into short steps.
#include "document/reader.h"

#include "api/crypto.h"
#include "document/blockers.h"

#include <stdlib.h>

enum { WORK_PER_STEP = 300 * 1000, WORK_PER_WORLD_ITEM = 500, WORK_PER_DECODED_BYTE = 4 };

static dt_progress decode(dt_reader *reader) {
    dt_progress progress = dt_source_step(&reader->source, DT_SCAN_SLICE_BYTES, &reader->findings);
    reader->checker.work += (size_t)DT_SCAN_SLICE_BYTES * WORK_PER_DECODED_BYTE;
    reader->reading.text = reader->source.text;
    reader->failed |= reader->source.decoded.failed;
    reader->stops = dt_findings_total(&reader->findings) > 0;
    return progress;
}

// Every earlier version reads as it is, so none needs a migration.
static dt_progress settle_version(dt_reader *reader) {
    // A bag is seldom longer than its text, and growing it later would copy megabytes in one step.
    dt_buffer_reserve(&reader->document, reader->reading.text.size);
    dt_bag_add_integer(&reader->document, DT_DOCUMENT_SCHEMA_VERSION, DT_SCHEMA_VERSION);
    return DT_DONE;
}

static dt_settings settings_of(const dt_reader *reader) {
    dt_settings settings;
    dt_unpack(&dt_settings_shape, dt_buffer_bytes(&reader->settings), reader->reading.scale,
              &settings);
    return settings;
}

static dt_progress settle_settings(dt_reader *reader) {
    const dt_world *world = reader->checker.world;
    if (world && !reader->has_settings && !reader->checker.prune) {
        dt_buffer_add_bytes(&reader->settings, dt_world_describe(world).settings_bag);
    }
    reader->failed |= reader->settings.failed;
    reader->reading.scale = settings_of(reader).units_per_meter / 100;
    if (reader->settings.size) {
        dt_bag_add_bytes(&reader->document, DT_DOCUMENT_SETTINGS,
                         dt_buffer_bytes(&reader->settings));
    }
    return DT_DONE;
}

// The next preset of a walk that a stage makes through `presets`, or none.
static dt_bytes next_preset(dt_reader *reader, const dt_presets *presets) {
    reader->preset_link =
        reader->stage_has_begun ? reader->preset_link->next : presets->in_order.first;
    dt_bytes bag = reader->preset_link ? dt_preset_bag(reader->preset_link) : (dt_bytes){0};
    reader->checker.work += WORK_PER_WORLD_ITEM + bag.size;
    return bag;
}

static dt_progress inherit_preset(dt_reader *reader) {
    const dt_world *world = reader->checker.world;
    if (!world || reader->checker.prune) {
        return DT_DONE;
    }
    dt_bytes kept = next_preset(reader, dt_world_describe(world).presets);
    if (!kept.size) {
        return DT_DONE;
    }
    dt_bytes listed = dt_presets_find(&reader->presets, dt_bag_bytes(kept, DT_FIELD_ID));
    reader->presets_changed |= listed.size && !dt_bytes_equal(listed, kept);
    reader->failed |= !listed.size && !dt_presets_put(&reader->presets, kept);
    double limit = dt_document_shape.fields[DT_DOCUMENT_PRESETS - 1].maximum;
    if ((double)reader->presets.in_order.count > limit) {
        dt_report(&reader->reading, dt_section_value(reader, DT_DOCUMENT_PRESETS),
                  DT_FINDING_TOO_LARGE,
                  "The world would pass its limit of %.0f presets. Apply with prune=true.", limit);
        reader->stops = true;
    }
    return DT_MORE;
}

// What the document does not list can be broken only by its presets, so findings go there.
static void select_unlisted(dt_reader *reader, const dt_shape *shape, dt_bytes id) {
    reader->checker.part = (dt_part){shape, dt_section_value(reader, DT_DOCUMENT_PRESETS)};
    reader->checker.id = id;
}

static dt_progress check_preset(dt_reader *reader) {
    dt_bytes bag = next_preset(reader, &reader->presets);
    if (!bag.size) {
        return DT_DONE;
    }
    dt_bytes id = dt_bag_bytes(bag, DT_FIELD_ID);
    const dt_symbol *symbol = dt_symbols_find(&reader->checker.symbols, DT_NAMESPACE_PRESET, id);
    if (symbol) {
        dt_checker_select(&reader->checker, symbol);
    } else {
        select_unlisted(reader, &dt_preset_shape, id);
    }
    if (symbol || reader->presets_changed) {
        dt_check_preset(&reader->checker, bag, symbol);
    }
    return DT_MORE;
}

static dt_progress check_world_object(dt_reader *reader) {
    dt_checker *checker = &reader->checker;
    if (!checker->world || !(checker->prune || reader->presets_changed)) {
        return DT_DONE;
    }
    const dt_object *object = dt_world_object_after(
        checker->world, reader->world_object ? dt_object_id(reader->world_object) : (dt_bytes){0});
    reader->world_object = object;
    if (!object) {
        return DT_DONE;
    }
    checker->work += WORK_PER_WORLD_ITEM;
    dt_bytes id = dt_object_id(object);
    bool is_single = dt_object_origin(object) == DT_ORIGIN_SINGLE;
    if (checker->prune && is_single) {
        dt_symbols_note_tags(&checker->symbols, dt_object_design(object)->fields.tags);
    } else if (!checker->prune && !is_single &&
               !dt_symbols_find(&checker->symbols, DT_NAMESPACE_OBJECT, id)) {
        select_unlisted(reader, &dt_object_shape, id);
        dt_buffer_clear(&reader->item);
        dt_object_authored(object, &reader->item);
        reader->failed |= reader->item.failed;
        dt_check_object(checker, NULL, &reader->item);
    }
    return DT_MORE;
}

static dt_progress check_gather_slack(dt_reader *reader) {
    dt_settings settings = settings_of(reader);
    dt_check_gather_slack(&reader->checker, &settings);
    return DT_DONE;
}

static dt_progress locate(dt_reader *reader) {
    reader->checker.work += (size_t)DT_SCAN_SLICE_BYTES * DT_WORK_PER_SCANNED_BYTE;
    return dt_findings_locate(&reader->findings, reader->reading.text, DT_SCAN_SLICE_BYTES);
}

// A stage is a function of the reader or of the checker, or the reading of a section.
typedef struct stage {
    dt_progress (*run)(dt_reader *reader);
    dt_progress (*check)(dt_checker *checker);
    uint32_t section;
} stage;

static const stage stages[] = {
    {decode},
    {dt_read_outline},
    {.section = DT_DOCUMENT_SCHEMA_VERSION},
    {settle_version},
    {.section = DT_DOCUMENT_SETTINGS},
    {settle_settings},
    {.section = DT_DOCUMENT_CUSTOM},
    {.section = DT_DOCUMENT_PUBLIC},
    {.section = DT_DOCUMENT_PRESETS},
    {inherit_preset},
    {check_preset},
    {.section = DT_DOCUMENT_BLOCKERS},
    {.section = DT_DOCUMENT_DESTROYED},
    {.section = DT_DOCUMENT_OBJECTS},
    {.section = DT_DOCUMENT_ACTORS},
    {.section = DT_DOCUMENT_TIMERS},
    {.section = DT_DOCUMENT_MESHES},
    {dt_count_level_mesh},
    {dt_count_world_mesh},
    {.section = DT_DOCUMENT_DESTROYED_BLOCKERS},
    {dt_count_world_blocker},
    {.section = DT_DOCUMENT_CONSUMERS},
    {.section = DT_DOCUMENT_ONCE_IDS},
    {.section = DT_DOCUMENT_ROLLS},
    {.section = DT_DOCUMENT_REVOCATIONS},
    {.section = DT_DOCUMENT_CLOSED},
    {check_world_object},
    {.check = dt_check_next_references},
    {.check = dt_search_for_cycles},
    {.check = dt_check_next_costs},
    {check_gather_slack},
    {locate},
};

dt_reader *dt_reader_create(dt_bytes text, const dt_world *world, bool prune,
                            const dt_limits *limits) {
    dt_reader *reader = calloc(1, sizeof *reader);
    if (!reader || !dt_random(&reader->checker.symbols.seed, sizeof reader->checker.symbols.seed)) {
        free(reader);
        return NULL;
    }
    reader->root.span = &reader->root_span;
    dt_findings_reset(&reader->findings, DT_FINDINGS_MAX);
    dt_source_start(&reader->source, text);
    reader->scanner.limits = limits;
    reader->scanner.findings = &reader->findings;
    reader->reading = (dt_reading){
        .findings = &reader->findings, .out = &reader->item, .scale = 1, .clamps = true};
    dt_checker *checker = &reader->checker;
    checker->reading = &reader->reading;
    checker->limits = limits;
    checker->presets = &reader->presets;
    checker->bags = &reader->document;
    checker->cache = reader->cache;
    checker->prune = prune;
    checker->world = world && dt_world_exists(world) ? world : NULL;
    return reader;
}

dt_progress dt_reader_step(dt_reader *reader) {
    const size_t last = DT_COUNT(stages) - 1;
    for (reader->checker.work = 0; reader->stage <= last;) {
        if (reader->checker.work >= WORK_PER_STEP) {
            return DT_MORE;
        }
        const stage *next = &stages[reader->stage];
        dt_progress progress = next->run     ? next->run(reader)
                               : next->check ? next->check(&reader->checker)
                                             : dt_read_section(reader, next->section);
        reader->failed |= reader->document.failed || dt_checker_failed(&reader->checker);
        reader->stage_has_begun = progress == DT_MORE;
        if ((reader->stops || reader->failed) && reader->stage < last) {
            reader->stage = last;
        } else if (progress == DT_DONE) {
            reader->stage++;
        }
    }
    return reader->level.is_body ? dt_read_level(reader) : DT_DONE;
}

void dt_reader_destroy(dt_reader *reader) {
    if (!reader) {
        return;
    }
    dt_reader_destroy(reader->level.whole);
    dt_buffer_free(&reader->level.text);
    dt_buffer_free(&reader->level.own_settings);
    dt_checker_free(&reader->checker);
    dt_presets_free(&reader->presets);
    dt_findings_free(&reader->findings);
    dt_tree_free(&reader->tree);
    dt_buffer_free(&reader->source.decoded);
    dt_buffer_free(&reader->scanner.spans);
    dt_mesh_reading_free(&reader->meshes);
    dt_buffer_free(&reader->item);
    dt_buffer_free(&reader->document);
    dt_buffer_free(&reader->settings);
    free(reader);
}

bool dt_reader_result(const dt_reader *reader, dt_bytes *document, dt_problem *problem) {
    reader = reader->level.whole ? reader->level.whole : reader;
    *document = reader->level.is_body ? dt_level_describe(reader->level.level).document
                                      : dt_buffer_bytes(&reader->document);
    return reader->failed ? dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.")
                          : dt_findings_verdict(&reader->findings, false, problem);
}

// A level's warnings were given when it was put.
const dt_findings *dt_reader_findings(const dt_reader *reader) {
    const dt_reader *whole = reader->level.whole;
    return &(whole && whole->findings.counts[DT_SEVERITY_ERROR] ? whole : reader)->findings;
}

const char *dt_reader_new_feature(const dt_reader *reader) {
    return reader->reading.new_feature;
}
