// What the local focus's files share.
#ifndef DETENT_FOCUS_PARTS_H
#define DETENT_FOCUS_PARTS_H

#include "../src/internal.h"
#include "detent/focus.h"
#include "portable.h"

typedef struct dt_local_subject dt_local_subject;

// What the last surface said of a place, and what that was true of.
typedef struct dt_local_hearsay {
    bool is_known, has_command, is_usable;
    int64_t priority, serial, era;
    double expires_at;
} dt_local_hearsay;

// An object's own position, or one of its points.
typedef struct dt_local_place {
    dt_local_subject *subject;
    struct dt_local_place *next, **link; // In its bucket of the grid.
    uint64_t cell;
    dt_mirror_vector offset;   // In its object's frame,
    dt_mirror_vector position; // and in the world, as of the last dt_local_follow.
    int32_t index;             // Among the points, or -1 for the object itself.
    bool is_listed;            // The entry tells of a command here,
    int64_t priority;          // the best of which has this.
    const char *point;         // NULL for the object itself.
    dt_local_hearsay heard;
} dt_local_place;

// An object, as the focus knows it.
struct dt_local_subject {
    dt_mirror_slot *slot;
    uint32_t number; // Tells it from an earlier one at its address.
    double range, marker_range, focus_bias;
    bool needs_sight, lacks_detail, is_touch;
    bool is_carried;  // Only the engine knows where its carrier is.
    double rests_at;  // When its moves end; 0 if they had when it was put in the grid.
    double travel;    // How far its places can get from anywhere on their way.
    bool has_arrived; // This frame has found it at the end of its moves, and listed it
    dt_local_subject *next_arrived; // before this one.
    int64_t met_in;                 // The last gather that met it.
    dt_local_place *places;
    size_t place_count;
};

// places.c

typedef struct dt_local_grid {
    dt_local_place **buckets;
    size_t capacity, count;
    uint64_t levels; // Those that have been used.
    double radius;   // The profile's; 0 until it is known, and the grid is empty until then.
} dt_local_grid;

// Reads an entry, or what `get` gave, for dt_local_plot to place. False, with the subject as it
// was, if memory ran out.
bool dt_local_describe(dt_local_grid *grid, dt_local_subject *subject, const cJSON *entry);
// Puts its places where they are at a world time.
dt_mirror_location dt_local_follow(const dt_mirror *mirror, dt_local_subject *subject, double now);
// The same, and puts them in the grid for the rest of their course.
void dt_local_plot(dt_local_focus *focus, dt_local_subject *subject, double local_ms);
// Takes its places out of the grid, and frees them.
void dt_local_forget_places(dt_local_grid *grid, dt_local_subject *subject);
// How far from its places an eye can be that it shows to, before its moves end.
double dt_local_reach(const dt_local_grid *grid, const dt_local_subject *subject);
// Puts its places where the grid's radius says.
void dt_local_grid_place(dt_local_grid *grid, dt_local_subject *subject);
// Visits each object that could show from the eye, some that could not, and some twice.
void dt_local_grid_search(const dt_local_grid *grid, dt_mirror_vector eye,
                          void (*visit)(dt_local_focus *, dt_local_subject *),
                          dt_local_focus *focus);

// frame.c

typedef enum dt_local_topic {
    DT_LOCAL_NO_TOPIC,
    DT_LOCAL_SETTINGS,
    DT_LOCAL_DETAIL,
    DT_LOCAL_SURFACE,
} dt_local_topic;

typedef struct dt_local_asking {
    dt_local_topic topic;
    dt_local_subject *subject; // NULL once it is removed or redefined.
    dt_local_place *place;
    int page;
    dt_local_hearsay heard; // As of the question.
} dt_local_asking;

struct dt_local_focus {
    dt_ranker ranker; // First, so that its callback finds the rest.
    dt_mirror_watcher watcher;
    dt_mirror *mirror;
    char *actor;
    cJSON *own_profile;
    dt_local_grid grid;
    uint32_t subjects_made;

    dt_focus_state state;
    int64_t gathers;
    double now, world_now;
    dt_local_subject *arrived;
    dt_local_can_see *can_see;
    void *context;
    dt_contender *contenders;
    size_t contender_count, contender_capacity;
    bool is_incomplete;
    dt_mirror_object *visible[DT_CANDIDATES_MAX];
    dt_local_place *chosen;  // NULL also once it is removed or redefined.
    dt_local_place *doubted; // A place in range that only a new surface could bring forward.

    char *surface;
    uint64_t surface_number;
    int page;
    int64_t era; // Counts the events that can outdate every surface.
    bool needs_settings;
    size_t lacking_detail, detail_turn;
    dt_local_asking asking;
    char *question;
    double quiet_until;
};

bool dt_local_is_outdated(const dt_local_focus *focus, const dt_local_place *place);
// Whether the place has a command, is usable, and with what priority, by all that is known.
dt_local_hearsay dt_local_standing(const dt_local_place *place);
// Takes the text over. NULL is no surface.
void dt_local_set_surface(dt_local_focus *focus, char *surface);

// focus.c

// False if memory ran out.
bool dt_local_redescribe(dt_local_focus *focus, dt_local_subject *subject, const cJSON *entry);

// questions.c

#define DT_LOCAL_REQUEST_ID "focus"

// `answer` may be NULL, for a failure.
void dt_local_take_answer(dt_local_focus *focus, const cJSON *answer, double local_ms);

#endif
