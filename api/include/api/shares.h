// The pools that callers draw on, and the one rule by which they share them.
//
// Accounts form a tree. Under the process are each world's servers, and the public. Under the
// public are each world's players and viewers, and the callers with no credentials. Under those is
// each such caller. An account may hold four fifths of what the others leave of its parent's share,
// and a single caller a sixteenth. So whoever is greedy is refused while there is still room.
#ifndef DT_API_SHARES_H
#define DT_API_SHARES_H

#include "api/auth.h"

typedef enum dt_pool {
    DT_POOL_CONNECTIONS,
    DT_POOL_UPLOADS, // Bytes of requests that are arriving, or waiting for their answer.
    DT_POOL_UNREAD,  // Bytes of answers.
    // Of these a player has a fixed number. For anyone else they are just connections.
    DT_POOL_SOCKETS,
    DT_POOL_POLLS,
    DT_POOLS_COUNT,
} dt_pool;

// What an ordinary request or answer stays under. An answer this small is never refused.
enum { DT_SMALL_BYTES = 16 * 1024 };

typedef struct dt_shares dt_shares;

// What one connection or call holds. It starts as zero, and may be moved.
typedef struct dt_holding {
    struct dt_account *account; // NULL unless it is open.
    int32_t amounts[DT_POOLS_COUNT];
} dt_holding;

dt_shares *dt_shares_create(const dt_limits *limits);
// After every holding is closed. Takes NULL.
void dt_shares_destroy(dt_shares *shares);
// For when there are not the descriptors for --max-connections.
void dt_shares_bound_connections(dt_shares *shares, int64_t most);
int64_t dt_shares_held(const dt_shares *shares, dt_pool pool);

// Makes it this caller's. If it was another's, it gives back what it held. `world_id` and `client`
// are those of a dt_call.
bool dt_holding_open(dt_holding *holding, dt_shares *shares, const dt_caller *caller,
                     dt_bytes world_id, dt_bytes client, dt_problem *problem);
void dt_holding_close(dt_holding *holding);
// Sets the amount that an open holding has of the pool, unless that is more than there is room for.
bool dt_hold(dt_holding *holding, dt_pool pool, size_t amount, dt_problem *problem);
// The same for what cannot be refused. It does nothing to a closed holding.
void dt_hold_anyway(dt_holding *holding, dt_pool pool, size_t amount);
// Whether it has room for more than it holds.
bool dt_holding_has_room(const dt_holding *holding, dt_pool pool);

#endif
