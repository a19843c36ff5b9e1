// Every bound, with its flag. The command line, --help and the reference page read this table.
#ifndef DT_CORE_LIMITS_H
#define DT_CORE_LIMITS_H

#include <stdbool.h>
#include <stdint.h>

// clang-format off
#define DT_KIB 1024LL
#define DT_MIB (1024LL * 1024)

// Member, flag, default, least, most, description.
#define DT_LIMITS(X) \
    X(head_bytes, "max-head-bytes", 8 * DT_KIB, DT_KIB, 256 * DT_KIB, "A request's URL and headers together, in which cookies may count twice. Each HTTP connection holds this much memory.") \
    X(body_bytes, "max-body-bytes", 64 * DT_KIB, 64, 16 * DT_MIB, "A request's body, or a message on a socket.") \
    X(batch_bytes, "max-batch-bytes", DT_MIB, 64, 64 * DT_MIB, "A batch's body.") \
    X(batch_ops, "max-batch-ops", 1000, 1, 100000, "Operations in a batch.") \
    X(document_bytes, "max-document-bytes", 64 * DT_MIB, 64, 512 * DT_MIB, "A world document.") \
    X(nesting, "max-nesting", 32, 4, 64, "Levels of JSON nesting.") \
    X(entry_bytes, "max-entry-bytes", 8 * DT_KIB, 256, 12 * DT_KIB, "One object's entry, as a server sees it, or one actor's tags as JSON.") \
    X(objects, "max-objects", 250000, 1, 16000000, "Objects in a world, counting the destroyed ids that it keeps.") \
    X(triangles, "max-triangles", 1500000, 1, 16000000, "Triangles in a world, counting each mesh once.") \
    X(commands, "max-commands", 64, 1, 1024, "Commands on an object.") \
    X(actors, "max-actors", 1000000, 1, 1000000000, "Actors that a world remembers, and actors whose tokens it has revoked.") \
    X(timers, "max-timers", 4000000, 1, 1000000000, "Pending timers and cooldowns in a world, past which presses are turned away.") \
    X(consumers, "max-consumers", 16, 1, 1024, "Consumers of a world.") \
    X(backlog, "max-backlog", 100000, 1, 10000000, "Commits that a consumer may leave unacknowledged.") \
    X(worlds, "max-worlds", 10000, 1, 10000000, "Worlds that are loaded at once.") \
    X(levels, "max-levels", 1000, 1, 100000, "Levels in the store.") \
    X(level_bytes, "max-level-bytes", 1024 * DT_MIB, 64, 65536 * DT_MIB, "The stored size of all levels, with the earlier revisions that worlds still have.") \
    X(rollouts, "max-rollouts", 4, 1, 1024, "Rollouts that a node runs at once. Each works on four worlds at a time.") \
    X(idle_unload_ms, "idle-unload-ms", 60000, 0, 86400000, "How long a world with nothing to do may go unused before it is unloaded; 0 is never. The memory store unloads nothing.") \
    X(waiting_calls, "max-waiting-calls", 16000, 1, 10000000, "Calls that wait for their turn at a world, over all worlds. One world may have four fifths of what the others leave.") \
    X(history_events, "history-events", 100000, 1, 100000000, "Events of a world that a cursor can replay.") \
    X(history_bytes, "history-bytes", 16 * DT_MIB, 256, 1024 * DT_MIB, "The stored size of those events.") \
    X(all_history_bytes, "max-history-bytes", 512 * DT_MIB, 256, 65536 * DT_MIB, "Events in memory, over all worlds. Past it, the largest histories are cut.") \
    X(retry_window_ms, "retry-window-ms", 300000, 1, 86400000, "World time for which receipts and ended runs are kept.") \
    X(receipt_bytes, "max-receipt-bytes", 512 * DT_MIB, 256, 65536 * DT_MIB, "Memory for receipts and ended runs, over all worlds. One world may have four fifths of what the others leave.") \
    X(unflushed_bytes, "max-unflushed-bytes", 64 * DT_MIB, 64, 4096 * DT_MIB, "Records and answers that wait for the disk, over all worlds. The world that has most is turned away first.") \
    X(checkpoint_bytes, "checkpoint-bytes", DT_MIB, 256, 4096 * DT_MIB, "The least log that a world writes between two checkpoints.") \
    X(upload_bytes, "max-upload-bytes", 256 * DT_MIB, 64, 65536 * DT_MIB, "Request bodies held in memory at once.") \
    X(unread_bytes, "max-unread-bytes", 128 * DT_MIB, 64 * DT_KIB, 65536 * DT_MIB, "Answers that their callers have yet to read.") \
    X(connections, "max-connections", 20000, 1, 10000000, "HTTP connections and sockets, together.") \
    X(request_timeout_ms, "request-timeout-ms", 10000, 10, 3600000, "Time for a whole request to arrive.") \
    X(document_timeout_ms, "document-timeout-ms", 60000, 10, 3600000, "Time for a whole document to arrive.") \
    X(idle_timeout_ms, "idle-timeout-ms", 75000, 10, 86400000, "How long a kept-alive HTTP connection may stay silent.") \
    X(ping_interval_ms, "ping-interval-ms", 20000, 10, 3600000, "Time between pings. A socket that misses two is closed.") \
    X(stall_timeout_ms, "stall-timeout-ms", 15000, 10, 3600000, "How long a subscriber that is behind may take nothing.") \
    X(lag_bytes, "max-lag-bytes", 128 * DT_MIB, 256, 4096 * DT_MIB, "Events beyond history that a world keeps for subscribers who are behind.") \
    X(player_rate, "player-rate", 20, 1, 1000000000, "Operations a second for one player, or for one viewer's token.") \
    X(player_burst, "player-burst", 40, 1, 1000000000, "Operations at once for one player, or for one viewer's token.") \
    X(player_pose_rate, "player-pose-rate", 60, 1, 1000000000, "A player's poses and focus calls a second.") \
    X(player_sockets, "max-player-sockets", 4, 1, 1000000, "A player's open sockets, and its waiting long polls.") \
    X(guest_rate, "guest-rate", 30, 1, 1000000000, "Guest tokens a minute for one client address.") \
    X(effect_steps, "max-effect-steps", 1000000, 1, 1000000000, "Targets that the effects of one transaction visit, past which those that are no part of a run are dropped.") \
    X(actor_delays, "max-actor-delays", 10000, 1, 1000000000, "Delayed effects that wait with one actor, past which its presses that have effects are turned away.") \
    X(once_ids, "max-once-ids", 1000000, 1, 1000000000, "Ids of spawns with once that a world remembers. One paying actor may have a hundredth of them.") \
    X(actor_areas, "max-actor-areas", 256, 1, 65536, "Areas that an actor is inside at once, and that one pose enters. Past it, further areas do not notice the actor.") \
    X(view_objects, "max-view-objects", 50000, 1, 1000000000, "Objects in the view of a player or a viewer, past which it has only the nearest.") \
    X(viewed_objects, "max-viewed-objects", 8000000, 1, 1000000000, "Objects in all views together, past which that of a player or a viewer grows no further than 2,000.")
// clang-format on

#define DT_LIMIT_MEMBER(member, ...) int64_t member;
typedef struct dt_limits {
    DT_LIMITS(DT_LIMIT_MEMBER)
} dt_limits;

dt_limits dt_limits_default(void);

// Whether a world that has `own` of a pool, of which `used` is taken in all, may have no more.
// Alone it stops at four fifths, and as the pool fills, whoever has most is stopped first.
static inline bool dt_is_past_share(int64_t own, int64_t used, int64_t limit) {
    return own >= 4 * (limit - used);
}

#endif
