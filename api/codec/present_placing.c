#include "codec/present_placing.h"

#include "api/json.h"

static void add_rotation(dt_buffer *out, dt_quaternion rotation) {
    DT_JSON_RAW(DT_KEY(out, "rotation"), "{");
    dt_json_number(DT_KEY(out, "x"), rotation.x);
    dt_json_number(DT_KEY(out, "y"), rotation.y);
    dt_json_number(DT_KEY(out, "z"), rotation.z);
    dt_json_number(DT_KEY(out, "w"), rotation.w);
    DT_JSON_RAW(out, "}");
}

static void add_frame(dt_buffer *out, const dt_transform *frame) {
    dt_json_vector(DT_KEY(out, "position"), frame->position);
    add_rotation(out, frame->rotation);
}

static void add_facing(dt_buffer *out, dt_vector facing) {
    if (facing.x != 0 || facing.y != 0 || facing.z != 0) {
        dt_json_vector(DT_KEY(out, "facing"), facing);
    }
}

static void add_from(dt_buffer *out, const dt_placing *placing, const dt_transform *from) {
    if (placing->move_end) {
        DT_JSON_RAW(DT_KEY(out, "from"), "{");
        add_frame(out, from);
        DT_JSON_RAW(out, "}");
    }
}

void dt_present_placing(dt_buffer *out, const dt_placing *placing) {
    add_rotation(out, placing->world.rotation);
    if (placing->parent.size) {
        dt_json_text(DT_KEY(out, "parent"), placing->parent);
        DT_JSON_RAW(DT_KEY(out, "local"), "{");
        add_frame(out, &placing->local);
        add_facing(out, placing->local_facing);
        add_from(out, placing, &placing->local_from);
        DT_JSON_RAW(out, "}");
    }
    add_from(out, placing, &placing->world_from);
    if (placing->move_end) {
        dt_json_integer(DT_KEY(out, "moveStart"), placing->move_start);
        dt_json_integer(DT_KEY(out, "moveEnd"), placing->move_end);
    }
    dt_json_text_if_any(out, "carrier", placing->carrier);
}

void dt_present_moved(dt_buffer *out, const dt_event *event) {
    dt_placing placing;
    out->failed |= !dt_placing_decode(event->placing, &placing);
    dt_json_text(DT_KEY(out, "object"), event->object);
    dt_json_vector(DT_KEY(out, "position"), placing.world.position);
    add_facing(out, placing.facing);
    dt_present_placing(out, &placing);
}
