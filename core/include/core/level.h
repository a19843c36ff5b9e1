// One revision of a level: a checked document whose meshes are built. It never changes, so worlds
// and calls share it, on one thread, by counting references.
#ifndef DT_CORE_LEVEL_H
#define DT_CORE_LEVEL_H

#include "core/walls.h"

typedef struct dt_level dt_level;

typedef struct dt_level_view {
    dt_bytes id;
    int64_t revision;
    int64_t key;       // The store's name for it, above 0.
    dt_bytes text;     // For the reader, which checks it against a world that exists.
    dt_bytes document; // The bag.
} dt_level_view;

// It takes over `content`, which is a list's item with the text, and then the document. It has one
// reference. NULL if memory ran out.
dt_level *dt_level_create(dt_bytes id, int64_t revision, int64_t key, dt_buffer *content);
// Call it until it is done, before any other use. `*failed` is set for damage or want of memory.
dt_progress dt_level_build(dt_level *level, bool *failed);
// These two take NULL too.
dt_level *dt_level_hold(dt_level *level);
void dt_level_release(dt_level *level);
bool dt_level_is_shared(const dt_level *level);

dt_level_view dt_level_describe(const dt_level *level);
bool dt_level_mesh(const dt_level *level, dt_bytes id, dt_mesh_view *view);
// `*place` starts as NULL.
bool dt_level_next_mesh(const dt_level *level, const void **place, dt_mesh_view *view);

dt_level_link dt_world_level(const dt_world *world);

// Before the first step: the document is this level's, and the world is to have `settings`. All
// must outlive the applier. Any other document takes a world off its level.
void dt_applier_use_level(dt_applier *applier, dt_level *level, dt_bytes own_settings,
                          dt_bytes settings);

// At the end of a load. If it has not, its log is damaged.
bool dt_world_has_every_mesh(const dt_world *world);
// A log only names the meshes that a world shares with its level. So once it has been replayed, a
// world may lack some, and must be given its level until that is done. `*place` starts as NULL.
// `*failed` is set if the level lacks one.
bool dt_world_lacks_meshes(const dt_world *world);
dt_progress dt_world_take_meshes(dt_world *world, dt_level *level, const void **place,
                                 bool *failed);

// Whether the world's revision has changed since the last call. `*level` is then the new one, or
// NULL for none.
bool dt_world_take_revision_change(dt_world *world, const dt_level **level);

#endif
