// Checks a preset or an object once its presets are layered under it.
#include "document/checker.h"

#include "api/json.h"
#include "api/present.h"
#include "codec/spelling.h"

enum {
    KEY_BYTES_MAX = 16 * 1024,
    // An entry is at most this, plus the bytes of its bags as if each were escaped.
    ENTRY_FIXED_BYTES = 640,
    ESCAPE_BYTES = 6,
    WORK_PER_DESIGN = 2000,
    WORK_PER_NAME = 1000,
    NAMES_OFFERED_MAX = 500,
};

static void report_unknown_preset(dt_checker *checker, const char *key, dt_bytes parent) {
    dt_nearest nearest = {parent};
    dt_nearest_offer(&nearest, DT_LITERAL("hold"));
    for (int kind = 0; kind < DT_KINDS_COUNT; kind++) {
        dt_nearest_offer(&nearest, dt_string(dt_name(&dt_kind_names, kind)));
    }
    bool is_shown = dt_findings_have_room(checker->reading->findings, DT_FINDING_UNKNOWN_PRESET);
    const dt_link *link = is_shown ? checker->presets->in_order.first : NULL;
    for (int count = 0; link && count < NAMES_OFFERED_MAX; count++, link = link->next) {
        dt_nearest_offer(&nearest, dt_bag_bytes(dt_preset_bag(link), DT_FIELD_ID));
        checker->work += WORK_PER_NAME;
    }
    if (dt_nearest_is_close(&nearest)) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, key), DT_FINDING_UNKNOWN_PRESET,
                          "there is no preset \"%.*s\". Did you mean \"%.*s\"?", DT_QUOTE(parent),
                          DT_QUOTE(nearest.name));
    } else {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, key), DT_FINDING_UNKNOWN_PRESET,
                          "there is no preset \"%.*s\". Add it to the document's presets, or use "
                          "instant, hold, toggle, door, lever, pickup, counter or zone.",
                          DT_QUOTE(parent));
    }
}

// Layers into `checker->resolved`. A chain that breaks at a preset is reported there alone.
static bool layer(dt_checker *checker, dt_bytes authored, uint32_t parent_tag) {
    dt_bytes parent = dt_bag_bytes(authored, parent_tag);
    if (!parent.size) {
        checker->has_broken_preset |= parent_tag == DT_FIELD_EXTENDS;
        return false;
    }
    dt_layering layering = dt_presets_layer(checker->presets, authored, &checker->resolved);
    checker->failed |= checker->resolved.failed;
    checker->work += WORK_PER_DESIGN + checker->resolved.size;
    if (layering == DT_LAYERED) {
        dt_kind kind = dt_kind_of(dt_buffer_bytes(&checker->resolved));
        if (kind >= DT_FIRST_NEW_KIND) {
            checker->reading->new_feature = dt_name(&dt_kind_names, kind);
        } else if (!dt_preset_is_reserved(parent) &&
                   !dt_presets_find(checker->presets, parent).size) {
            checker->reading->new_feature = DT_BUILT_IN_PREFIX;
        }
        return !checker->resolved.failed;
    }
    const char *key = dt_object_shape.fields[parent_tag - 1].name;
    bool is_preset = parent_tag == DT_FIELD_EXTENDS;
    if (layering == DT_LAYERING_CYCLE && (is_preset || !checker->has_broken_preset)) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, key), DT_FINDING_PRESET_CYCLE,
                          "the chain through \"%.*s\" loops, or is more than %d presets long. Make "
                          "it end at a built-in preset.",
                          DT_QUOTE(parent), DT_PRESET_CHAIN_MAX);
    } else if (!dt_presets_find(checker->presets, parent).size) {
        report_unknown_preset(checker, key, parent);
    }
    checker->has_broken_preset |= is_preset;
    return false;
}

static void check_kind(dt_checker *checker, dt_bytes authored, dt_kind kind) {
    for (dt_bag_field value; dt_bag_next(&authored, &value);) {
        const dt_field *field = &dt_object_shape.fields[value.tag - 1];
        if (dt_kind_has(kind, value.tag)) {
            continue;
        }
        const char *owners[DT_KINDS_COUNT];
        for (int owner = 0; owner < DT_KINDS_COUNT; owner++) {
            owners[owner] = field->kinds & 1U << owner ? dt_name(&dt_kind_names, owner) : "";
        }
        char list[DT_FINDING_BYTES_MAX / 4];
        dt_names_list(&(dt_names){owners, DT_KINDS_COUNT}, list, sizeof list);
        dt_checker_report(checker, DT_MEMBER_OF(NULL, field->name), DT_FINDING_UNKNOWN_FIELD,
                          "%s is a field of a %s, but the kind is %s. Remove it, or change the "
                          "preset.",
                          field->name, list, dt_name(&dt_kind_names, kind));
    }
}

