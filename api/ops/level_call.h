// The state of a call about a level, which has no world and so ends itself.
#ifndef DT_OPS_LEVEL_CALL_H
#define DT_OPS_LEVEL_CALL_H

#include "ops/parts.h"

typedef struct dt_level_call dt_level_call;
struct dt_level_call {
    dt_call_state base;
    dt_buffer bag;
    dt_request_fields fields;
    dt_level_request request; // It starts with the call's level and revision.
    dt_alarm alarm;
    void (*go_on)(dt_level_call *own);
};

// Reads the call, and makes a state of `size` bytes that starts with a dt_level_call. NULL if the
// call has failed. `destroy` is, or ends in, dt_level_call_destroy.
dt_level_call *dt_level_call_begin(dt_call *call, size_t size, void (*destroy)(dt_call *call));
void dt_level_call_destroy(dt_call *call);

// After any of these three the call may have ended.

// Goes on once the host has done the request, and otherwise fails.
void dt_level_call_ask(dt_level_call *own, dt_level_verb verb, void (*go_on)(dt_level_call *own));
// Goes on in the next turn of the loop, so that others do meanwhile.
void dt_level_call_defer(dt_level_call *own, void (*go_on)(dt_level_call *own));
// With the request's outcome.
void dt_level_call_fail(dt_level_call *own);

#endif
