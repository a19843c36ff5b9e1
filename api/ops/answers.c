// The members of answers.
#include "api/present.h"
#include "ops/parts.h"

void dt_write_level(dt_buffer *out, const dt_world *world) {
    dt_level_link link = dt_world_level(world);
    dt_json_text_if_any(out, "level", link.id);
    dt_json_integer_if_any(out, "revision", link.revision);
}

void dt_write_position(dt_buffer *out, const dt_world *world) {
    dt_json_integer(DT_KEY(out, "now"), dt_world_now(world));
    dt_json_cursor(DT_KEY(out, "cursor"), dt_world_cursor(world));
}

void dt_write_refusal(dt_buffer *out, dt_reason reason, dt_reason cause, dt_bytes text,
                      int64_t retry_after_ms) {
    if (!reason) {
        return;
    }
    dt_json_name(DT_KEY(out, "reason"), &dt_reason_names, reason);
    dt_json_name_if_any(out, "cause", &dt_reason_names, cause);
    dt_json_text_if_any(out, "text", text);
    dt_json_integer_if_any(out, "retryAfterMs", retry_after_ms);
}

// Writes the definition's fields as members: those with these tags, up to a 0, or else all.
static void write_chosen(dt_buffer *out, const dt_shape *shape, dt_definition fields,
                         const uint32_t *tags, bool is_server) {
    const dt_given given = fields.given;
    fields.given = tags ? (dt_given){0} : given;
    for (; tags && *tags; tags++) {
        if (DT_HAS_TAG(given, *tags)) {
            DT_GIVE(&fields, *tags);
        }
    }
    dt_buffer bag = {0};
    dt_pack(shape, &fields, &bag);
    out->failed |= bag.failed;
    if (!bag.failed) {
        dt_present_bag_members(out, shape, dt_buffer_bytes(&bag),
                               (dt_bag_style){.is_server = is_server});
    }
    dt_buffer_free(&bag);
}

static void write_command(dt_buffer *out, const dt_object *object, const dt_command *command,
                          bool is_server) {
    enum { ONLY_IF_GIVEN = 4 };
    static const uint32_t for_everyone[] = {DT_FIELD_COST,    DT_FIELD_ICON,     DT_FIELD_POINT,
                                            DT_FIELD_PUBLIC,  DT_FIELD_ID,       DT_FIELD_PROMPT,
                                            DT_FIELD_BINDING, DT_FIELD_PRIORITY, DT_FIELD_HOLD_MS,
                                            DT_FIELD_TAPS,    DT_FIELD_ENABLED,  0};
    dt_definition params = command->params;
    params.enabled = dt_object_command_is_enabled(object, params.id);
    for (const uint32_t *tag = for_everyone + ONLY_IF_GIVEN; *tag; tag++) {
        DT_GIVE(&params, *tag);
    }
    dt_json_open(out);
    write_chosen(out, &dt_command_shape, params, is_server ? NULL : for_everyone, is_server);
    DT_JSON_RAW(out, "}");
}

static void write_detail(dt_buffer *out, const dt_world *world, const dt_request *request,
                         const dt_object *object) {
    const bool is_server = request->trusted;
    const dt_design *design = dt_object_design(object);
    dt_entry entry;
    dt_object_entry(object, &entry);
    entry.bytes_max = 0;
    dt_present_entry_members(out, &entry, is_server);
    DT_JSON_RAW(DT_KEY(out, "commands"), "[");
    for (size_t i = 0; i < design->command_count; i++) {
        const dt_command *command = &design->commands[i];
        if (is_server || !dt_world_hides_command(world, object, command, request->fields.actor)) {
            write_command(out, object, command, is_server);
        }
    }
    DT_JSON_RAW(out, "]");
    write_chosen(out, &dt_object_shape, design->fields,
                 (const uint32_t[]){DT_FIELD_REQUIRES, DT_FIELD_EFFECTS, DT_FIELD_MIN, DT_FIELD_MAX,
                                    DT_FIELD_AUTO_CLOSE_WHEN, DT_FIELD_AREA, 0},
                 is_server);
}

