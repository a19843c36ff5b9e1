// One interface for every back end. A world is a log of numbered rows and the number of the row at
// which loading starts. Calls block, and are made on one thread at a time.
#ifndef DT_SERVICE_STORE_H
#define DT_SERVICE_STORE_H

#include "core/backlog.h"
#include "core/bytes.h"

enum { DT_STORE_FORMAT_VERSION = 2 };

typedef enum dt_store_status {
    DT_STORE_OK,
    DT_STORE_ABSENT,  // No such world.
    DT_STORE_FENCED,  // The lease is not the world's latest. Nothing was written.
    DT_STORE_UNKNOWN, // It failed, and a write may or may not have happened. Worth trying again.
    DT_STORE_DAMAGED, // What is stored is not what was written.
    DT_STORE_OWNED,   // Another node has the world: the acquisition names it.
} dt_store_status;

// The right to write one world. Acquiring again fences every earlier lease.
typedef struct dt_lease {
    int64_t key; // The store's own name for the world.
    int64_t epoch;
} dt_lease;

enum { DT_NODE_ADDRESS_BYTES = 264, DT_SECRET_BYTES = 32 };

// One process of a cluster. Each start has a new id.
typedef struct dt_node_name {
    int64_t id;
    char address[DT_NODE_ADDRESS_BYTES];
} dt_node_name;

typedef struct dt_acquisition {
    dt_node_name owner; // Only with DT_STORE_OWNED.
    dt_lease lease;
    bool was_anothers;  // Whose lease has ended.
    int64_t head;       // The last row's index; 0 for a new world. Rows count from 1.
    int64_t checkpoint; // Every row from this one to the head is there. 1 for a new world.
    int64_t clock_ms;   // The last row's world time,
    int64_t elapsed_ms; // and the store's own time since it was written, never negative.
} dt_acquisition;

typedef struct dt_row {
    int64_t index;
    int64_t last_seq; // Of its last event; 0 if it has none.
    int64_t clock_ms;
    dt_bytes records;
} dt_row;

// A flush's commits, if some are for the audit trail. They are written with its last row.
typedef struct dt_audited {
    dt_bytes world_id;
    uint64_t life;
    dt_bytes commits; // A list of event records.
} dt_audited;

typedef struct dt_append {
    dt_lease lease;
    dt_row row; // Its index is the head plus one, or it is fenced.
    dt_store_status status;
    bool has_backlog; // It may have changed.
    // For a shared store's directory.
    dt_backlog backlog;
    int64_t object_count;
    dt_audited audited;
    int64_t revision_key; // Of a level that the world now follows, which this process holds; or 0.
} dt_append;

// As an object count, it keeps a world out of the directory.
enum { DT_UNLISTED = -1 };
// As a revision's key, it takes a world off its level.
enum { DT_NO_REVISION = -1 };

// What a visitor is given is good only during the visit. It returns false to stop early.
typedef bool dt_world_visitor(void *context, dt_bytes world_id);
typedef bool dt_row_visitor(void *context, const dt_row *row);

// A visitor that adds each id to the list in the dt_buffer that is its context.
dt_world_visitor dt_store_collect_id;

typedef struct dt_store dt_store;
typedef struct dt_audit_methods dt_audit_methods;
typedef struct dt_level_methods dt_level_methods;

typedef struct dt_store_methods {
    // The worlds that have a row.
    dt_store_status (*list)(dt_store *store, dt_world_visitor *visit, void *context);
    // What is reported here is durable once a row has been appended, even after an append whose
    // outcome was unknown. Acquiring a world that exists writes nothing to a file.
    dt_store_status (*acquire)(dt_store *store, dt_bytes world_id, bool create,
                               dt_acquisition *acquired);
    // Keeps this process's leases alive, and says whether the store can be reached. A node that
    // has been evicted is fenced until it joins again.
    dt_store_status (*renew)(dt_store *store);
    // A world with no row is forgotten.
    dt_store_status (*release)(dt_store *store, dt_lease lease);
    // One row each for several worlds, in one durable commit. Sets each status.
    void (*append)(dt_store *store, dt_append *appends, size_t count);
    // The rows from `index` on, in order, each checked against its checksum.
    dt_store_status (*read)(dt_store *store, dt_lease lease, int64_t index, dt_row_visitor *visit,
                            void *context);
    // Loading may now start at this row, which has been appended. It never moves back.
    dt_store_status (*checkpoint)(dt_store *store, dt_lease lease, int64_t index);
    // Deletes rows before the checkpoint that have no event after `horizon_seq`: a bounded amount,
    // so that flushes are not held up. Sets `more` if some are left. A restart may bring back rows
    // that were trimmed, the latest first.
    dt_store_status (*trim)(dt_store *store, dt_lease lease, int64_t horizon_seq, bool *more);
    // Deletes the world, durably, and ends the lease.
    dt_store_status (*erase)(dt_store *store, dt_lease lease);
    void (*close)(dt_store *store);

    // These two are NULL unless the store is a file, and are for one that has been found whole.
    // About once a second: does the upkeep of a quiet moment, and says whether it can be written.
    dt_store_status (*maintain)(dt_store *store);
    // Makes the file whole by itself. Only `close` may follow, which does the same for a store that
    // has been written, but cannot report a failure.
    dt_store_status (*seal)(dt_store *store);
} dt_store_methods;

