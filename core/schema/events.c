// Events as they stand in the log.
#include "schema/records.h"

bool dt_events_next(dt_bytes *records, dt_bytes *record) {
    for (dt_bag_field field; dt_bag_next(records, &field);) {
        if (field.tag == DT_RECORD_EVENT) {
            *record = field.bytes;
            return true;
        }
    }
    return false;
}

DT_FLAT bool dt_event_peek(dt_bytes record, dt_event *event) {
    event->type = DT_EVENT_STATE;
    event->seq = event->at = 0;
    event->opens = false;
    return dt_layout_read_head(&dt_event_layout, record, DT_EVENT_TAG_OPENS, event);
}

bool dt_event_decode(dt_bytes record, dt_event *event) {
    bool sound = dt_layout_read(&dt_event_layout, record, event);
    event->run.object = event->object;
    return sound;
}

void dt_event_copy_without_custom(dt_buffer *out, dt_bytes record) {
    dt_bag_field custom;
    if (dt_bag_find(record, DT_EVENT_TAG_CUSTOM, &custom)) {
        size_t before = (size_t)(custom.encoded.data - record.data);
        dt_buffer_add(out, record.data, before);
        record.data += before + custom.encoded.size;
        record.size -= before + custom.encoded.size;
    }
    dt_buffer_add_bytes(out, record);
}
