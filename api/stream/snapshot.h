// Snapshots: captures of a world, shared by those who join together, and sent in pages.
#ifndef DT_API_STREAM_SNAPSHOT_H
#define DT_API_STREAM_SNAPSHOT_H

#include "stream/messages.h"
#include "stream/pace.h"

// Capturing an object costs about this much less than sending it.
enum { DT_CAPTURES_PER_ENTRY = 8 };

typedef struct dt_snapshot dt_snapshot;

// Those of one world. Zero is none.
typedef struct dt_snapshots {
    dt_snapshot *newest; // Of the whole world. It outlives its readers, for those who join next.
    size_t held;         // The objects and runs in all of them.
    int64_t *looks;      // Counts those that are captured.
} dt_snapshots;

// One subscriber's way through a snapshot.
typedef struct dt_pager {
    dt_snapshot *snapshot; // NULL when there is none, or it has all been sent.
    const dt_selector *selector;
    size_t page;
    size_t object;
    size_t run;
    bool sees_every_run;
    dt_bytes actor; // Whose runs it sees otherwise.
    bool takes_all; // The capture has just what it is to get.
} dt_pager;

// Gives the pager a snapshot of the present, and sets `seq` to its position. But if the account is
// overdrawn, or the snapshots that are being read hold too much, it gets the newest that is not
// before `horizon`. False if memory ran out.
bool dt_pager_open(dt_pager *pager, dt_snapshots *snapshots, const dt_world *world,
                   const dt_account *account, int64_t horizon, int64_t *seq);
// Gives it a capture of its own, whose pages have the cursor `seq`. False, with the capture
// destroyed, if memory ran out.
bool dt_pager_open_own(dt_pager *pager, dt_snapshots *snapshots, dt_capture *capture, int64_t seq);
// Adds one turn's worth of pages, and closes the pager after the last. Returns how many objects
// and runs it passed.
size_t dt_pager_add_pages(dt_pager *pager, dt_buffer *out, const dt_stream_context *context);
void dt_pager_close(dt_pager *pager);

// Frees the newest, if nobody reads it.
void dt_snapshots_free_unread(dt_snapshots *snapshots);

#endif
