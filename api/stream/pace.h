// How fast each player or viewer may be given snapshots and replays of one world. It is the rate of
// their operations, but counted apart, so that a long download gets no press refused.
#ifndef DT_API_STREAM_PACE_H
#define DT_API_STREAM_PACE_H

#include "core/containers.h"
#include "core/limits.h"

// Zero is empty.
typedef struct dt_paces {
    dt_table table;
    dt_list list;
} dt_paces;

// One payer's account at one moment. With no payer, all is free.
typedef struct dt_account {
    dt_paces *paces;
    dt_bytes payer;
    const dt_limits *limits;
    int64_t steady_ms;
} dt_account;

bool dt_account_is_overdrawn(const dt_account *account);
// For work that is done: entries or events that were looked at, and the bytes that came of them.
void dt_account_charge(const dt_account *account, size_t items, size_t bytes);
// Forgets those who owe nothing by then.
void dt_paces_sweep(dt_paces *paces, int64_t steady_ms);

#endif
