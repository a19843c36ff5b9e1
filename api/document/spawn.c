#include "document/spawn.h"

// A spawn is one transaction, so its search for cycles through the world is cut off here.
enum { WORK_MAX = 500 * 1000 };

void dt_read_definition(dt_reading *reading, const dt_shape *shape, const dt_value *body,
                        const char *const *request_keys, dt_bytes id, dt_buffer *definition) {
    dt_buffer members = {0};
    dt_buffer *out = reading->out;
    reading->out = &members;
    if (body->node) {
        dt_read_members(reading, shape, body,
                        (dt_read_options){.keys = request_keys, .any_missing = true});
    }
    reading->out = out;
    dt_bag_add_bytes(definition, DT_FIELD_ID, id);
    dt_bytes rest = dt_buffer_bytes(&members);
    for (dt_bag_field field; dt_bag_next(&rest, &field);) {
        if (field.tag == DT_FIELD_ID && id.size && !dt_bytes_equal(field.bytes, id)) {
            dt_value member = dt_value_member(body, "id");
            dt_report(reading, &member, DT_FINDING_DUPLICATE_FIELD,
                      "id is \"%.*s\", but the request is for the %s \"%.*s\". Leave id out, "
                      "or make the two agree.",
                      DT_QUOTE(field.bytes), shape->name, DT_QUOTE(id));
        } else if (field.tag != DT_FIELD_ID && field.tag != DT_FIELD_ORIGIN &&
                   field.tag != DT_FIELD_LISTED) {
            dt_buffer_add_bytes(definition, field.encoded);
        }
    }
    definition->failed |= members.failed;
    dt_buffer_free(&members);
}

static void check(dt_checker *checker, const dt_value *body, dt_bytes id, dt_buffer *definition) {
    dt_part part = {&dt_object_shape, .start = body->span->start, .end = body->span->end};
    dt_symbol *symbol = dt_checker_declare(checker, DT_NAMESPACE_OBJECT, part, id);
    if (!symbol) {
        return;
    }
    dt_check_object(checker, symbol, definition);
    if (definition->failed) {
        return;
    }
    symbol->part.bag_size = (uint32_t)definition->size;
    dt_check_next_references(checker);
    for (checker->work = 0; checker->work < WORK_MAX;) {
        if (dt_search_for_cycles(checker) == DT_DONE) {
            break;
        }
    }
    if (checker->world) {
        dt_check_gather_slack(checker, dt_world_settings(checker->world));
    }
}

void dt_read_spawn(dt_checker checker, const dt_value *body, const char *const *request_keys,
                   dt_bytes id, dt_buffer *definition) {
    static const dt_presets built_ins;
    dt_buffer_clear(definition);
    dt_read_definition(checker.reading, &dt_object_shape, body, request_keys, id, definition);
    if (!dt_bag_bytes(dt_buffer_bytes(definition), DT_FIELD_PRESET).size) {
        dt_report_missing(checker.reading, body, &dt_object_shape.fields[DT_FIELD_PRESET - 1]);
        return;
    }
    checker.presets = checker.world ? dt_world_describe(checker.world).presets : &built_ins;
    checker.bags = definition;
    check(&checker, body, id, definition);
    definition->failed |= dt_checker_failed(&checker);
    dt_checker_free(&checker);
}
