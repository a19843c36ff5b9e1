// The audit trail, as every back end keeps it. A flush writes commits in bundles. Later, each
// bundle is entered in an index under its keys: hashes of its world, objects, actors and items.
#ifndef DT_STORE_AUDIT_H
#define DT_STORE_AUDIT_H

#include "api/commits.h"
#include "store/store.h"

// A position is a Unix millisecond, followed by this many bits that tell its bundles apart.
#define DT_SERIAL_BITS 20
#define DT_POSITIONS_MAX 128
#define DT_TEXT_OF(macro) DT_TEXT_OF_VALUE(macro)
#define DT_TEXT_OF_VALUE(value) #value

typedef struct dt_stored_bundle {
    dt_bundle bundle; // Until it is stored, its position is the first of its millisecond.
    dt_bytes lines;   // For the SQL view: JSON, [[run, object, command, actor, item, count], …].
    int64_t checksum;
} dt_stored_bundle;

// What it is given is good only during the visit. It returns false to stop.
typedef bool dt_bundle_visitor(void *context, const dt_stored_bundle *stored);

typedef struct dt_positions {
    size_t count;
    int64_t items[DT_POSITIONS_MAX]; // Newest first.
} dt_positions;

// Each call does a bounded amount, so that a flush never waits long for one.
struct dt_audit_methods {
    // Enters the oldest bundles that the index lacks. Sets `more` if some are left.
    dt_store_status (*index)(dt_store *store, bool *more);
    // Deletes bundles that have expired. Sets `more` if some are left.
    dt_store_status (*expire)(dt_store *store, int64_t now_ms, bool *more);
    // The newest positions from `first` to `last` that the index has under the key. With the key 0,
    // those of all bundles.
    dt_store_status (*find)(dt_store *store, int64_t key, int64_t first, int64_t last,
                            dt_positions *found);
    // Those that are still there, newest first, and not checked.
    dt_store_status (*read)(dt_store *store, const dt_positions *positions,
                            dt_bundle_visitor *visit, void *context);
    // Only a shared store has this one. It adds the bundles that it lacks, from another's trail.
    dt_store_status (*take_over)(dt_store *store, dt_store *source);
};

// Makes bundles of the commits that are to be kept. False if memory ran out or the visitor stopped.
bool dt_audit_make_bundles(const dt_audited *audited, dt_bundle_visitor *visit, void *context);
// Replaces `keys` with the bundle's, as int64_t, each once. None is 0.
void dt_bundle_keys(const dt_bundle *bundle, dt_buffer *keys);

// Visits the next few bundles that may match, from `*position` down, and moves that past them; to
// -1 if there are no more. It finds what the index has.
dt_store_status dt_audit_search_slice(dt_store *store, const dt_commit_filter *filter,
                                      int64_t *position, dt_bundle_visitor *visit, void *context);
// Visits every bundle, newest first, and checks it. The visitor may be NULL.
dt_store_status dt_audit_walk(dt_store *store, dt_bundle_visitor *visit, void *context);

#endif
