// Refusals for the stream. They are never stored, but wait like any answer until what led to them
// is durable.
#include "ops/parts.h"

enum { TAG_AT = 1, TAG_REASON, TAG_ACTOR, TAG_OBJECT, TAG_OBJECT_TAGS, TAG_TEXT };

void dt_keep_refusal(dt_buffer *list, const dt_world *world, const dt_request *request,
                     const dt_result *result) {
    size_t mark = dt_items_open(list);
    dt_bag_add_integer(list, TAG_AT, dt_world_now(world));
    dt_bag_add_integer(list, TAG_REASON, result->reason);
    dt_bag_add_bytes(list, TAG_ACTOR, request->fields.actor);
    dt_bag_add_bytes(list, TAG_OBJECT, request->fields.object);
    if (result->object) {
        dt_bag_add_bytes(list, TAG_OBJECT_TAGS, dt_object_design(result->object)->fields.tags);
    }
    dt_bag_add_bytes(list, TAG_TEXT, result->text);
    dt_bag_close(list, mark);
}

void dt_publish_refusals(dt_feed *feed, dt_bytes refusals) {
    DT_EACH_ITEM (bag, refusals) {
        dt_event event = {.type = DT_EVENT_REFUSED,
                          .at = dt_bag_integer(bag, TAG_AT),
                          .object = dt_bag_bytes(bag, TAG_OBJECT),
                          .object_tags = dt_bag_bytes(bag, TAG_OBJECT_TAGS),
                          .run = {.actor = dt_bag_bytes(bag, TAG_ACTOR),
                                  .object = dt_bag_bytes(bag, TAG_OBJECT),
                                  .reason = (dt_reason)dt_bag_integer(bag, TAG_REASON)},
                          .text = dt_bag_bytes(bag, TAG_TEXT)};
        dt_feed_refuse(feed, &event);
    }
}
