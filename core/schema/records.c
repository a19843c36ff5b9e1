// The stored layout of every record. Tags are never reused or renumbered.
#include "schema/records.h"

// clang-format off
#define SLOT(...) DT_SLOT(RECORD, __VA_ARGS__)
#define COUNT(tag, member) SLOT(tag, member, COUNT, 0, NULL)
#define WORD(tag, member) SLOT(tag, member, WORD, 0, NULL)
#define INT32(tag, member) SLOT(tag, member, INT32, 0, NULL)
#define ENUM(tag, member, list) SLOT(tag, member, SMALL, list##_COUNT, NULL)
#define HANDLE(tag, member) SLOT(tag, member, SMALL, DT_HANDLE_COUNT_MAX, NULL)
#define ABSENCE(tag, member) SLOT(tag, member, SMALL, DT_ABSENT_UNEXPLAINED, NULL)
#define BOOL(tag, member) SLOT(tag, member, BOOL, 0, NULL)
#define NUMBER(tag, member) SLOT(tag, member, NUMBER, 0, NULL)
#define BYTES(tag, member) SLOT(tag, member, BYTES, 0, NULL)
#define ID(tag, member) SLOT(tag, member, BYTES, DT_ID_BYTES_MAX, NULL)
#define BAG(tag, member, shape) SLOT(tag, member, BYTES, 0, &dt_##shape##_shape)
#define VECTOR(tag, member) SLOT(tag, member, VECTOR, 0, NULL)
#define LAYOUT(name, ...) \
    static const dt_slot name[] = {__VA_ARGS__}; \
    _Static_assert(sizeof(RECORD) <= sizeof(dt_any_record), "a load has room for it"); \
    const dt_layout dt_##name##_layout = DT_LAYOUT(RECORD, name)

// A member designator cannot stand in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define STATE_SLOTS(in) \
    INT32(7, in.value), ENUM(8, in.phase, DT_PHASES), COUNT(9, in.phase_start), COUNT(10, in.phase_end), \
    COUNT(11, in.serial)
#define FRAME(tag, in) VECTOR(tag, in.position), SLOT((tag) + 1, in.rotation, QUATERNION, 0, NULL)
#define RUN_SLOTS(in) \
    WORD(18, in.id.term), COUNT(19, in.id.number), ID(20, in.actor), ID(21, in.command), ID(22, in.point), \
    ENUM(23, in.stage, DT_STAGES), ENUM(24, in.result, DT_OUTCOMES), COUNT(25, in.stage_start), \
    COUNT(26, in.stage_end), ENUM(27, in.reason, DT_REASONS), ENUM(28, in.cause, DT_REASONS), \
    COUNT(29, in.place), COUNT(30, in.hold_ms), COUNT(31, in.taps), COUNT(32, in.taps_needed), \
    BOOL(33, in.is_coop), COUNT(34, in.progress_ms), COUNT(35, in.progress_at), WORD(36, in.rate), \
    COUNT(37, in.holders), BOOL(38, in.has_approach), BOOL(39, in.has_payload), \
    BOOL(40, in.has_restrictions), BAG(41, in.approach, approach), BAG(42, in.payload, payload), \
    BAG(43, in.restrictions, restrictions), NUMBER(44, in.scale), \
    WORD(45, in.committed_as.term), COUNT(46, in.committed_as.number)
// NOLINTEND(bugprone-macro-parentheses)

#define RECORD dt_event
LAYOUT(event, ENUM(1, type, DT_EVENT_TYPES), COUNT(2, seq), COUNT(3, at), BOOL(4, opens), ID(5, object),
    BYTES(6, object_tags), STATE_SLOTS(state), HANDLE(12, handle), INT32(13, previous), BOOL(14, restamped),
    ID(15, trade.item), BYTES(16, participants), BOOL(17, is_public), RUN_SLOTS(run), ABSENCE(47, absence),
    BYTES(48, trade.items), BYTES(49, trade.cost), BYTES(50, custom), BYTES(51, counts),
    COUNT(56, unix_ms), COUNT(57, audit_ms), BYTES(60, entry),
    BOOL(61, redefined), BYTES(62, previous_tags), BYTES(63, tags),
    BAG(70, blocker, blocker), BOOL(71, is_removal),
    BYTES(80, kin.ids), BYTES(81, kin.tags), BYTES(82, ancestors), BYTES(83, former), BYTES(84, placing),
    BOOL(90, is_concealed), BOOL(91, was_concealed), BYTES(92, kin.secret_ids), BYTES(93, kin.secret_tags),
    NUMBER(94, span));
#undef RECORD

#define RECORD dt_counters
LAYOUT(counters, COUNT(1, now), COUNT(2, seq), COUNT(3, runs), COUNT(4, deadlines), COUNT(5, designs),
    WORD(6, life), COUNT(7, resumed_at), COUNT(8, downtime), COUNT(9, rolls), WORD(20, edition));
#undef RECORD

#define RECORD dt_term
LAYOUT(term, WORD(1, id), COUNT(2, seq));
#undef RECORD