static void write_object(dt_buffer *out, const dt_world *world, const dt_request *request,
                         const dt_object *object) {
    DT_JSON_RAW(DT_KEY(out, "object"), "{");
    if (request->op == DT_OP_GET || request->op == DT_OP_SPAWN) {
        write_detail(out, world, request, object);
    } else {
        dt_json_text(DT_KEY(out, "id"), dt_object_id(object));
        dt_present_state_members(out, dt_object_state(object));
    }
    DT_JSON_RAW(out, "}");
}

static void write_actor(dt_buffer *out, const dt_result *result) {
    const dt_actor_view *actor = result->actor;
    DT_JSON_RAW(DT_KEY(out, "actor"), "{");
    dt_json_text(DT_KEY(out, "id"), actor->id);
    dt_json_ids(DT_KEY(out, "tags"), actor->tags);
    dt_present_amounts(out, "counts", "tag", actor->counts);
    if (actor->carried.size) {
        dt_json_ids(DT_KEY(out, "carried"), actor->carried);
    }
    if (actor->has_pose) {
        DT_JSON_RAW(DT_KEY(out, "pose"), "{");
        dt_json_vector(DT_KEY(out, "position"), actor->pose.position);
        dt_json_vector(DT_KEY(out, "eye"), actor->pose.eye);
        if (DT_GIVEN(&actor->pose, DT_POSE_FACING)) {
            dt_json_vector(DT_KEY(out, "facing"), actor->pose.facing);
        }
        dt_json_number(DT_KEY(out, "speed"), actor->pose.speed);
        dt_json_text_if_any(out, "parent", actor->pose.parent);
        DT_JSON_RAW(out, "}");
    }
    if (result->has_run) {
        dt_present_run(DT_KEY(out, "run"), &result->run);
    }
    DT_JSON_RAW(out, "}");
}

static void write_consumer(dt_buffer *out, const dt_world *world, dt_bytes name) {
    dt_stamp cursor = dt_world_cursor(world);
    size_t backlog = 0;
    dt_world_consumer(world, name, &cursor.number, &backlog);
    DT_JSON_RAW(DT_KEY(out, "consumer"), "{");
    dt_json_text(DT_KEY(out, "name"), name);
    dt_json_cursor(DT_KEY(out, "cursor"), cursor);
    dt_json_integer(DT_KEY(out, "backlog"), (int64_t)backlog);
    DT_JSON_RAW(out, "}");
}

void dt_write_result(dt_buffer *out, const dt_world *world, const dt_request *request,
                     const dt_result *result) {
    dt_json_name_if_any(out, "outcome", &dt_outcome_names, result->outcome);
    dt_write_refusal(out, result->reason, result->cause, result->text, result->retry_after_ms);
    dt_present_trade_members(out, &result->trade, true);
    dt_json_integer_if_any(out, "place", result->place);
    if (result->repeat) {
        dt_json_bool(DT_KEY(out, "repeat"), true);
    }
    if (result->object) {
        write_object(out, world, request, result->object);
    }
    if (result->actor) {
        write_actor(out, result);
    } else if (result->has_run && request->op == DT_OP_SPAWN) {
        dt_json_stamp(DT_KEY(out, "paidAs"), result->run.id, DT_RUN_MARK);
    } else if (result->has_run) {
        dt_present_run(DT_KEY(out, "run"), &result->run);
    }
    if (result->focus) {
        (request->op == DT_OP_SURFACE ? dt_write_surface : dt_write_focus)(out, result->focus);
    }
    if (request->op == DT_OP_CLOSE || request->op == DT_OP_OPEN) {
        dt_json_integer(DT_KEY(out, "runs"), (int64_t)dt_world_describe(world).run_count);
    }
    if (request->op == DT_OP_ACK) {
        write_consumer(out, world, request->fields.consumer);
    }
}

void dt_write_reason_counts(dt_buffer *out, const dt_names *names, int first,
                            const int64_t *counts) {
    DT_JSON_RAW(out, "[");
    for (int reason = first; reason < names->count; reason++) {
        if (counts[reason]) {
            dt_json_open(out);
            dt_json_name(DT_KEY(out, "reason"), names, reason);
            dt_json_integer(DT_KEY(out, "count"), counts[reason]);
            DT_JSON_RAW(out, "}");
        }
    }
    DT_JSON_RAW(out, "]");
}
