// Snapshots: captures of a world, shared by those who join together, and sent in pages.
#ifndef DT_API_STREAM_SNAPSHOT_H
#define DT_API_STREAM_SNAPSHOT_H

#include "stream/messages.h"

typedef struct dt_snapshot dt_snapshot;

// One subscriber's way through a snapshot.
typedef struct dt_pager {
    dt_snapshot *snapshot; // NULL when there is none, or it has all been sent.
    size_t page;
    size_t object;
    size_t run;
    bool sees_every_run;
    dt_bytes actor; // Whose runs it sees otherwise.
} dt_pager;

// Gives the pager one of a world's `snapshots`: of the present, unless those that are being read
// already hold too much, and then the newest. Sets `seq` to its position. False if memory ran out.
bool dt_pager_open(dt_pager *pager, dt_list *snapshots, const dt_world *world,
                   const dt_limits *limits, int64_t *seq);
// Adds one turn's worth of pages, and closes the pager after the last.
void dt_pager_add_pages(dt_pager *pager, dt_buffer *out, const dt_stream_context *context,
                        const dt_selector *selector);
void dt_pager_close(dt_pager *pager);

// The newest snapshot outlives its readers, for those who join next. This frees it.
void dt_snapshots_free_unread(dt_list *snapshots);

#endif
