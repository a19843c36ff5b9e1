#include "api/shares.h"

#include "api/crypto.h"
#include "core/containers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { GROUP_SPARES_ONE_IN = 5, CALLER_GETS_ONE_IN = 16, SPARE_REQUESTS = 8 };

typedef enum account_kind { PROCESS, PUBLIC, SERVERS, AUDIENCE, CALLER } account_kind;

typedef struct dt_account {
    dt_node node;
    dt_shares *shares;
    struct dt_account *parent;
    int64_t held[DT_POOLS_COUNT];
    dt_bytes name;
    uint32_t user_count; // Holdings, and accounts under it.
    uint8_t kind;
    uint8_t role;
} dt_account;

struct dt_shares {
    dt_account process;
    dt_account public;
    dt_table accounts;
    uint64_t seed; // Secret, because callers choose the names.
    int64_t bounds[DT_POOLS_COUNT];
    int64_t player_sockets;
};

static const struct {
    const char *contents;
    const char *flag;
} pools[DT_POOLS_COUNT] = {
    {"Connections", "max-connections"},           {"Request bodies", "max-upload-bytes"},
    {"Unread answers", "max-unread-bytes"},       {"sockets open", "max-player-sockets"},
    {"long polls waiting", "max-player-sockets"},
};

dt_shares *dt_shares_create(const dt_limits *limits) {
    dt_shares *shares = calloc(1, sizeof *shares);
    if (!shares || !dt_random(&shares->seed, sizeof shares->seed)) {
        free(shares);
        return NULL;
    }
    shares->process = (dt_account){.shares = shares, .kind = PROCESS, .user_count = 1};
    shares->public =
        (dt_account){.shares = shares, .parent = &shares->process, .kind = PUBLIC, .user_count = 1};
    shares->bounds[DT_POOL_CONNECTIONS] = limits->connections;
    shares->bounds[DT_POOL_UPLOADS] = limits->upload_bytes;
    shares->bounds[DT_POOL_UNREAD] = limits->unread_bytes;
    shares->player_sockets = limits->player_sockets;
    return shares;
}

void dt_shares_destroy(dt_shares *shares) {
    if (shares) {
        dt_table_free(&shares->accounts, NULL);
        free(shares);
    }
}

void dt_shares_bound_connections(dt_shares *shares, int64_t most) {
    shares->bounds[DT_POOL_CONNECTIONS] = most;
}

int64_t dt_shares_held(const dt_shares *shares, dt_pool pool) {
    return shares->process.held[pool];
}

static void let_go(dt_account *account) {
    while (account && --account->user_count == 0) {
        dt_account *parent = account->parent;
        dt_table_remove(&account->shares->accounts, &account->node);
        free(account);
        account = parent;
    }
}

// The caller lets go of it. NULL if memory ran out.
static dt_account *use(dt_account *parent, account_kind kind, dt_role role, dt_bytes name) {
    dt_shares *shares = parent->shares;
    uint64_t hash = dt_hash(name, shares->seed ^ parent->node.hash ^ role);
    dt_account *account = NULL;
    for (dt_node *node = dt_table_first(&shares->accounts, hash); node;
         node = dt_table_next(node)) {
        account = DT_CONTAINER(node, dt_account, node);
        if (account->parent == parent && account->role == role &&
            dt_bytes_equal(account->name, name)) {
            account->user_count++;
            return account;
        }
    }
    if (!(account = malloc(sizeof *account + name.size))) {
        return NULL;
    }
    char *space = (char *)(account + 1);
    *account = (dt_account){.shares = shares,
                            .parent = parent,
                            .name = dt_bytes_place(&space, name),
                            .user_count = 1,
                            .kind = (uint8_t)kind,
                            .role = (uint8_t)role};
    if (!dt_table_insert(&shares->accounts, &account->node, hash)) {
        free(account);
        return NULL;
    }
    parent->user_count++;
    return account;
}

// A token draws on its own world whichever it asks for, and a stranger on none.
static dt_account *use_own(dt_shares *shares, const dt_caller *caller, dt_bytes world_id,
                           dt_bytes client) {
    dt_bytes own_world = dt_id_bytes(&caller->world);
    if (caller->role == DT_ROLE_SERVER) {
        return use(&shares->process, SERVERS, caller->role, own_world.size ? own_world : world_id);
    }
    dt_account *audience = use(&shares->public, AUDIENCE, DT_ROLE_NONE, own_world);
    dt_bytes name = caller->role == DT_ROLE_PLAYER ? dt_id_bytes(&caller->actor) : client;
    dt_account *account = audience ? use(audience, CALLER, caller->role, name) : NULL;
    let_go(audience);
    return account;
}