typedef struct dt_directory_entry {
    dt_bytes id;
    int64_t clock_ms; // As of its last row, as is the count.
    size_t object_count;
    dt_backlog backlog;
} dt_directory_entry;

typedef void dt_directory_visitor(void *context, const dt_directory_entry *entry);

// What may change under a running node.
typedef struct dt_cluster_info {
    bool is_upgrade_pending; // The format is an older one, which some node still needs.
    unsigned char secret[DT_SECRET_BYTES];
} dt_cluster_info;

// No node is evicted sooner than this after it has renewed its lease. All must agree on it.
enum { DT_EVICTION_MS = 1000 };

// How the worlds are spread over the nodes that are renewing their leases.
typedef struct dt_census {
    int64_t own_count;
    bool has_most;         // No node has more. Of equals, one is said to.
    dt_node_name emptiest; // Of those that have been members for long enough. Its id may be 0.
    int64_t least_count;
} dt_census;

// What a store that several nodes share has besides. There `acquire` takes a world only from
// nobody, from this node, or from one whose lease has run out; `renew` extends this node's lease;
// and `read` needs only the owner's present lease, so that another node can follow a world.
typedef struct dt_sharing_methods {
    // Takes out this node's lease, and fills in its id.
    dt_store_status (*join)(dt_store *store, dt_node_name *self, int64_t lease_ms);
    // Upgrades the format if no node needs the old one, and then reads the info.
    dt_store_status (*review)(dt_store *store, dt_cluster_info *info);
    // Ends the lease, which leaves the node's worlds to the others.
    dt_store_status (*leave)(dt_store *store);
    // What `acquire` would find, without taking the world.
    dt_store_status (*locate)(dt_store *store, dt_bytes world_id, dt_node_name *owner);
    // Evicts the nodes whose connections have closed. Then visits some of the worlds whose owner's
    // lease has ended. One that was released has no owner.
    dt_store_status (*orphans)(dt_store *store, dt_world_visitor *visit, void *context);
    dt_store_status (*take_census)(dt_store *store, int64_t membership_ms, dt_census *census);
    // Those that this node owns.
    dt_store_status (*own_worlds)(dt_store *store, dt_world_visitor *visit, void *context);
    // Ends the lease, and makes the node the world's owner.
    dt_store_status (*give)(dt_store *store, dt_lease lease, int64_t node_id);
    // Up to `limit` worlds whose ids come after `after`, in order; perhaps only those with a
    // backlog.
    dt_store_status (*directory)(dt_store *store, dt_bytes after, size_t limit, bool needs_backlog,
                                 dt_directory_visitor *visit, void *context);
    // What is done between these two becomes visible all at once, or not at all.
    dt_store_status (*begin)(dt_store *store);
    dt_store_status (*commit)(dt_store *store);
    // What an operator should know about its durability, or NULL.
    const char *(*caveat)(dt_store *store);
    // Deletes a bounded amount of what the erasing of large worlds has left. Sets `more`.
    dt_store_status (*sweep)(dt_store *store, bool *more);
    // The largest count and the oldest time among all backlogs. It visits a few of the worlds whose
    // backlog is not known until they are loaded, since the first release wrote them last.
    dt_store_status (*survey_backlogs)(dt_store *store, dt_backlog *worst, dt_world_visitor *visit,
                                       void *context);
} dt_sharing_methods;

enum { DT_STORE_MESSAGE_BYTES = 1024 };

struct dt_store {
    const dt_store_methods *methods;
    const dt_sharing_methods *sharing; // NULL unless it is shared.
    const dt_audit_methods *audit;     // NULL if it keeps no audit trail.
    const dt_level_methods *levels;
    bool never_blocks;                    // Then the host needs no thread for it.
    char message[DT_STORE_MESSAGE_BYTES]; // Why the last call was not OK.
};

// Whether it is meant as one of libpq's URLs or keyword strings, even a malformed one.
bool dt_is_postgres_address(const char *address);

// `address` is "memory", a PostgreSQL address or a file's path. NULL, with one line in `message`,
// if it cannot be used.
dt_store *dt_store_open(const char *address, char message[DT_STORE_MESSAGE_BYTES]);

// Copies the store as of one moment to a new file, whether or not a service is using it, and checks
// the copy. False, with one line in `message`, leaves no file.
bool dt_store_backup(const char *address, const char *path, char message[DT_STORE_MESSAGE_BYTES]);

// Lets a file that has lost its write-ahead log be served as it is, if every row passes its check.
// Any other file is left alone, and `was_lost` says which it was.
bool dt_store_accept_loss(const char *address, bool *was_lost,
                          char message[DT_STORE_MESSAGE_BYTES]);

// Copies every world and level of a SQLite store that no service is using into PostgreSQL, all or
// none.
bool dt_store_copy(const char *from, const char *to, size_t *world_count,
                   char message[DT_STORE_MESSAGE_BYTES]);

#endif
