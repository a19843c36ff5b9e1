#include "cluster/wire.h"

#define AT(member) offsetof(dt_wire_message, member)

// By tag. The integers have odd ones and the bytes even ones, so that either list can grow.
static const size_t integers[] = {AT(kind),       AT(number),     AT(status),   AT(now),
                                  AT(key),        AT(epoch),      AT(head),     AT(checkpoint),
                                  AT(op),         AT(is_message), AT(role),     AT(key_serial),
                                  AT(expires_ms), AT(life),       AT(is_guest), AT(is_passing)};
static const size_t texts[] = {AT(world), AT(body),        AT(client),
                               AT(actor), AT(token_world), AT(parameters)};

void dt_wire_send(dt_peer *peer, const dt_wire_message *message) {
    dt_buffer *out = dt_peer_outbox(peer);
    size_t mark = dt_items_open(out);
    for (uint32_t i = 0; i < DT_COUNT(integers); i++) {
        const int64_t *value = (const void *)((const char *)message + integers[i]);
        if (*value) {
            dt_bag_add_integer(out, 2 * i + 1, *value);
        }
    }
    for (uint32_t i = 0; i < DT_COUNT(texts); i++) {
        const dt_bytes *value = (const void *)((const char *)message + texts[i]);
        if (value->size) {
            dt_bag_add_bytes(out, 2 * i + 2, *value);
        }
    }
    dt_bag_close(out, mark);
}

bool dt_wire_read(dt_bytes bytes, dt_wire_message *message) {
    *message = (dt_wire_message){0};
    for (dt_bag_field field; dt_bag_next(&bytes, &field);) {
        size_t index = (field.tag - 1) / 2;
        if (field.tag % 2 && index < DT_COUNT(integers)) {
            memcpy((char *)message + integers[index], &field.integer, sizeof field.integer);
        } else if (field.tag % 2 == 0 && index < DT_COUNT(texts)) {
            memcpy((char *)message + texts[index], &field.bytes, sizeof field.bytes);
        }
    }
    return bytes.size == 0 && message->world.size <= DT_ID_BYTES_MAX &&
           message->actor.size <= DT_ID_BYTES_MAX && message->token_world.size <= DT_ID_BYTES_MAX &&
           message->role >= 0 && message->role < DT_ROLES_COUNT;
}
