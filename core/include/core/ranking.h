// Choosing a focus among points: gather, rank, confirm and keep. It knows of no world, so a client
// can run it over its own mirror.
#ifndef DT_CORE_RANKING_H
#define DT_CORE_RANKING_H

#include "core/fields.h"

enum { DT_CANDIDATES_MAX = 64, DT_SIGHTINGS_MAX = 128 };

// A marker that is visible stays so until it is this many times its range away.
#define DT_MARKER_SLACK 1.1

// A point across calls. The hash of the object's id tells it from a later one with its handle.
typedef struct dt_target {
    uint64_t hash;
    uint32_t handle;
    int32_t point; // Its place among the object's points, or -1 for the object itself.
} dt_target;

typedef struct dt_sighting {
    dt_target of;
    int64_t at;
    bool is_clear;
} dt_sighting;

// What an actor's focus remembers between calls. It starts as zero.
typedef struct dt_focus_state {
    bool has_gathered, has_focus, has_lost_sight, is_sweeping;
    uint64_t profile_hash;
    int64_t gathered_at, focused_at, lost_sight_at;
    int64_t sweep_start; // Since when calls have been ending with traces still to do.
    dt_target focus;
    size_t candidate_count, sighting_count;
    dt_target candidates[DT_CANDIDATES_MAX];
    dt_sighting sightings[DT_SIGHTINGS_MAX];
} dt_focus_state;

typedef enum dt_sight { DT_SIGHT_UNKNOWN, DT_SIGHT_CLEAR, DT_SIGHT_BLOCKED } dt_sight;

typedef struct dt_contender {
    const void *object; // The caller's own.
    dt_target target;
    dt_bytes id;
    dt_vector position;
    double marker_range; // Replaces the profile's radius, unless it is 0.
    double bias;         // Is added to the score.
    double distance, cosine, score;
    int64_t priority; // Of its best command, as are `usable` and `reason`.
    bool usable;
    bool is_weighted;
    dt_sight sight; // If that is known without a trace.
    dt_reason reason;
    dt_verdict verdict;
} dt_contender;

// One call's work. The caller fills in the members up to `can_see`, and zeroes the rest.
typedef struct dt_ranker {
    dt_profile profile;
    const dt_pose *pose;
    double units_per_meter;
    int64_t now;
    dt_focus_state *state;
    bool (*can_see)(const struct dt_ranker *ranker, const dt_contender *at);
    double cosine_min;
    int64_t traces;
    bool pending;     // Traces ran out before the choice was certain.
    bool has_changed; // The focus has.
} dt_ranker;

// Whether the last gather is too old to reuse.
bool dt_ranker_must_gather(const dt_ranker *ranker);
void dt_ranker_begin_gather(dt_ranker *ranker);
// Works out the point's distance and cosine, and returns out_of_radius, out_of_cone or else
// outranked.
dt_verdict dt_ranker_locate(const dt_ranker *ranker, dt_contender *at);
// Sorts what was gathered by distance, and makes the nearest the state's candidates.
void dt_ranker_keep_nearest(dt_ranker *ranker, dt_contender *all, size_t count);
// Sorts located points that are in range, gives each its verdict, and returns the focus or NULL.
dt_contender *dt_ranker_choose(dt_ranker *ranker, dt_contender *all, size_t count);

#endif