void dt_check_preset(dt_checker *checker, dt_bytes preset, const dt_symbol *symbol) {
    dt_check_distinct_ids(checker, preset);
    if (layer(checker, preset, DT_FIELD_EXTENDS)) {
        dt_kind kind = dt_kind_of(dt_buffer_bytes(&checker->resolved));
        check_kind(checker, preset, kind);
        if (symbol) {
            dt_clamp_preset(checker, kind, preset, dt_checker_bag(checker, symbol));
        }
    }
}

// The state is a new object's, so that the answer does not change as the game goes on.
static void check_entry_size(dt_checker *checker, const dt_definition *fields, dt_kind kind,
                             dt_bytes prompt) {
    dt_entry entry = {.id = checker->id,
                      .kind = kind,
                      .state = {.serial = 1},
                      .name = fields->name,
                      .prompt = prompt,
                      .tags = fields->tags,
                      .item = fields->item,
                      .custom = fields->custom,
                      .public_json = fields->public_json,
                      .position = fields->position,
                      .facing = fields->facing,
                      .has_position = DT_GIVEN(fields, DT_FIELD_POSITION),
                      .has_facing = DT_GIVEN(fields, DT_FIELD_FACING),
                      .range = fields->range,
                      .positions = dt_kind_has(kind, DT_FIELD_POSITIONS) ? fields->positions : 0};
    dt_buffer *json = &checker->scratch;
    dt_buffer_clear(json);
    DT_JSON_RAW(json, "{");
    dt_present_entry_members(json, &entry, true);
    DT_JSON_RAW(json, "}");
    checker->failed |= json->failed;
    checker->work += json->size;
    if ((int64_t)json->size > checker->limits->entry_bytes) {
        dt_checker_report(checker, NULL, DT_FINDING_TOO_LARGE,
                          "the entry is %zu bytes, over the %lld that --max-entry-bytes allows. "
                          "Shorten custom, public or tags.",
                          json->size, (long long)checker->limits->entry_bytes);
    }
}

static bool entry_surely_fits(const dt_checker *checker, size_t bag_bytes) {
    size_t most = ENTRY_FIXED_BYTES + ESCAPE_BYTES * (checker->id.size + bag_bytes);
    return (int64_t)most <= checker->limits->entry_bytes;
}

static void check_design(dt_checker *checker, const dt_symbol *symbol, const dt_design *design,
                         dt_buffer *object) {
    const dt_definition *fields = &design->fields;
    if (!entry_surely_fits(checker, design->resolved.size)) {
        check_entry_size(checker, fields, design->kind, design->prompt);
    }
    dt_symbols_note_tags(&checker->symbols, fields->tags);
    if (symbol || design->kind_row->is_bounded) {
        dt_check_bounds(checker, design, object);
    }
    dt_check_area(checker, design);
    dt_check_own_moves(checker, design);
    if (!symbol) {
        return;
    }
    if (design->command_count && fields->range > checker->largest_range) {
        checker->largest_range = fields->range;
        checker->farthest_reaching = symbol;
    }
    dt_check_commands(checker, design);
}

// False if the object could not be made into a design.
static bool check_in_full(dt_checker *checker, const dt_symbol *symbol, dt_buffer *object) {
    dt_bytes authored = dt_buffer_bytes(object);
    dt_check_distinct_ids(checker, authored);
    if (!layer(checker, authored, DT_FIELD_PRESET)) {
        return false;
    }
    dt_bytes resolved = dt_buffer_bytes(&checker->resolved);
    check_kind(checker, authored, dt_kind_of(resolved));
    size_t commands = dt_items_count(dt_bag_bytes(resolved, DT_FIELD_COMMANDS));
    if ((int64_t)commands > checker->limits->commands) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, "commands"), DT_FINDING_TOO_LARGE,
                          "there are %zu commands, over the %lld that --max-commands allows. "
                          "Remove some.",
                          commands, (long long)checker->limits->commands);
        return false;
    }
    dt_design *design = dt_design_create(resolved, checker->reading->scale);
    if (!design) {
        checker->failed = true;
        return false;
    }
    checker->work += commands * (WORK_PER_DESIGN + resolved.size);
    check_design(checker, symbol, design, object);
    dt_design_destroy(design);
    return true;
}

