// Searching commits: what a search asks for, and how it reads the store's audit trail.
#ifndef DT_API_COMMITS_H
#define DT_API_COMMITS_H

#include "core/bytes.h"

// Whatever is given must match. Times are Unix milliseconds, and both ends count.
typedef struct dt_commit_filter {
    dt_bytes world_id;
    uint64_t life;
    dt_bytes object, actor, item;
    int64_t since_ms, until_ms;
} dt_commit_filter;

enum { DT_BUNDLE_COMMITS_MAX = 32 };

// A few commits that one world made in one millisecond. The store keeps them together.
typedef struct dt_bundle {
    int64_t position; // Over all worlds, in the order of time.
    int64_t expires_ms;
    uint64_t life;
    dt_bytes world_id;
    dt_bytes commits; // A list of event records, oldest first.
} dt_bundle;

typedef enum dt_search_end {
    DT_SEARCH_EXHAUSTED,
    DT_SEARCH_PAUSED, // The visitor has had enough, or the search has cost what one may.
    DT_SEARCH_FAILED,
    DT_SEARCH_INDEX_LAGS,
} dt_search_end;

typedef struct dt_audit_search {
    dt_commit_filter filter;
    // The latest position that is still to be looked at. It moves past each bundle that the visitor
    // has finished with.
    int64_t position;
    // Gets the bundles that may have a match, newest first. It returns false to pause at this one.
    bool (*visit)(struct dt_audit_search *search, const dt_bundle *bundle);
    // Called once, perhaps inside the call that starts the search.
    void (*done)(struct dt_audit_search *search, dt_search_end end);
} dt_audit_search;

#endif
