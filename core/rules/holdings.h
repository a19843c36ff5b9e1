// Changing an actor's tags and counts. Its uncommitted run is judged again when the transaction
// drains.
#ifndef DT_RULES_HOLDINGS_H
#define DT_RULES_HOLDINGS_H

#include "query/tags.h"

// The world has one draft. This starts it anew.
void dt_draft_begin(dt_world *world, dt_holdings from);
// The count stops at 0, where the tag is not held, and at INT32_MAX.
void dt_draft_set(dt_world *world, dt_bytes tag, int64_t count);
// Appends the tags that the draft lacks, unless `except` has them.
void dt_draft_gather(dt_world *world, dt_bytes tags, dt_bytes except);
dt_holdings dt_drafted(dt_world *world);

void dt_write_holdings(dt_world *world, dt_bytes actor, dt_holdings holdings);
// The cost is not empty, and the actor must be able to pay it.
void dt_pay(dt_world *world, const dt_actor *payer, dt_bytes cost);

#endif