// Writes all of the object that a check other than the entry's size depends on. Returns whether
// it may name another object or a tag.
static bool write_cache_key(dt_buffer *out, dt_bytes authored) {
    bool names_others = false;
    dt_buffer_clear(out);
    for (dt_bag_field field; dt_bag_next(&authored, &field);) {
        switch (field.tag) {
        case DT_FIELD_ID:
        case DT_FIELD_NAME:
        case DT_FIELD_FACING:
        case DT_FIELD_ROTATION:
        case DT_FIELD_PARENT:
        case DT_FIELD_CUSTOM:
        case DT_FIELD_PUBLIC:
        case DT_FIELD_STATE:
            break;
        case DT_FIELD_POSITION:
        case DT_FIELD_ITEM:
            dt_bag_add_integer(out, field.tag, 1);
            break;
        default:
            names_others |= field.tag == DT_FIELD_REQUIRES || field.tag == DT_FIELD_EFFECTS ||
                            field.tag == DT_FIELD_VARIANTS || field.tag == DT_FIELD_COMMANDS ||
                            field.tag == DT_FIELD_COST || field.tag == DT_FIELD_AUTO_CLOSE_WHEN;
            dt_buffer_add_bytes(out, field.encoded);
        }
    }
    return names_others;
}

// Remembers the object as sound if checking it finds nothing. Returns whether it has effects.
static bool check_and_remember(dt_checker *checker, const dt_symbol *symbol, dt_buffer *object,
                               dt_cached_check *cached) {
    size_t before = dt_findings_total(checker->reading->findings);
    if (!check_in_full(checker, symbol, object)) {
        return false;
    }
    bool has_effects = dt_bag_bytes(dt_buffer_bytes(&checker->resolved), DT_FIELD_EFFECTS).size;
    if (cached && symbol && object->size <= KEY_BYTES_MAX &&
        dt_findings_total(checker->reading->findings) == before) {
        write_cache_key(&cached->key, dt_buffer_bytes(object));
        checker->failed |= cached->key.failed;
        // An inherited field that this object replaces may be larger, and show in the next one.
        dt_buffer_clear(&checker->scratch);
        dt_presets_layer(checker->presets, dt_buffer_bytes(&cached->key), &checker->scratch);
        cached->resolved_size = checker->scratch.size;
        cached->has_effects = has_effects;
        cached->has_tags = dt_bag_bytes(dt_buffer_bytes(&checker->resolved), DT_FIELD_TAGS).size;
    }
    return has_effects;
}

void dt_check_object(dt_checker *checker, dt_symbol *symbol, dt_buffer *object) {
    bool names_others = write_cache_key(&checker->scratch, dt_buffer_bytes(object));
    dt_bytes key = dt_buffer_bytes(&checker->scratch);
    checker->failed |= checker->scratch.failed;
    dt_cached_check *cached =
        checker->cache ? &checker->cache[dt_hash(key, 0) % DT_CHECK_CACHE_SIZE] : NULL;
    if (cached && key.size && dt_bytes_equal(dt_buffer_bytes(&cached->key), key) &&
        entry_surely_fits(checker, cached->resolved_size + object->size)) {
        names_others |= cached->has_effects;
        if (cached->has_tags) {
            dt_symbols_note_tags(&checker->symbols,
                                 dt_inherited(checker->presets, key, DT_FIELD_TAGS));
        }
    } else {
        names_others |= check_and_remember(checker, symbol, object, cached);
    }
    if (symbol && (names_others || dt_is_in_chain(checker, dt_buffer_bytes(object)))) {
        dt_list_append(&checker->to_check, &symbol->link);
    }
}

void dt_check_gather_slack(dt_checker *checker, const dt_settings *settings) {
    dt_profile profile;
    dt_unpack(&dt_profile_shape, settings->detection, checker->reading->scale, &profile);
    double needed = checker->largest_range + profile.max_speed * (double)profile.gather_ms / 1000;
    // The margin forgives rounding in a world that is scaled.
    if (checker->farthest_reaching && profile.radius < needed * (1 - 1e-9)) {
        dt_checker_select(checker, checker->farthest_reaching);
        dt_checker_report(checker, DT_MEMBER_OF(NULL, "range"), DT_FINDING_GATHER_SLACK,
                          "range is %g, so a running actor can be in reach before the object is "
                          "gathered for focus. Raise settings.detection.radius from %g to %g, or "
                          "lower the range.",
                          checker->largest_range, profile.radius, needed);
    }
}
