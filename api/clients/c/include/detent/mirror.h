// A copy of a Detent world's objects. It does no I/O and reads no clock: the game feeds it whole
// WebSocket messages and gets callbacks before the call returns. One thread at a time.
//
// `local_ms` is always the game's own steady clock, in milliseconds from any origin.
#ifndef DETENT_MIRROR_H
#define DETENT_MIRROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dt_mirror dt_mirror;

typedef enum dt_mirror_result {
    DT_MIRROR_OK,
    DT_MIRROR_MALFORMED,   // Nothing of the message was applied.
    DT_MIRROR_NO_MEMORY,   // The cursor is dropped, so the next connection brings a snapshot.
    DT_MIRROR_OUT_OF_STEP, // No hello has come, or none since a message failed.
} dt_mirror_result;

// OTHER is for a word that a newer service knows and this library does not.
typedef enum dt_mirror_kind {
    DT_MIRROR_INSTANT,
    DT_MIRROR_TOGGLE,
    DT_MIRROR_DOOR,
    DT_MIRROR_LEVER,
    DT_MIRROR_PICKUP,
    DT_MIRROR_OTHER_KIND,
    DT_MIRROR_COUNTER, // Its word is its number.
    DT_MIRROR_ZONE,    // Its word is the number of actors inside.
} dt_mirror_kind;

typedef enum dt_mirror_phase {
    DT_MIRROR_IDLE,
    DT_MIRROR_BUSY,
    DT_MIRROR_COOLDOWN,
    DT_MIRROR_DISABLED,
    DT_MIRROR_OTHER_PHASE,
} dt_mirror_phase;

typedef struct dt_mirror_state {
    int32_t value;
    dt_mirror_phase phase;
    int64_t phase_start;
    int64_t phase_end; // 0 when the phase has no deadline.
    int64_t serial;
} dt_mirror_state;

// Why an object came or went.
typedef enum dt_mirror_cause {
    DT_MIRROR_BY_SNAPSHOT,
    DT_MIRROR_BY_VIEW,   // It only crossed the edge of the view or the filter.
    DT_MIRROR_BY_CHANGE, // The world itself changed.
} dt_mirror_cause;

// Its address is good until `removed` returns, or the mirror is destroyed.
typedef struct dt_mirror_object {
    const char *id;
    dt_mirror_kind kind;
    dt_mirror_state state;
    int32_t positions;     // A lever's; otherwise 0.
    void *user;            // The game's, such as its actor, and the only member that it may write.
    dt_mirror_cause cause; // Of its last definition, or of its removal.
    const char *parent;    // The id of the object that it hangs on, or NULL.
} dt_mirror_object;

typedef struct dt_mirror_vector {
    double x, y, z;
} dt_mirror_vector;

// A quaternion.
typedef struct dt_mirror_rotation {
    double x, y, z, w;
} dt_mirror_rotation;

typedef struct dt_mirror_frame {
    dt_mirror_vector position;
    dt_mirror_rotation rotation;
} dt_mirror_frame;

// Where an object is at one moment.
typedef struct dt_mirror_location {
    dt_mirror_frame frame;
    int64_t rests_at; // The world time from which neither it nor an ancestor is under way.
    // Who carries it, or what it hangs on; or NULL. Draw it on that character: the frame is only
    // where it was picked up. Good until the mirror is next fed.
    const char *carrier;
} dt_mirror_location;

typedef struct dt_mirror_amount {
    const char *name; // An item or a tag.
    int64_t count;
} dt_mirror_amount;

typedef struct dt_mirror_amounts {
    const dt_mirror_amount *list;
    size_t size;
} dt_mirror_amounts;

// A text that the event does not have is NULL. All are good only during the callback.
typedef struct dt_mirror_event {
    const char *type;
    int64_t seq;
    int64_t at;
    const char *object;
    const char *actor;
    const char *run;
    const char *item;
    const char *reason;
    const char *json; // The whole event. NULL for `state`, which the object shows.
    // A commit's whole grant, what `committed` or `paid` took, and the counts above 1 of `tags`.
    dt_mirror_amounts items, cost, counts;
    const char *blocker; // The id in a `blocker` event.
} dt_mirror_event;

