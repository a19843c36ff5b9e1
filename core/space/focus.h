// One focus call's working space, shared by its steps: gather, rank, confirm, keep, surface.
#ifndef DT_SPACE_FOCUS_H
#define DT_SPACE_FOCUS_H

#include "rules/admission.h"

enum { DT_CANDIDATES_MAX = 64, DT_SIGHTINGS_MAX = 128 };

// An object across calls. The hash of its id tells it from a later one with the same handle.
typedef struct dt_mention {
    uint64_t hash;
    uint32_t handle;
    int32_t point; // Its place among the object's points, or -1 for the object itself.
} dt_mention;

typedef struct dt_sighting {
    dt_mention of;
    int64_t at;
    bool is_clear;
} dt_sighting;

// What an actor's focus remembers between calls. One allocation.
struct dt_gaze {
    bool has_gathered, has_focus, has_lost_sight, is_sweeping;
    uint64_t profile_hash;
    int64_t gathered_at, focused_at, lost_sight_at;
    int64_t sweep_start; // Since when calls have been ending with traces still to do.
    dt_mention focus;
    size_t candidate_count, sighting_count;
    dt_mention candidates[DT_CANDIDATES_MAX];
    dt_sighting sightings[DT_SIGHTINGS_MAX];
};

// A point that is in range and has a command to show.
typedef struct dt_contender {
    const dt_object *object;
    dt_mention mention;
    dt_bytes point;
    dt_vector position;
    double distance, cosine, score;
    int64_t priority;
    bool usable;
    bool is_weighted;
    dt_reason reason;
    dt_verdict verdict;
} dt_contender;

typedef struct dt_survey {
    dt_world *world;
    const dt_request *request;
    dt_profile profile;
    dt_attempt attempt;
    const dt_pose *pose;
    dt_gaze *gaze;
    dt_focus focus;
    dt_buffer nearby, contenders, explanations, visible, prompts;
} dt_survey;

void dt_survey_destroy(dt_survey *survey);

// NULL if it has been removed since.
const dt_object *dt_mentioned(const dt_world *world, dt_mention mention);
// Counts a verdict, and lists it if the call asks for an explanation.
void dt_explain(dt_survey *survey, dt_explanation explanation);

// gather.c: fills the gaze's candidates, unless the last gather is still fresh.
void dt_gather(dt_survey *survey);
// Where the object's point with this place is, and how it lies from the eye.
dt_contender dt_locate(const dt_survey *survey, const dt_object *object, int32_t point);

// surface.c

// Judges the command as a press from this point's prompt would be. False if it is not shown there.
bool dt_offer_at(const dt_survey *survey, const dt_contender *at, const dt_command *command,
                 bool for_ranking, dt_offer *offer);
// `at` is NULL when nothing has the focus.
void dt_draw_surface(dt_survey *survey, const dt_contender *at);

#endif
