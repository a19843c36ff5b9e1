// Shorthand for the tests of delivery.
#ifndef DT_TESTS_FOLLOWING_H
#define DT_TESTS_FOLLOWING_H

#include "blackbox.h"

#define A_DOOR "{'id':'door','preset':'door'}"

// A JSON subscriber that has read its snapshot: follow(world, "types=state").
websocket *follow(const client *caller, const char *query);
// Reads until there are at least this many events, and returns them as one array.
const answer *next_events(websocket *socket, size_t count);
// Fails if anything that is already durable is still to come.
void expect_nothing_more(websocket *socket);

const char *cursor_now(const client *world);
void await_subscriber_count(const client *world, int64_t count);
// In batches, by the actor `ada`.
void press_many_times(const client *world, const char *object, size_t count);

#endif
