// The inside of the operations, shared by their files.
#ifndef DT_OPS_PARTS_H
#define DT_OPS_PARTS_H

#include "api/findings.h"
#include "api/json.h"
#include "api/ops.h"

enum { DT_USUAL_PAGE = 1000, DT_PAGE_BYTES_MAX = 4 * 1024 * 1024 };

struct dt_api {
    dt_host_interface *host;
    const dt_limits *limits;
    const dt_keys *keys;
    dt_decoder *decoder;
    dt_throttle *throttle;
    dt_shares *shares;
    dt_list polls; // Those that wait.
    int64_t rollout_count;
    bool is_draining;
    dt_op_counts counts;
};

// The state of a call that takes more than one turn. Each kind starts with this.
struct dt_call_state {
    // When all that the call saw is durable. It returns false to go on waiting, and then ends the
    // call itself. May be NULL.
    bool (*conclude)(dt_call *call, dt_feed *feed);
    void (*destroy)(dt_call *call);
    dt_call *call;
};

// A route's turn at its world. It writes the whole answer, unless its state has a `conclude`. One
// with no world is called once, with no turn: if it returns DT_MORE, it ends the call itself.
typedef dt_progress dt_route(dt_call *call, dt_turn *turn);

#define DT_DECLARE_ROUTE(op, name, methods, path, roles, decider, route, ...) \
    dt_route dt_run_##route;
DT_OPS(DT_DECLARE_ROUTE)

// call.c

// Frees the state and tells the transport.
void dt_call_finish(dt_call *call);
// Zeroed, or NULL with the call failed.
void *dt_call_create_state(dt_call *call, size_t size, dt_call_state methods);
void dt_call_destroy_state(dt_call *call);
// Replaces the answer with the problem. Returns DT_DONE.
dt_progress dt_call_fail(dt_call *call, const dt_problem *problem, const dt_findings *findings);
dt_progress dt_call_fail_for_memory(dt_call *call);
static inline const char *dt_op_new_feature(dt_op op) {
    return op >= DT_FIRST_NEW_OP ? dt_name(&dt_op_names, op) : NULL;
}
// False while a node of the last release is left, unless `new_feature` is NULL.
bool dt_may_use(const dt_api *api, const char *new_feature, dt_problem *problem);
// Decodes and authorises a route's own fields.
bool dt_read_request(dt_call *call, const dt_world *world, dt_request *request,
                     dt_problem *problem);
// The same, counting the call or failing it.
bool dt_call_read(dt_call *call, const dt_world *world, dt_request *request);
// Adds the problem document to the answer, and counts it.
void dt_write_problem(dt_call *call, const dt_problem *problem, const dt_findings *findings);

// access.c

// The checks that need no body: the role, and the token's world.
bool dt_may_call(const dt_call *call, dt_op op, dt_problem *problem);
// A minted token of a player or a viewer ends with the world that it was minted for, and any token
// with its actor's revocation.
bool dt_may_enter(const dt_caller *caller, const dt_world *world, dt_problem *problem);
// Returns false.
bool dt_refuse_revoked(const dt_caller *caller, dt_problem *problem);
// Holds a player to its own actor and fields, and sets `trusted`.
bool dt_admit_request(const dt_call *call, dt_request *request, dt_problem *problem);
dt_audience dt_audience_of(const dt_caller *caller);
static inline dt_holder dt_holder_of(const dt_caller *caller) {
    return (dt_holder){dt_id_bytes(&caller->actor), caller->issued_ms};
}

// costs.c. Servers have shares, but no rates.

// Counts one operation against the caller's rate.
bool dt_charge(const dt_call *call, dt_op op, dt_problem *problem);
void dt_charge_candidates(const dt_call *call, dt_bytes candidates);
// False while the caller has yet to pay for what it has read.
bool dt_check_debt(const dt_call *call, dt_problem *problem);
// Counts a new guest against its address.
bool dt_charge_guest(const dt_call *call, dt_problem *problem);
// Counts the call's body, before anything reads it, and sets `rest_ms`.
bool dt_admit_traffic(dt_call *call, dt_problem *problem);
void dt_charge_traffic(const dt_call *call, size_t operation_count);
bool dt_call_open_holding(dt_call *call, dt_problem *problem);
// Counts the answer so far as unread. False if there is no room for it.
bool dt_hold_answer(dt_call *call, dt_problem *problem);
void dt_hold_answer_anyway(dt_call *call);
void dt_cut_answer(dt_call *call, size_t size);
// After a read, which wrote the answer from `start` on. It charges for those bytes and for
// `entries_read`, and cuts them off again if there is no room for them.
bool dt_finish_reading(dt_call *call, size_t start, dt_problem *problem);
static inline bool dt_op_only_reads(dt_op op) {
    return dt_operations[op].methods == DT_METHOD_GET;
}

