// What the mirror's files share.
#ifndef DETENT_MIRROR_INTERNAL_H
#define DETENT_MIRROR_INTERNAL_H

#include "detent/mirror.h"

#include <cJSON.h>

#define DT_MIRROR_INTEGER_MAX 9007199254740991
#define DT_MIRROR_TIME_REQUEST_ID "time"

enum { DT_MIRROR_CURSOR_BYTES = 160, DT_MIRROR_PREFIX_BYTES = 128, DT_MIRROR_NO_HANDLE = -1 };

typedef struct dt_mirror_slot dt_mirror_slot;

typedef struct dt_mirror_course {
    dt_mirror_frame from, to;
} dt_mirror_course;

// What an entry or a `moved` event says of an object that is turned, has moved or has a parent.
typedef struct dt_mirror_placing {
    dt_mirror_course in_world, in_parent;
    int64_t start, end;
    const char *parent, *carrier;           // Each NULL, or in `names`.
    dt_mirror_slot *next_by_parent, **link; // In its chain of the index.
    char names[];
} dt_mirror_placing;

struct dt_mirror_slot {
    dt_mirror_object object; // First, so that it leads to the rest.
    bool has_position;
    dt_mirror_vector position;
    dt_mirror_placing *placing; // NULL for most.
    // Binary changes are relative to what the stream has said, which an answer may be ahead of.
    dt_mirror_state streamed;
    int64_t handle;
    uint64_t delivered_at; // A mark.
    size_t place;          // In the index's `all`.
    void *watched;         // The watcher's.
    dt_mirror_slot *next_by_id;
    dt_mirror_slot *next_by_handle;
    char id[];
};

// Four arrays of `capacity`, a power of two: every slot, and the chains by id, handle and parent.
typedef struct dt_mirror_index {
    dt_mirror_slot **all;
    dt_mirror_slot **by_id;
    dt_mirror_slot **by_handle;
    dt_mirror_slot **by_parent;
    size_t count;
    size_t capacity;
} dt_mirror_index;

dt_mirror_slot *dt_mirror_index_by_id(const dt_mirror_index *index, const char *id);
dt_mirror_slot *dt_mirror_index_by_handle(const dt_mirror_index *index, int64_t handle);
// For an id that is not there. NULL if memory ran out.
dt_mirror_slot *dt_mirror_index_add(dt_mirror_index *index, const char *id);
void dt_mirror_index_set_handle(dt_mirror_index *index, dt_mirror_slot *slot, int64_t handle);
// Takes the placing over, which may be NULL, and frees the last.
void dt_mirror_index_set_placing(dt_mirror_index *index, dt_mirror_slot *slot,
                                 dt_mirror_placing *placing);
// The first after NULL, and NULL after the last.
dt_mirror_slot *dt_mirror_index_next_child(const dt_mirror_index *index, const char *parent,
                                           const dt_mirror_slot *child);
// The caller frees the slot and its placing. The last one takes its place in `all`.
void dt_mirror_index_take(dt_mirror_index *index, dt_mirror_slot *slot);
void dt_mirror_index_free(dt_mirror_index *index);

typedef struct dt_mirror_clock {
    bool is_manual;
    bool is_set;
    bool has_trip;
    bool is_asking;
    double offset; // World time minus local time; for a manual clock, world time.
    double best_trip_ms;
    double asked_ms;
} dt_mirror_clock;

// A pushed time, which only proves that the world has got at least this far.
void dt_mirror_clock_observe(dt_mirror_clock *clock, double world_ms, double local_ms);
// The reply to dt_mirror_time_request.
void dt_mirror_clock_sample(dt_mirror_clock *clock, double world_ms, double local_ms);

// How the local focus follows a mirror, which so builds without it.
typedef struct dt_mirror_watcher dt_mirror_watcher;

struct dt_mirror_watcher {
    // False if memory ran out.
    bool (*defined)(dt_mirror_watcher *watcher, dt_mirror_slot *slot, const cJSON *entry);
    void (*removed)(dt_mirror_watcher *watcher, dt_mirror_slot *slot);
    void (*moved)(dt_mirror_watcher *watcher, dt_mirror_slot *slot);
    // Each text message, before it is applied. True if it is a reply for the watcher alone.
    bool (*message)(dt_mirror_watcher *watcher, const cJSON *message, double local_ms);
};

