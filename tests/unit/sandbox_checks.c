#include "sandbox_checks.h"

#include "api/present.h"
#include "inspect/inspect.h"

const char *sandbox_audit(const sandbox *box) {
    return audit_world(box->world, dt_world_now(box->world));
}

const char *sandbox_compare_load(const sandbox *box, dt_bytes records) {
    sandbox *loaded = sandbox_load(records);
    if (!loaded) {
        return "the log does not load";
    }
    dt_buffer live = {0};
    dt_buffer copy = {0};
    dump_world(box->world, dt_world_now(box->world), &live);
    dump_world(loaded->world, dt_world_now(box->world), &copy);
    const char *difference = compare_dumps(&live, &copy);
    dt_buffer_free(&live);
    dt_buffer_free(&copy);
    sandbox_destroy(loaded);
    return difference;
}

void sandbox_present_events(dt_bytes records) {
    dt_buffer json = {0};
    for (dt_bytes record; dt_events_next(&records, &record); dt_buffer_clear(&json)) {
        dt_event event;
        MUST(dt_event_decode(record, &event));
        dt_present_event(&json, &event, &(dt_audience){.is_server = true});
    }
    MUST(records.size == 0);
    dt_buffer_free(&json);
}