// preconditions.c. The tag 0 is that of what does not exist, and is among no tags.

bool dt_etag_is_among(uint64_t etag, dt_bytes tags, bool takes_weak);
bool dt_check_preconditions(const dt_request_fields *fields, const char *noun, dt_bytes id,
                            uint64_t etag, dt_problem *problem);
uint64_t dt_world_etag(const dt_call *call, const dt_world *world);

// level_call.c

// Submits the job of an apply, once it has the level that it names, if any.
void dt_submit_with_level(dt_call *call);

// single.c

// Decides one operation of a batch or a socket, and appends its answer or its error. For a long
// list, or a clock that has far to go, it returns DT_MORE, and dt_finish_advance does the rest.
// `usual_id` serves as the request id if the message has none.
dt_progress dt_perform_message(dt_call *call, dt_turn *turn, dt_bytes message, dt_bytes usual_id);
dt_progress dt_finish_advance(dt_call *call, dt_turn *turn);

// refusals.c

void dt_keep_refusal(dt_buffer *list, const dt_world *world, const dt_request *request,
                     const dt_result *result);

// answers.c. These write members into an open object.

// `level` and `revision`, if it was made from a level.
void dt_write_level(dt_buffer *out, const dt_world *world);
void dt_write_position(dt_buffer *out, const dt_world *world);
void dt_write_result(dt_buffer *out, const dt_world *world, const dt_request *request,
                     const dt_result *result);
void dt_write_refusal(dt_buffer *out, dt_reason reason, dt_reason cause, dt_bytes text,
                      int64_t retry_after_ms);
// The array of the counts, from `first` on, that are not zero.
void dt_write_reason_counts(dt_buffer *out, const dt_names *names, int first,
                            const int64_t *counts);

// listing.c. A page is written in steps, so that other worlds go on.

bool dt_listing_begin(dt_call *call, const dt_world *world, const dt_request_fields *fields,
                      dt_problem *problem);
dt_progress dt_listing_step(dt_call *call, const dt_world *world);
// The last step calls it too.
void dt_listing_end(dt_call *call);

// focus_answer.c

void dt_write_surface(dt_buffer *out, const dt_focus *focus);
void dt_write_focus(dt_buffer *out, const dt_focus *focus);
void dt_write_explanation(dt_buffer *out, const dt_focus *focus, const dt_stats *stats,
                          int64_t microseconds);

// filters.c

// The filter borrows from the fields and the call. False if it is wrong, or not the caller's to
// ask.
bool dt_read_filter(const dt_call *call, const dt_world *world, const dt_request_fields *fields,
                    dt_filter *filter, dt_problem *problem);
// The call then ends once the difference has been sent.
bool dt_begin_refit(dt_call *call, const dt_turn *turn, const dt_request *request,
                    dt_problem *problem);

// events.c

// Where a reader stands in a world's history, and what it wants of it.
typedef struct dt_event_query dt_event_query;

dt_filter *dt_event_query_filter(dt_event_query *query);

// NULL, with the problem, if the filter is wrong or memory ran out.
dt_event_query *dt_event_query_create(const dt_call *call, const dt_turn *turn,
                                      const dt_request *request, dt_problem *problem);
// Takes NULL.
void dt_event_query_destroy(dt_event_query *query);
// At the end of the turn before each write: sees what is in its view. False if memory ran out.
bool dt_event_query_look(dt_event_query *query, dt_call *call, const dt_turn *turn);
// Before it waits for another turn, which its feed may not last until.
void dt_event_query_look_away(dt_event_query *query);
// After a write: whether there are events that it must look again for.
bool dt_event_query_is_behind(const dt_event_query *query, const dt_feed *feed);
// Writes events, reset, cursor and now, and says whether there was anything to tell. If there is no
// room for the events it writes none and stays where it was, and the problem says so.
bool dt_event_query_write(dt_event_query *query, const dt_feed *feed, dt_call *call,
                          dt_problem *problem);

#endif
