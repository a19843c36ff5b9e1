// Those who use the service: what they send, and what they hold it to.
#ifndef SIM_CALLERS_H
#define SIM_CALLERS_H

#include "json.h"
#include "sim.h"

// phrases.c

// The object that "<self>" and the places near it refer to.
extern int subject;

// Appends JSON from a pattern. ' is a quote, and a comma is left out where none is needed.
//   (a|b|c)  one of these     ?30(a|b)  the same, 30 times in 100, or else nothing
//   ~8       a number below   <name>    a phrase of grammar.c
void say(dt_buffer *out, const char *pattern);
// The same for a pattern that printf makes.
__attribute__((format(printf, 2, 3))) void sayf(dt_buffer *out, const char *format, ...);

// grammar.c

typedef struct phrase {
    const char *name;
    const char *pattern;
    void (*write)(dt_buffer *out); // Where a pattern will not do.
} phrase;

// Ends in one with no name.
extern const phrase grammar[];

// readers.c

// Someone who is owed every matching event after a position, once and in order.
typedef struct reader {
    dt_role role;
    int actor;
    uint32_t types;   // 0 is all.
    uint64_t objects; // With no zones either, every object.
    uint8_t zones;
    bool only_grants;
    life *life;
    int64_t seq;
} reader;

// Keeps the role and the actor.
void choose_filter(reader *who);
bool wants_type(const reader *who, dt_event_type type);
bool wants_object(const reader *who, int object, uint8_t zones);
// Checks that this is the next event that the reader is owed, and moves to it. Sets `type` to what
// the reader should see it as.
const fact *take_position(reader *who, int64_t seq, dt_event_type *type);
// The same for an event as JSON, whose content it checks too.
const fact *take_event(reader *who, json event);
// Checks that the reader is owed nothing up to here, and moves there.
void take_cursor(reader *who, int64_t seq);
// For a cursor that the service would not replay from: checks that it had a reason.
void check_cannot_replay(dt_stamp after, life *world);

// requests.c

enum { PARAMETERS_MAX = 6, PARAMETER_BYTES = 64, REQUESTS_KEPT = 256 };

typedef struct receipt {
    life *life;
    int64_t good_until;
    dt_outcome outcome;
    dt_stamp run;
} receipt;

// What a caller means to do. It may be sent any number of times, by any transport.
typedef struct request {
    reader who;
    dt_stamp after; // Its `after` or `cursor`.
    int64_t advance_ms;
    receipt first; // The answer that every retry must repeat.
    dt_op op;
    int world;
    int object;
    int consumer;     // Only c0 is never deleted.
    int calls;        // That carry it now.
    bool has_receipt; // It has a request id, and is a write.
    bool is_forced;
    bool is_wrong;  // It may be answered with any 4xx.
    dt_buffer body; // An object, or nothing.
    size_t parameter_count;
    struct {
        const char *name;
        char value[PARAMETER_BYTES];
    } parameters[PARAMETERS_MAX];
} request;

// Takes the place of the oldest request that no call carries.
request *blank_request(int world, dt_op op);
__attribute__((format(printf, 3, 4))) void add_parameter(request *to, const char *name,
                                                         const char *format, ...);
void add_cursor(request *to, const char *name, dt_stamp cursor);
// The reader's `types`, `objects` and `tags`.
void add_filter(request *to);
// To merge, to prune, or as the world's file.
void choose_way_to_apply(request *apply);
// With `like`, one that may share its batch.
request *random_request(int world, const request *like);
// One of the last so many, or NULL.
request *recent_request(int count);
void keep_export(dt_bytes document);
dt_bytes last_export(void);
void free_requests(void);

// calls.c

enum { BATCH_MAX = 8 };

typedef enum transport { BY_ROUTE, BY_SOCKET, BY_BATCH } transport;

typedef struct follower follower;

typedef struct call {
    dt_call call;
    dt_caller caller;
    dt_parameter parameters[PARAMETERS_MAX];
    dt_buffer body;
    request *requests[BATCH_MAX];
    size_t count;
    reader who;     // Of a batch that asks for events,
    dt_stamp after; // after this.
    follower *follower;
    transport by;
    bool is_out;
    // As things stood when it was sent.
    bool had_consumer;
    bool was_revoked;
    life *life;
    int64_t head, not_before, acknowledged;
} call;

void identify(dt_caller *caller, const reader *who, int world);
// NULL if too many are under way. The call is good until the next is sent.
call *send_requests(request **requests, size_t count, transport by, follower *joining);
// Sends a request again whose outcome is unknown, if there is one.
void retry_one(void);
void abandon_a_poll(void);
int calls_under_way(void);
void check_nothing_is_left_open(void);
void free_calls(void);

// answers.c

void check_answer(call *done);

// subscribers.c

enum { FOLLOWERS_MAX = 6 };

// It joins, resumes, stalls, reads on or hangs up.
void stir_follower(int index);
// It joins unless it is connected, and stops stalling.
void hurry_follower(int index);
// The answer to its request for a stream has come. `subscriber` is NULL if that was refused.
void follower_answered(follower *who, dt_subscriber *subscriber, bool is_binary);
// Checks that those who are connected have all that the disk has.
void check_followers_are_level(void);
int followers_connected(void);
void free_subscribers(void);

// schedule.c

// One whole simulation. Returns a digest of everything that the service said.
uint64_t run_seed(uint64_t seed);

#endif