// Any may be NULL. A callback may read the mirror, but not feed or destroy it.
// `first` marks a delivery that is not a change: draw it without animating.
typedef struct dt_mirror_callbacks {
    void *context;
    // The object is new, redefined or in a snapshot. The JSON has its name, position and the rest.
    void (*defined)(void *context, dt_mirror_object *object, const char *entry_json);
    void (*value)(void *context, dt_mirror_object *object, int32_t previous, bool first);
    // Also when only the phase's start or end moves.
    void (*phase)(void *context, dt_mirror_object *object, dt_mirror_phase previous, bool first);
    void (*removed)(void *context, dt_mirror_object *object);
    // A snapshot is whole.
    void (*snapshot)(void *context);
    // Every event, after it is applied.
    void (*event)(void *context, const dt_mirror_event *event);
    // The answer to an operation sent on the socket, after its state is applied.
    void (*reply)(void *context, const char *request_id, const char *json);
    // It has a new place, course or carrier; or an ancestor has one, or has been defined.
    void (*moved)(void *context, dt_mirror_object *object);
} dt_mirror_callbacks;

// Copies the callbacks. NULL if memory ran out.
dt_mirror *dt_mirror_create(const dt_mirror_callbacks *callbacks);
// Calls no callback. NULL is allowed.
void dt_mirror_destroy(dt_mirror *mirror);

// Each takes one whole message. After a failure, close the socket and connect again.
dt_mirror_result dt_mirror_feed_text(dt_mirror *mirror, const char *text, size_t size,
                                     double local_ms);
dt_mirror_result dt_mirror_feed_binary(dt_mirror *mirror, const void *bytes, size_t size,
                                       double local_ms);

// Take a mark before sending an HTTP request, and pass it with the body of the answer, or of the
// batch. A state that the stream has overtaken, or of an object made anew since, is ignored.
uint64_t dt_mirror_mark(const dt_mirror *mirror);
dt_mirror_result dt_mirror_apply_answer(dt_mirror *mirror, const char *text, size_t size,
                                        uint64_t mark);

// What to pass as `after` when connecting. NULL until a snapshot is whole.
const char *dt_mirror_cursor(const dt_mirror *mirror);
// NULL if there is no such object.
dt_mirror_object *dt_mirror_find(const dt_mirror *mirror, const char *id);
size_t dt_mirror_count(const dt_mirror *mirror);
// In no set order, which a removal changes. NULL past the count.
dt_mirror_object *dt_mirror_at(const dt_mirror *mirror, size_t index);

// A static text to send on the socket at once. Its reply sets the clock.
const char *dt_mirror_time_request(dt_mirror *mirror, double local_ms);
// False before the first time sample.
bool dt_mirror_now(const dt_mirror *mirror, double local_ms, double *world_ms);
// Milliseconds left of a phase: 0 if it has no deadline, and all of it while the time is unknown.
double dt_mirror_countdown(const dt_mirror *mirror, const dt_mirror_state *state, double local_ms);

// Where one of the mirror's objects is just now. False if it has no position.
bool dt_mirror_locate(const dt_mirror *mirror, const dt_mirror_object *object, double local_ms,
                      dt_mirror_location *location);

// Decoding a state word cannot fail.
bool dt_mirror_door_is_open(int32_t value);
bool dt_mirror_door_is_locked(int32_t value);
// From 0, or -1 if the word is not one of the lever's positions.
int32_t dt_mirror_lever_position(int32_t value, int32_t positions);
bool dt_mirror_pickup_is_taken(int32_t value);
int32_t dt_mirror_pickup_count(int32_t value);

// The words on the wire, and a sentence for a log.
const char *dt_mirror_kind_name(dt_mirror_kind kind);
const char *dt_mirror_phase_name(dt_mirror_phase phase);
const char *dt_mirror_result_text(dt_mirror_result result);

#ifdef __cplusplus
}
#endif

#endif
