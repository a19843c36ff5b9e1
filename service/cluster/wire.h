// What nodes say to each other. A message is a bag, whose first field is its kind. Nodes of two
// releases meet in a rolling upgrade, so numbers are never reused and unknown kinds are ignored.
#ifndef DT_SERVICE_CLUSTER_WIRE_H
#define DT_SERVICE_CLUSTER_WIRE_H

#include "api/ops.h"

typedef enum dt_wire_kind {
    // To the owner, from the node that dialled it.
    DT_SAY_CALL = 1,
    DT_SAY_ABANDON, // The call with this number need not wait any longer, or its answer is read.
    DT_SAY_FOLLOW,  // Answered once all that the world has done so far has been sent.
    DT_SAY_UNFOLLOW,
    // Back.
    DT_SAY_ANSWER,
    DT_SAY_FOLLOWING, // With how to read the log up to here; each later row is sent.
    DT_SAY_ROW,
    DT_SAY_REFUSALS,
    DT_SAY_GONE,    // The world is not here; `status` is the close code for its subscribers.
    DT_SAY_GOODBYE, // The node is stopping. Calls that it has not answered have not run, and will
                    // not.
    DT_SAY_HELLO,   // The first thing said by an owner that reads `life` and sends `is_passing`.
    // To the owner, from a follower whose subscribers have views; and back, as they change. With a
    // `status`, the body has all the poses that are known.
    DT_SAY_WANT_POSES,
    DT_SAY_POSES,
    DT_SAY_ADOPT, // To a node that has just been given the world.
} dt_wire_kind;

// It borrows from the bytes that it was read from.
typedef struct dt_wire_message {
    int64_t kind;
    int64_t number; // Of a call, or of one spell of following.
    int64_t status;
    int64_t now;
    int64_t key, epoch, head, checkpoint;
    int64_t op, is_message, role, key_serial, expires_ms, issued_ms, life, is_guest;
    int64_t is_passing, etag; // Of an answer.
    // Of a call: its node will say when a large answer has been read. Of an answer: it is to.
    int64_t tells_when_read;
    dt_bytes world;
    dt_bytes body; // A call's, an answer's, a row's records, refusals, or poses.
    dt_bytes client, actor, token_world;
    dt_bytes parameters; // A list of name, value and raw value, three items for each.
} dt_wire_message;

// Adds it as one item of a list.
void dt_wire_write(dt_buffer *out, const dt_wire_message *message);
bool dt_wire_read(dt_bytes bytes, dt_wire_message *message);

#endif