#define RECORD dt_settings_record
LAYOUT(settings, BAG(1, settings, settings), BYTES(2, custom), BYTES(3, public_json), WORD(4, file_hash));
#undef RECORD

#define RECORD dt_named_record
LAYOUT(preset, ID(1, id), BAG(2, content, preset), BOOL(3, removed));
LAYOUT(blocker, ID(1, id), BAG(2, content, blocker), BOOL(3, removed));
LAYOUT(named, ID(1, id), BYTES(2, content), BOOL(3, removed));
#undef RECORD

#define RECORD dt_mesh_record
LAYOUT(mesh, ID(1, id), WORD(2, fingerprint), COUNT(3, json_bytes), SLOT(4, vertex_count, SMALL, DT_MESH_VERTICES_MAX + 1, NULL),
    SLOT(5, triangle_count, SMALL, DT_MESH_TRIANGLES_MAX + 1, NULL), COUNT(6, offset), BYTES(7, triples), BOOL(8, removed),
    BOOL(9, is_shared));
#undef RECORD

#define RECORD dt_level_link
LAYOUT(level_link, ID(1, id), COUNT(2, revision), BAG(3, own_settings, settings));
#undef RECORD

#define RECORD dt_actor_record
LAYOUT(actor, ID(1, id), BYTES(2, holdings.tags), BYTES(4, holdings.counts));
#undef RECORD

#define RECORD dt_design_record
LAYOUT(design, COUNT(1, number), BAG(2, authored, object), BAG(3, resolved, object), NUMBER(4, scale));
#undef RECORD

#define RECORD dt_object_record
LAYOUT(object, HANDLE(1, handle), ID(2, id), COUNT(3, design), BAG(4, own, object), ENUM(5, origin, DT_ORIGINS),
    BOOL(6, listed), STATE_SLOTS(state), ABSENCE(12, absence));
#undef RECORD

#define RECORD dt_commands_record
LAYOUT(commands, HANDLE(1, handle), BYTES(2, disabled_commands), BYTES(3, progress));
#undef RECORD

#define RECORD dt_placement_record
LAYOUT(placement, HANDLE(1, handle), BOOL(2, is_moved), BOOL(3, is_watched), ID(4, parent), ID(5, carrier),
    FRAME(6, from), FRAME(8, to), COUNT(10, start), COUNT(11, end));
#undef RECORD

#define RECORD dt_placing
LAYOUT(placing, ID(1, parent), ID(2, carrier), FRAME(3, world), FRAME(5, local), FRAME(7, world_from),
    FRAME(9, local_from), COUNT(11, move_start), COUNT(12, move_end), VECTOR(13, facing),
    VECTOR(14, local_facing), FRAME(15, shift));
#undef RECORD

#define RECORD dt_progress_record
LAYOUT(progress, ID(1, command), COUNT(2, progress_ms), COUNT(3, at), WORD(4, rate));
#undef RECORD

#define RECORD dt_run_record
LAYOUT(run, ID(1, view.object), BYTES(2, object_tags), BAG(3, params, command), BYTES(4, actor_tags), COUNT(5, due),
    COUNT(6, order), COUNT(7, payload_start), ENUM(8, claim_scope, DT_SCOPES), BOOL(9, claims),
    BOOL(10, started), BOOL(11, arrived), BOOL(12, detached), COUNT(13, held_since),
    ENUM(14, heading, DT_HEADINGS), COUNT(15, matched_code), BOOL(16, is_touch), RUN_SLOTS(view));
#undef RECORD

#define RECORD dt_timer_record
LAYOUT(timer, ENUM(1, key.kind, DT_TIMER_KINDS), ID(2, key.object), BYTES(3, key.scope), ID(4, key.actor),
    COUNT(5, due), COUNT(6, order), COUNT(7, key.firing), BOOL(20, key.is_actor_away));
#undef RECORD

#define RECORD dt_expiring_record
LAYOUT(expiring, BYTES(1, key), BYTES(2, value), COUNT(3, expires));
#undef RECORD

#define RECORD dt_receipt
LAYOUT(receipt, WORD(1, fingerprint), ENUM(2, outcome, DT_OUTCOMES), ENUM(3, reason, DT_REASONS), WORD(4, run.term),
    COUNT(5, run.number), ID(6, command), ID(7, trade.item), COUNT(8, place), BOOL(9, created),
    ENUM(10, cause, DT_REASONS), COUNT(11, at), BYTES(12, trade.items), BYTES(13, trade.cost), BYTES(14, text));
#undef RECORD

#define RECORD dt_consumer_record
LAYOUT(consumer, ID(1, name), COUNT(2, seq), BOOL(3, removed), BOOL(4, listed));
#undef RECORD

#define RECORD dt_once_record
LAYOUT(once, ID(1, id), ID(2, payer), COUNT(3, expires));
#undef RECORD

#define RECORD dt_occupant_record
LAYOUT(occupant, HANDLE(1, handle), ID(2, actor), COUNT(3, order), BOOL(4, is_counted), BOOL(5, has_committed));
#undef RECORD

