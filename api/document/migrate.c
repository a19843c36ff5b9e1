#include "document/migrate.h"

// One step for each row of schemas/versions.json after the first. Steps are kept for good.
static const dt_migration steps[] = {NULL};

_Static_assert(DT_COUNT(steps) == DT_SCHEMA_VERSION, "each new version needs a step, before NULL");

const dt_ledger dt_schema_ledger = {DT_SCHEMA_VERSION, steps};

void dt_migrate(const dt_ledger *ledger, int64_t from, const dt_shape *shape, dt_buffer *part) {
    for (int64_t version = from; version < ledger->version && !part->failed; version++) {
        dt_buffer next = {0};
        ledger->steps[version - 1](shape, dt_buffer_bytes(part), &next);
        dt_buffer_free(part);
        *part = next;
    }
}