struct dt_mirror {
    dt_mirror_watcher *watcher;
    dt_mirror_callbacks callbacks;
    dt_mirror_index index;
    dt_mirror_clock clock;
    double fed_at; // The local time of the last text message.
    uint64_t mark;
    uint64_t snapshot_mark; // What was delivered by then, and not since, is gone at its end.
    bool is_in_step;
    char cursor[DT_MIRROR_CURSOR_BYTES];
    char cursor_prefix[DT_MIRROR_PREFIX_BYTES]; // Empty unless the stream is binary.
    int64_t base_seq;
    int64_t base_at;
};

typedef struct dt_mirror_entry {
    const char *id;
    dt_mirror_kind kind;
    dt_mirror_state state;
    int32_t positions;
    int64_t handle;
    const cJSON *json;
} dt_mirror_entry;

// False if memory ran out. A snapshot delivers even a known object afresh.
bool dt_mirror_define(dt_mirror *mirror, const dt_mirror_entry *entry, const char *json,
                      dt_mirror_cause cause);
// Ignores a state that is not newer than the one shown.
void dt_mirror_show(dt_mirror *mirror, dt_mirror_slot *slot, const dt_mirror_state *state);
void dt_mirror_remove(dt_mirror *mirror, dt_mirror_slot *slot, dt_mirror_cause cause);
// Returns the result, after putting the mirror out of step if it is a failure.
dt_mirror_result dt_mirror_settle(dt_mirror *mirror, dt_mirror_result result);

// families.c. `now` is a world time.

// Reads an entry or a `moved` event. False if memory ran out.
bool dt_mirror_place(dt_mirror *mirror, dt_mirror_slot *slot, const cJSON *json);
void dt_mirror_announce_move(dt_mirror *mirror, dt_mirror_slot *slot);
void dt_mirror_announce_descendants(dt_mirror *mirror, const dt_mirror_slot *slot, int depth);
// Infinite while it is unknown, so that every move counts as ended.
double dt_mirror_world_time(const dt_mirror *mirror, double local_ms);
dt_mirror_location dt_mirror_location_at(const dt_mirror *mirror, const dt_mirror_slot *link,
                                         double now);
// How far apart any two places can be, from now on, of a point within `arm` of the object.
double dt_mirror_travel(const dt_mirror *mirror, const dt_mirror_slot *link, double arm,
                        double now);

// frames.c

double dt_mirror_distance(dt_mirror_vector a, dt_mirror_vector b);
// Of half the angle between them, or its negative.
double dt_mirror_cosine(dt_mirror_rotation a, dt_mirror_rotation b);
dt_mirror_vector dt_mirror_out_of_frame(const dt_mirror_frame *frame, dt_mirror_vector point);
dt_mirror_vector dt_mirror_into_frame(const dt_mirror_frame *frame, dt_mirror_vector point);
dt_mirror_frame dt_mirror_compose(const dt_mirror_frame *outer, const dt_mirror_frame *inner);
// In a straight line, turning evenly and the shorter way round.
dt_mirror_frame dt_mirror_between(const dt_mirror_frame *from, const dt_mirror_frame *to,
                                  double share);

// NULL if the text is not JSON, or memory ran out.
cJSON *dt_mirror_parse(const char *text, size_t size);

// The readers of a JSON object's members. NULL or false if it is missing or of another type.
const cJSON *dt_mirror_member(const cJSON *json, const char *name);
const char *dt_mirror_read_text(const cJSON *json, const char *name);
bool dt_mirror_has_text(const cJSON *json, const char *name, const char *wanted);
bool dt_mirror_read_integer(const cJSON *json, const char *name, int64_t *number);
double dt_mirror_read_number(const cJSON *json, const char *name, double usual);
// What is missing is zero, and no rotation. An `origin` stands in for the position.
dt_mirror_frame dt_mirror_read_frame(const cJSON *json);
bool dt_mirror_read_state(const cJSON *json, dt_mirror_state *state);
bool dt_mirror_read_entry(const cJSON *json, dt_mirror_entry *entry);

#endif
