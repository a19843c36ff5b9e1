// A world and its feed with no host and no sockets, and readers that check every frame.
#ifndef DT_TESTS_FEED_RIG_H
#define DT_TESTS_FEED_RIG_H

#include "api/decode.h"
#include "api/feed.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cJSON.h>
#include <cmocka.h>

typedef struct feed_rig {
    dt_limits limits;
    dt_commons commons;
    dt_decoder *decoder;
    dt_fanout *fanout;
    dt_world *world;
    dt_feed *feed;
    int64_t steady_ms;
    int64_t taken_looks;
    struct feed_rig *parent; // Whose fan-out it shares.
} feed_rig;

// Doors d0, d1, … tagged `all` and by tens, `t0`, `t1`, …; and `alarm`, whose press unlocks or
// locks them all at once.
void feed_rig_open(feed_rig *rig, dt_limits limits, int door_count);
void feed_rig_open_beside(feed_rig *rig, feed_rig *parent, int door_count);
void feed_rig_close(feed_rig *rig);

// Runs a socket message, in which ' stands for ". What it does is not durable until the flush.
__attribute__((format(printf, 2, 3))) void feed_rig_do(feed_rig *rig, const char *format, ...);
void feed_rig_flush(feed_rig *rig);
// Presses d0, which is two events each time, and flushes.
void feed_rig_press(feed_rig *rig, int count);
// Steps the fan-out until it has no work.
void feed_rig_settle(feed_rig *rig);
int64_t feed_rig_head(const feed_rig *rig);
// The work that the fan-out has counted since this was last called.
int64_t feed_rig_take_looks(feed_rig *rig);
uint32_t feed_rig_random(uint64_t *seed, uint32_t bound);
// Adds an event's JSON to a digest.
uint64_t feed_digest(uint64_t digest, const cJSON *event);

// It fails the test at a message that is too large, or at an event that is out of order.
typedef struct feed_reader {
    dt_sink sink;
    dt_subscriber *subscriber; // NULL once closed.
    bool is_choked;            // Each write is its last until dt_subscriber_drained.
    bool expects_every_seq;
    bool resumed;
    bool awaits_more;
    int close_code;
    size_t write_count;
    const char *last_write;
    size_t largest_write;
    dt_buffer binary; // The payloads of its binary messages, end to end.
    size_t page_count;
    size_t object_count;
    size_t run_count;
    int64_t snapshot_seq;
    size_t message_count; // Of events in text,
    size_t split_count;   // of which these said `more`.
    size_t event_count;
    int64_t last_seq;
    int64_t cursor_seq;
    uint64_t digest; // Of its events in text, in their order.
} feed_reader;

typedef struct feed_join {
    const int64_t *after;
    const char *object;
    const char *tag;
    const char *actor; // A player's; or "" for a viewer.
    uint32_t types;
    bool binary;
    bool is_held; // Not started.
} feed_join;

// As a server, unless it names an actor.
void feed_reader_join(feed_reader *reader, feed_rig *rig, feed_join join);
void feed_reader_leave(feed_reader *reader);

#endif
