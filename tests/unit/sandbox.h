// A world driven as the host drives it, from JSON and with no I/O. The core's tests and the fuzzers
// share it, so it does without cmocka.
#ifndef DT_TESTS_SANDBOX_H
#define DT_TESTS_SANDBOX_H

#include "api/decode.h"

// Prints the condition and aborts unless it holds.
#define MUST(condition) ((condition) ? (void)0 : sandbox_abort(__FILE__, __LINE__, #condition))
_Noreturn void sandbox_abort(const char *file, int line, const char *what);

typedef struct sandbox {
    dt_limits limits;
    dt_commons commons;
    dt_dice dice; // Stands in for the host's randomness.
    dt_world *world;
    dt_decoder *decoder;
    int64_t real_ms; // What a real clock reads.

    dt_buffer history;    // Every record that has been flushed.
    size_t checkpoint_at; // Where in it the last whole checkpoint starts,
    size_t unfinished_at; // and where the one under way does.
    bool is_checkpointing;

    // Of the last call.
    dt_request request;
    dt_result result;
    dt_problem problem;
} sandbox;

// A world that has begun its first term and waits for a document.
sandbox *sandbox_create(void);
// Replays the records and begins no term. NULL if one of them is damaged.
sandbox *sandbox_load(dt_bytes records);
void sandbox_destroy(sandbox *box);
void sandbox_begin_term(sandbox *box, int64_t real_ms);

// Each of these returns false with `problem` filled in.
bool sandbox_apply(sandbox *box, dt_bytes document, bool prune);
// Decides `request`, which the caller has decoded, after the timers that are due.
bool sandbox_decide(sandbox *box, bool trusted);
// An operation as a socket would send it.
bool sandbox_send(sandbox *box, dt_bytes message, bool trusted);
// Fires at most `timers_max` timers that are due.
dt_progress sandbox_catch_up(sandbox *box, size_t timers_max);

// Moves the log to `history`, and returns that from its last whole checkpoint.
dt_bytes sandbox_flush(sandbox *box);
// Writes a piece of a checkpoint, and begins one if none is under way.
dt_progress sandbox_checkpoint(sandbox *box, size_t bytes);
// Appends the world as the JSON of a document.
void sandbox_export(const sandbox *box, dt_buffer *out);

#endif
