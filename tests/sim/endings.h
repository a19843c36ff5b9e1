// The end of a match: closing, revoking, backlogs, and what is kept of commits.
#ifndef SIM_ENDINGS_H
#define SIM_ENDINGS_H

#include "callers.h"

// For each record of a row that is no event.
void record_ending(life *world, const dt_bag_field *record);
// `records` are those that count from this row on.
void check_audited(const dt_append *append, dt_bytes records);
bool is_revoked(life *world, int actor);
// Returns true if the call was refused for a revoked token, and rightly.
bool check_revocation(const call *done);
void check_search(const call *done, json answer);

#endif
