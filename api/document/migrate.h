// Brings the parts of an older document up to date, one version at a time.
//
// Fields are deprecated but never renamed or removed from the table, so an old document always
// reads into bags. A step then says in today's fields what the old ones meant.
#ifndef DT_DOCUMENT_MIGRATE_H
#define DT_DOCUMENT_MIGRATE_H

#include "api/document.h"

// Appends the next version's form of one part: the settings, or a preset, blocker, object, actor
// or timer. It must be pure, keep tag order, and leave alone what it has already migrated.
typedef void (*dt_migration)(const dt_shape *shape, dt_bytes part, dt_buffer *out);

typedef struct dt_ledger {
    int64_t version;           // The current one.
    const dt_migration *steps; // steps[n - 1] goes from version n to n + 1.
} dt_ledger;

extern const dt_ledger dt_schema_ledger;

// Replaces `part`, which is of version `from`. The caller checks `part->failed`.
void dt_migrate(const dt_ledger *ledger, int64_t from, const dt_shape *shape, dt_buffer *part);

// Before the first step: reads by another ledger than dt_schema_ledger.
void dt_reader_use_ledger(dt_reader *reader, const dt_ledger *ledger);

#endif