bool dt_holding_open(dt_holding *holding, dt_shares *shares, const dt_caller *caller,
                     dt_bytes world_id, dt_bytes client, dt_problem *problem) {
    const dt_account *last = holding->account;
    if (last && last->kind == SERVERS && caller->role == DT_ROLE_SERVER && !caller->world.size &&
        dt_bytes_equal(last->name, world_id)) {
        return true;
    }
    dt_account *account = use_own(shares, caller, world_id, client);
    if (account == last) {
        let_go(account);
    } else {
        dt_holding_close(holding);
        holding->account = account;
    }
    return account || dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
}

void dt_holding_close(dt_holding *holding) {
    if (holding->account) {
        for (int pool = 0; pool < DT_POOLS_COUNT; pool++) {
            dt_hold_anyway(holding, (dt_pool)pool, 0);
        }
        let_go(holding->account);
        holding->account = NULL;
    }
}

// An answer counts as half of its pool at most. One that is larger than the pool, as an export may
// be, can then be had, and leaves room for others.
static int32_t counted(const dt_shares *shares, dt_pool pool, size_t amount) {
    int64_t most = pool == DT_POOL_UNREAD ? shares->bounds[pool] / 2 : INT32_MAX;
    return (int32_t)MIN((int64_t)amount, MIN(most, INT32_MAX));
}

void dt_hold_anyway(dt_holding *holding, dt_pool pool, size_t amount) {
    if (holding->account && amount != (size_t)holding->amounts[pool]) {
        int32_t more = counted(holding->account->shares, pool, amount) - holding->amounts[pool];
        holding->amounts[pool] += more;
        for (dt_account *account = holding->account; account; account = account->parent) {
            account->held[pool] += more;
        }
    }
}

// How much more the account may take. The tree is four deep.
// NOLINTNEXTLINE(misc-no-recursion)
static int64_t room_of(const dt_account *account, dt_pool pool) {
    int64_t held = account->held[pool];
    if (!account->parent) {
        return account->shares->bounds[pool] - held;
    }
    int64_t open = held + room_of(account->parent, pool);
    int64_t share =
        account->kind == CALLER ? open / CALLER_GETS_ONE_IN : open - open / GROUP_SPARES_ONE_IN;
    return share - held;
}

// Whose share decides. A caller's own does not stand in the way of its one large request or its
// few connections, and its world's does not in the way of its one small request.
static const dt_account *judge_of(const dt_holding *holding, dt_pool pool, int32_t amount) {
    const dt_account *account = holding->account;
    int64_t elsewhere = account->held[pool] - holding->amounts[pool];
    if (pool == DT_POOL_CONNECTIONS) {
        bool has_few = elsewhere < 2 * account->shares->player_sockets + SPARE_REQUESTS;
        return has_few ? account->parent : account;
    }
    if (elsewhere) {
        return account;
    }
    return account->kind == CALLER && amount <= DT_SMALL_BYTES ? account->parent->parent
                                                               : account->parent;
}

bool dt_holding_has_room(const dt_holding *holding, dt_pool pool) {
    return room_of(judge_of(holding, pool, holding->amounts[pool]), pool) > 0;
}

static bool check_room(const dt_holding *holding, dt_pool pool, int32_t amount,
                       dt_problem *problem) {
    static const char *const whose[] = {
        [PROCESS] = "all",
        [PUBLIC] = "the share that is not kept for servers",
        [SERVERS] = "the share that this world's servers have",
        [AUDIENCE] = "the share that this caller and its like have",
        [CALLER] = "this caller's share",
    };
    const dt_account *account = holding->account;
    const dt_shares *shares = account->shares;
    int32_t more = amount - holding->amounts[pool];
    if (pool >= DT_POOL_SOCKETS) {
        return account->role != DT_ROLE_PLAYER ||
               account->held[pool] + more <= shares->player_sockets ||
               dt_fail_for_now(problem, DT_ERROR_LIMIT_REACHED,
                               "A player may have %" PRId64 " %s (--%s).", shares->player_sockets,
                               pools[pool].contents, pools[pool].flag);
    }
    const dt_account *judge = judge_of(holding, pool, amount);
    return more <= room_of(judge, pool) ||
           dt_fail_for_now(problem, DT_ERROR_LIMIT_REACHED,
                           "%s have filled %s of the %" PRId64 " that --%s allows.",
                           pools[pool].contents, whose[judge->kind], shares->bounds[pool],
                           pools[pool].flag);
}

bool dt_hold(dt_holding *holding, dt_pool pool, size_t amount, dt_problem *problem) {
    int32_t wanted = counted(holding->account->shares, pool, amount);
    if (wanted > holding->amounts[pool] && !check_room(holding, pool, wanted, problem)) {
        return false;
    }
    dt_hold_anyway(holding, pool, amount);
    return true;
}
