// Events as they stand in the log.
#include "record/records.h"

#define EVENT_LAYOUT (&dt_record_layouts[DT_RECORD_EVENT])

bool dt_events_next(dt_bytes *records, dt_bytes *record) {
    for (dt_bag_field field; dt_bag_next(records, &field);) {
        if (field.tag == DT_RECORD_EVENT) {
            *record = field.bytes;
            return true;
        }
    }
    return false;
}

bool dt_event_peek(dt_bytes record, dt_event *event) {
    event->type = DT_EVENT_STATE;
    event->seq = event->at = 0;
    event->opens = false;
    return dt_layout_read_head(EVENT_LAYOUT, record, DT_EVENT_TAG_OPENS, event);
}

bool dt_event_decode(dt_bytes record, dt_event *event) {
    bool sound = dt_layout_read(EVENT_LAYOUT, record, event);
    event->run.object = event->object;
    return sound;
}

// Most runs end inside their press with nothing to play, and then the later tags are all zero.
static bool is_instant(const dt_run_view *run) {
    return run->result == DT_OUTCOME_COMMITTED && run->scale == 0;
}

void dt_run_view_write(dt_buffer *out, const dt_run_view *run, dt_bytes object_tags) {
    dt_bag_add_bytes(out, DT_EVENT_TAG_OBJECT, run->object);
    if (object_tags.size) {
        dt_bag_add_bytes(out, DT_EVENT_TAG_OBJECT_TAGS, object_tags);
    }
    dt_layout_write_part(out, EVENT_LAYOUT, DT_EVENT_TAG_RUN_FIRST,
                         is_instant(run) ? DT_EVENT_TAG_INSTANT_RUN_LAST : DT_EVENT_TAG_RUN_LAST,
                         run, offsetof(dt_event, run));
}
