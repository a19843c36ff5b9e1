// A world's settings and its presets.
#include "state/collections.h"
#include "state/heartbeats.h"

static bool apply_settings(dt_world *world, const void *stored) {
    const dt_settings_record *record = stored;
    if (!dt_block_set(world, &world->settings_bag, record->settings) ||
        !dt_block_set(world, &world->custom, record->custom) ||
        !dt_block_set(world, &world->public_json, record->public_json)) {
        return false;
    }
    dt_bytes bag = dt_block_bytes(world->settings_bag);
    int64_t old_ttl_ms = world->settings.pose_ttl_ms;
    dt_unpack(&dt_settings_shape, bag, 1, &world->settings);
    world->scale = world->settings.units_per_meter / 100;
    dt_unpack(&dt_settings_shape, bag, world->scale, &world->settings);
    dt_shift_heartbeats(world, world->settings.pose_ttl_ms - old_ttl_ms);
    world->file_hash = record->file_hash;
    world->exists = true;
    return true;
}

static void restate_settings(const void *item, dt_walk *walk) {
    const dt_world *world = item;
    walk->put(walk, DT_RECORD_SETTINGS,
              &(dt_settings_record){dt_block_bytes(world->settings_bag),
                                    dt_block_bytes(world->custom),
                                    dt_block_bytes(world->public_json), world->file_hash});
}

const dt_collection dt_settings_collection = {&dt_settings_layout, apply_settings, dt_walk_once,
                                              restate_settings, .comes_first = true};

static bool apply_preset(dt_world *world, const void *stored) {
    const dt_named_record *record = stored;
    if (record->removed) {
        dt_presets_remove(&world->presets, record->id);
    }
    return record->removed || dt_expect(world, dt_presets_put(&world->presets, record->content));
}

static const void *next_preset(dt_walk *walk) {
    return dt_walk_list(walk, &walk->world->presets.in_order);
}

static void restate_preset(const void *item, dt_walk *walk) {
    walk->put(walk, DT_RECORD_PRESET, &(dt_named_record){.content = dt_preset_bag(item)});
}

static void export_preset(const void *item, const dt_export *export, dt_buffer *out) {
    (void)export;
    dt_buffer_add_bytes(out, dt_preset_bag(item));
}

const dt_collection dt_presets_collection = {
    &dt_preset_layout, apply_preset,        next_preset,          restate_preset,
    export_preset,     DT_DOCUMENT_PRESETS, .is_not_copied = true};
