// The load tool: presses doors on 127.0.0.1, follows the changes, and fails if one is missing.
#ifndef DT_BENCH_LOAD_H
#define DT_BENCH_LOAD_H

#include "api/text.h"

enum { PATIENCE_MS = 60000 };

typedef enum press_way { BY_REST, BY_BATCH, BY_SOCKET } press_way;

// Every member is the argument of that name; main.c describes them.
typedef struct load_plan {
    int64_t port, pid, other_pid, baseline, way, group, connections, rate, presses, worlds, doors;
    int64_t subscribers, binary, first_handle, lag_ms, request_ids, warm_ms, measure_ms;
    const char *key, *after, *tokens;
} load_plan;

extern load_plan plan;

// Durations in nanoseconds, to within 1 part in 64.
enum { HISTOGRAM_STEPS = 64 };
typedef struct histogram {
    int64_t counts[64 * HISTOGRAM_STEPS];
} histogram;

static inline void histogram_add(histogram *h, int64_t ns) {
    uint64_t value = ns < HISTOGRAM_STEPS ? HISTOGRAM_STEPS : (uint64_t)ns;
    unsigned shift = 57 - (unsigned)__builtin_clzll(value);
    h->counts[(uint64_t)shift * HISTOGRAM_STEPS + (value >> shift)]++;
}

typedef struct load_tally {
    int64_t sent, answered, delivered, pushed_bytes;
    histogram answer_ns, push_ns;
} load_tally;

extern load_tally tally;

// wire.c

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(int64_t count, size_t size);
int64_t now_ns(void);
void add_text(dt_buffer *out, const char *text);
void add_number(dt_buffer *out, int64_t number);
// Moves `text` past the next `marker`. False if there is none.
bool seek(dt_bytes *text, dt_bytes marker);
int64_t take_number(dt_bytes *text);

typedef struct channel {
    int fd;
    bool is_socket;   // The WebSocket handshake has been answered.
    dt_buffer unread; // The start of a message whose end has not come.
} channel;

enum { OPCODE_TEXT = 1, OPCODE_BINARY = 2, OPCODE_CLOSE = 8, OPCODE_PING = 9, OPCODE_PONG = 10 };

void channel_open(channel *c, int poller, void *owner);
void channel_send(channel *c, dt_bytes bytes);
// All that has come. Take whole messages off it, and give the rest to channel_keep.
dt_bytes channel_receive(channel *c);
void channel_keep(channel *c, dt_bytes rest);
void channel_upgrade(channel *c, int64_t world, const char *query, const char *token);
// The next data frame's opcode, or 0 if it is not whole yet. Pings are answered.
int take_frame(channel *c, dt_bytes *input, dt_bytes *payload);
bool take_response(dt_bytes *input, dt_bytes *body);
void add_frame(dt_buffer *out, int opcode, dt_bytes payload);
// Ends a request line, and adds the headers that every request has. The token may be NULL.
void add_head(dt_buffer *out, const char *token);

// pressers.c. Presses are numbered from 0, and go round the worlds and, in each, round the doors.

void pressers_open(int poller);
void presser_read(void *owner);
// Sends what may be sent. Returns when more will be due, if the clock decides that, or else 0.
int64_t pressers_send(int64_t now);
// When the press was sent that changes this door for the `earlier` + 1st time.
int64_t sent_at(int64_t world, int64_t door, int64_t earlier);

// audience.c

void audience_open(int poller);
// Starts a few more handshakes. False once everybody has joined.
bool audience_join(void);
void subscriber_read(void *owner);
// Whether a subscriber still lacks a change that is older than plan.lag_ms.
bool audience_is_behind(int64_t now);
bool audience_has_everything(void);

#endif
