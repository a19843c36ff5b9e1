// A view's geometry: where its center is taken to be, and which objects that puts in it.
//
// The center is an *anchor*, which jumps to the pose once that has strayed a little. An object
// comes in a little beyond `within` of the anchor, and stays until nearly twice that, so neither a
// pose nor an object that wavers makes the view flicker.
#ifndef DT_API_STREAM_LENS_H
#define DT_API_STREAM_LENS_H

#include "core/vicinity.h"
#include "stream/place.h"
#include "stream/selector.h"

typedef struct dt_lens {
    dt_viewpoint viewpoint;
    dt_bytes own_actor; // Whose run and load are in view. None for a viewer.
    bool is_player, is_server;
    size_t objects_max;
    bool has_anchor;
    int64_t cell[3];
    dt_vector anchor;
    dt_vector last_position;
    char names[2 * DT_ID_BYTES_MAX];
} dt_lens;

// It points into itself, so it stays where it is made.
void dt_lens_init(dt_lens *lens, const dt_filter *filter, const dt_limits *limits);
// Moves the anchor if the pose has strayed from it, and says whether it did.
bool dt_lens_follow(dt_lens *lens, const dt_world *world, int64_t now);
// Starts from where another lens on the same actor last knew it to be.
void dt_lens_inherit(dt_lens *lens, const dt_lens *old);
// Goes back to the anchor that the name had, if the pose is still near it.
void dt_lens_recall(dt_lens *lens, dt_view_name name);
double dt_lens_near_radius(const dt_lens *lens);
// Where objects come into view, or with the margin, where they stay.
dt_vicinity dt_lens_vicinity(const dt_lens *lens, bool with_margin, int64_t now);
// Whether an object at the place comes into view, and whether one that is in view stays.
bool dt_lens_brings(const dt_lens *lens, const dt_place *place);
bool dt_lens_keeps(const dt_lens *lens, const dt_place *place);
// Whether one of its points or descendants may come into view, though it does not itself.
bool dt_lens_may_bring_kin(const dt_lens *lens, const dt_place *place);
// A number that changes when an object has come or gone with no event of its own.
uint64_t dt_lens_restless(const dt_lens *lens, const dt_world *world, int64_t now);

// A view's name is that of the lens with nothing in it, plus a share for each object.
dt_view_name dt_lens_name(const dt_lens *lens, uint64_t shares);
uint64_t dt_name_share(dt_bytes id);
dt_view_name dt_name_plus(dt_view_name name, uint64_t shares);
bool dt_names_have_same_objects(dt_view_name a, dt_view_name b);

#endif
