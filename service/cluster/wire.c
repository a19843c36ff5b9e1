#include "cluster/wire.h"

#include "core/layout.h"

// clang-format off
#define INTEGER(tag, member) DT_SLOT(dt_wire_message, tag, member, WORD, 0, NULL)
#define BYTES(tag, member) DT_SLOT(dt_wire_message, tag, member, BYTES, 0, NULL)
#define ID(tag, member) DT_SLOT(dt_wire_message, tag, member, BYTES, DT_ID_BYTES_MAX, NULL)

// Integers have odd tags and bytes even ones, since a released node goes by that.
static const dt_slot slots[] = {
    INTEGER(1, kind), INTEGER(3, number), INTEGER(5, status), INTEGER(7, now), INTEGER(9, key),
    INTEGER(11, epoch), INTEGER(13, head), INTEGER(15, checkpoint), INTEGER(17, op),
    INTEGER(19, is_message), INTEGER(21, role), INTEGER(23, key_serial), INTEGER(25, expires_ms),
    INTEGER(27, life), INTEGER(29, is_guest), INTEGER(31, is_passing), INTEGER(33, etag),
    INTEGER(35, tells_when_read), INTEGER(41, issued_ms),
    ID(2, world), BYTES(4, body), BYTES(6, client), ID(8, actor), ID(10, token_world), BYTES(12, parameters)};
// clang-format on

static const dt_layout layout = DT_LAYOUT(dt_wire_message, slots);

void dt_wire_write(dt_buffer *out, const dt_wire_message *message) {
    size_t mark = dt_items_open(out);
    dt_layout_write(out, &layout, message);
    dt_bag_close(out, mark);
}

bool dt_wire_read(dt_bytes bytes, dt_wire_message *message) {
    return dt_layout_read(&layout, bytes, message) && message->role >= 0 &&
           message->role < DT_ROLES_COUNT;
}
