// One actor's focus, worked out over a mirror in every frame by the service's own ranking. Like the
// mirror it does no I/O: it says what to ask the service, and the game sends that.
#ifndef DETENT_FOCUS_H
#define DETENT_FOCUS_H

#include "detent/mirror.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dt_local_focus dt_local_focus;

typedef dt_mirror_vector dt_local_vector;

typedef struct dt_local_pose {
    dt_local_vector eye;
    dt_local_vector facing; // Zero is none.
} dt_local_pose;

// The engine's ray cast. The target itself must not stop the ray. It may only read the mirror.
typedef bool dt_local_can_see(void *context, dt_local_vector eye, dt_local_vector position,
                              dt_mirror_object *target);

// What a frame draws. Its pointers are good until the next call that feeds the mirror or the focus.
typedef struct dt_local_sight {
    dt_mirror_object *object;         // The focus, or NULL.
    const char *point;                // NULL for the object itself.
    dt_mirror_object *const *visible; // Worth a marker, nearest first.
    size_t visible_count;
    const char *surface_json; // The focus's; NULL until the service has answered.
    uint64_t surface_number;  // Changes whenever that does, so parse it only then.
    bool pending;             // Some lines of sight are left for the next frame.
    bool is_incomplete;       // Memory ran out, so something may be missing from this frame.
} dt_local_sight;

typedef enum dt_local_question {
    DT_LOCAL_ASK_NOTHING,
    DT_LOCAL_ASK_WORLD,  // GET /v1/worlds/{world}, and pass the body to dt_local_focus_answer.
    DT_LOCAL_ASK_SOCKET, // Send the text on the mirror's socket. The mirror passes the reply on.
} dt_local_question;

// A mirror has at most one, made while it has no objects. `profile_json` may be NULL, or has fields
// that replace those of the world's `detection`. NULL if any of that is amiss, or memory ran out.
dt_local_focus *dt_local_focus_create(dt_mirror *mirror, const char *actor,
                                      const char *profile_json);
// Before its mirror is destroyed. NULL is allowed.
void dt_local_focus_destroy(dt_local_focus *focus);

// Call it in every frame. It finds nothing until the world's settings have come. `can_see` is
// called at most twice; with NULL, nothing is in the way.
dt_local_sight dt_local_focus_find(dt_local_focus *focus, const dt_local_pose *pose,
                                   dt_local_can_see *can_see, void *context, double local_ms);
// Chooses a page of the surface, from 1. A new focus starts at the first.
void dt_local_focus_turn_to(dt_local_focus *focus, int page);

// Call it after each frame's find. There is no other question until this one is answered, or the
// socket that it went on is replaced. `*text` is good until the next call.
dt_local_question dt_local_focus_question(dt_local_focus *focus, double local_ms,
                                          const char **text);
// For an answer that did not come through the mirror. Pass NULL if the call failed.
void dt_local_focus_answer(dt_local_focus *focus, const char *text, size_t size, double local_ms);

#ifdef __cplusplus
}
#endif

#endif