#define RECORD dt_closure_record
LAYOUT(closure, BOOL(1, is_closed));
#undef RECORD

#define RECORD dt_revocation_record
LAYOUT(revocation, ID(1, actor), COUNT(2, unix_ms));
#undef RECORD

#define RECORD dt_grant_record
LAYOUT(grant, COUNT(1, seq), BYTES(2, event));
#undef RECORD

// An entry's vectors are stored as bytes, which are absent when it has none.
typedef struct stored_entry {
    dt_entry entry;
    dt_bytes position;
    dt_bytes facing;
    dt_bytes placing;
} stored_entry;

enum { ENTRY_TAG_POSITION = 17, ENTRY_TAG_FACING, ENTRY_TAG_LOOKS, ENTRY_TAG_BYTES_MAX };
enum { ENTRY_TAG_PLACING = 30 };

#define RECORD stored_entry
static const dt_slot entry_slots[] = {
    ID(1, entry.id), HANDLE(2, entry.handle), ENUM(3, entry.kind, DT_KINDS), BYTES(4, entry.name),
    BYTES(5, entry.prompt), BYTES(6, entry.tags), STATE_SLOTS(entry.state), ID(12, entry.item),
    BYTES(13, entry.custom), BYTES(14, entry.public_json), NUMBER(15, entry.range), COUNT(16, entry.positions),
    BYTES(ENTRY_TAG_POSITION, position), BYTES(ENTRY_TAG_FACING, facing), BYTES(ENTRY_TAG_LOOKS, entry.looks),
    COUNT(ENTRY_TAG_BYTES_MAX, entry.bytes_max), BYTES(ENTRY_TAG_PLACING, placing)};
#undef RECORD

static const dt_layout entry_layout = DT_LAYOUT(stored_entry, entry_slots);
// clang-format on

void dt_event_head_write(dt_buffer *out, const dt_event *head) {
    dt_slots_write(out, event, 1, DT_EVENT_TAG_OPENS, head, 0);
}

void dt_state_event_write(dt_buffer *out, const dt_event *change) {
    dt_slots_write(out, event, 1, DT_EVENT_TAG_STATE_LAST, change, 0);
    if (change->absence) {
        dt_bag_add_integer(out, DT_EVENT_TAG_ABSENCE, change->absence);
    }
}

void dt_actor_record_write(dt_buffer *log, const dt_actor_record *record) {
    size_t mark = dt_bag_open(log, DT_RECORD_ACTOR);
    dt_slots_write(log, actor, 1, DT_COUNT(actor) - 1, record, 0);
    dt_bag_close(log, mark);
}

// Most runs end inside their press with nothing to play, and then the later tags are all zero.
static bool is_instant(const dt_run_view *view) {
    return view->result == DT_OUTCOME_COMMITTED && view->scale == 0;
}

void dt_run_view_write(dt_buffer *out, const dt_run_view *view, dt_bytes object_tags) {
    const size_t offset = offsetof(dt_event, run);
    dt_bag_add_bytes(out, DT_EVENT_TAG_OBJECT, view->object);
    if (object_tags.size) {
        dt_bag_add_bytes(out, DT_EVENT_TAG_OBJECT_TAGS, object_tags);
    }
    dt_slots_write(out, event, DT_EVENT_TAG_RUN_FIRST, DT_EVENT_TAG_INSTANT_RUN_LAST, view, offset);
    if (!is_instant(view)) {
        dt_slots_write(out, event, DT_EVENT_TAG_INSTANT_RUN_LAST + 1, DT_EVENT_TAG_RUN_LAST, view,
                       offset);
    }
}

void dt_entry_write(dt_buffer *out, const dt_entry *entry) {
    dt_slots_write(out, entry_slots, 1, ENTRY_TAG_POSITION - 1, entry, 0);
    if (entry->has_position) {
        dt_bag_add_vector(out, ENTRY_TAG_POSITION, entry->position);
    }
    if (entry->has_facing) {
        dt_bag_add_vector(out, ENTRY_TAG_FACING, entry->facing);
    }
    if (entry->looks.size) {
        dt_slots_write(out, entry_slots, ENTRY_TAG_LOOKS, ENTRY_TAG_BYTES_MAX, entry, 0);
    }
    if (entry->has_placing) {
        size_t mark = dt_bag_open(out, ENTRY_TAG_PLACING);
        dt_layout_write(out, &dt_placing_layout, &entry->placing);
        dt_bag_close(out, mark);
    }
}

bool dt_placing_decode(dt_bytes encoded, dt_placing *out) {
    return dt_layout_read(&dt_placing_layout, encoded, out);
}

bool dt_entry_decode(dt_bytes encoded, dt_entry *entry) {
    stored_entry stored;
    bool sound = dt_layout_read(&entry_layout, encoded, &stored);
    *entry = stored.entry;
    entry->has_position = dt_bag_read_vector(stored.position, &entry->position);
    entry->has_facing = dt_bag_read_vector(stored.facing, &entry->facing);
    entry->has_placing = stored.placing.size != 0;
    return sound && dt_placing_decode(stored.placing, &entry->placing);
}
