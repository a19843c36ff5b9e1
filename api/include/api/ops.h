// The operation table, and the call that every transport makes.
#ifndef DT_API_OPS_H
#define DT_API_OPS_H

#include "api/auth.h"
#include "api/decode.h"
#include "api/host.h"
#include "api/shares.h"

enum { DT_METHOD_GET = 1, DT_METHOD_POST = 2, DT_METHOD_PUT = 4, DT_METHOD_DELETE = 8 };

typedef struct dt_operation {
    // From the root. Each {name} but {world} is a request field. NULL if it has no route.
    const char *path;
    const char *summary;
    unsigned methods;
    unsigned roles;  // 1 << dt_role for each that may call it. All else is refused.
    unsigned traits; // DT_OP_*
    dt_progress (*run)(struct dt_call *call, dt_turn *turn);
} dt_operation;

extern const dt_operation dt_operations[DT_OPS_COUNT];

static inline bool dt_op_is(dt_op op, unsigned trait) {
    return (dt_operations[op].traits & trait) != 0;
}

// Counted for every operation, on every transport.
typedef struct dt_op_counts {
    int64_t outcomes[DT_OPS_COUNT][DT_OUTCOMES_COUNT];
    int64_t refusals[DT_OPS_COUNT][DT_REASONS_COUNT];
    int64_t errors[DT_ERRORS_COUNT];
} dt_op_counts;

typedef struct dt_api dt_api;

// All three outlive it. NULL if memory ran out.
dt_api *dt_api_create(dt_host_interface *host, const dt_limits *limits, const dt_keys *keys);
// After every call is done.
void dt_api_destroy(dt_api *api);
// Answers the waiting long polls now, and lets no more wait.
void dt_api_drain(dt_api *api);
const dt_op_counts *dt_api_counts(const dt_api *api);
dt_shares *dt_api_shares(const dt_api *api);

enum { DT_STATUS_MOVED = 421 };

// How far a call is with the check that dt_call_check_life_first asks for.
typedef enum dt_life_check {
    DT_LIFE_UNCHECKED,
    DT_LIFE_CHECKING,
    DT_LIFE_CHECKED,
} dt_life_check;

// Room that the node which made an answer keeps for it, until it hears that the caller has read it.
typedef struct dt_loan {
    void (*end)(const struct dt_loan *loan); // NULL if there is none.
    void *context;
    int64_t node_id;
    int64_t number;
} dt_loan;

typedef struct dt_call dt_call;
typedef struct dt_call_state dt_call_state;
typedef struct dt_listing dt_listing;

// The transport owns the call and everything that it points to, until `done`. It may reuse one.
struct dt_call {
    // In.
    dt_op op;
    bool is_message; // From a socket: `body` names the operation, and the answer is a `reply`.
    bool binary;     // For DT_OP_STREAM: the subprotocol.
    bool is_relayed; // From another node. If it did not run here, the status is DT_STATUS_MOVED.
    const dt_caller *caller;
    dt_bytes client; // Whose rates count if it has no actor: a viewer's token, or else an address.
    dt_bytes world_id;
    dt_bytes body;
    const dt_parameter *parameters;
    size_t parameter_count;
    // For a message that is a `filter`: where its socket keeps its subscriber, while it has one.
    dt_subscriber *const *stream;
    // Called once, perhaps inside dt_api_call. Messages to one world are done in order.
    void (*done)(dt_call *call);

    // Out. From 400 up the answer is a problem document.
    int status;
    bool is_passing;           // The problem is one that waiting may end.
    uint64_t etag;             // For dt_etag_write; 0 for none.
    dt_buffer answer;          // Cleared by dt_api_call and freed by the transport.
    dt_subscriber *subscriber; // For DT_OP_STREAM, with status 101: to start or to destroy.
    int64_t rest_ms;           // For a message, at once: how long its socket should go unread.
    dt_holding holding;        // Once it is done, open only if the answer is large.
    dt_loan loan;

    // The API's own.
    size_t entries_read; // And not charged for yet.
    size_t coming_bytes; // What a read will add to its answer after its turn.
    dt_job job;
    dt_api *api;
    dt_call_state *state;
    dt_buffer refusals;
    dt_life_check life_check;
    dt_listing *listing;
    dt_level *level;        // That which an apply names. The store keeps it while the call does.
    dt_view_name view_name; // For the cursor of the operation in hand.
    size_t read_start; // Where the result of a message that only reads starts in the answer, or 0.
    bool is_advancing; // An operation has steps left: those of a clock, or of the listing.
    bool is_abandoned;
};

enum { DT_ETAG_BYTES = 19 };

// As the header has it, in quotes, and terminated.
void dt_etag_write(char out[DT_ETAG_BYTES], uint64_t etag);

void dt_api_call(dt_api *api, dt_call *call);
// Whether a socket's message changes its filter. That is done where the socket is, wherever the
// world is, and one at a time.
bool dt_message_is_filter(dt_api *api, dt_bytes message);
// Whether the call is a long poll, so that the transport should notice its caller going away.
bool dt_call_may_wait(const dt_call *call);
// The caller has gone: a long poll stops waiting. `done` is still called, perhaps in here.
void dt_call_abandon(dt_call *call);
// Before a call goes to an owner that does not know of a token's life. If its token has one, its
// job becomes one that only follows, checks the life on a copy of the world, and is submitted
// again.
void dt_call_check_life_first(dt_call *call);
// A finished call's answer has been read, or never will be, so its room is free again.
void dt_call_forget_answer(dt_call *call);
// Counts a 429 against the caller's world.
void dt_call_blame(const dt_call *call, const dt_problem *problem);
// Frees what a finished call holds.
void dt_call_release(dt_call *call);

// Tells the subscribers who listen for refusals of those that a job has collected.
void dt_publish_refusals(dt_feed *feed, dt_bytes refusals);

#endif
