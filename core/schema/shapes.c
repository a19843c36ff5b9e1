// The field table, expanded into rows. FAMILY names the struct that the offsets refer to.
#include "core/fields.h"

// clang-format off
enum { SLOT_OF_BOOL = DT_SLOT_BOOL, SLOT_OF_INTEGER = DT_SLOT_WORD, SLOT_OF_NUMBER = DT_SLOT_NUMBER,
    SLOT_OF_ENUM = DT_SLOT_INT32, SLOT_OF_VECTOR = DT_SLOT_VECTOR, SLOT_OF_QUATERNION = DT_SLOT_QUATERNION,
    SLOT_OF_ID = DT_SLOT_BYTES, SLOT_OF_TEXT = DT_SLOT_BYTES, SLOT_OF_RAW = DT_SLOT_BYTES,
    SLOT_OF_OBJECT = DT_SLOT_BYTES, SLOT_OF_ID_LIST = DT_SLOT_BYTES, SLOT_OF_OBJECT_LIST = DT_SLOT_BYTES,
    SLOT_OF_FLOAT_LIST = DT_SLOT_BYTES, SLOT_OF_INDEX_LIST = DT_SLOT_BYTES };
// clang-format on

#define ROW(number, constant, member, wire_name, wire_type, text, ...) \
    [(number)-1] = {.tag = (number), \
                    .slot = {offsetof(FAMILY, member), SLOT_OF_##wire_type}, \
                    .name = (wire_name), \
                    .type = DT_TYPE_##wire_type, \
                    .description = (text), \
                    __VA_ARGS__},
#define SHAPE(name, rows, place) \
    { name, rows, DT_COUNT(rows), place, sizeof(FAMILY) }
#define DEFINE_SHAPE(word, name, list) \
    static const dt_field word##_rows[] = {list(ROW)}; \
    const dt_shape dt_##word##_shape = SHAPE(name, word##_rows, 0)

#define FAMILY dt_document
DEFINE_SHAPE(document, "document", DT_DOCUMENT_FIELDS);
#undef FAMILY

#define FAMILY dt_settings
DEFINE_SHAPE(settings, "settings", DT_SETTINGS_FIELDS);
#undef FAMILY

#define FAMILY dt_profile
DEFINE_SHAPE(profile, "profile", DT_PROFILE_FIELDS);
#undef FAMILY

#define FAMILY dt_point
DEFINE_SHAPE(point, "point", DT_POINT_FIELDS);
#undef FAMILY

#define FAMILY dt_area_fields
DEFINE_SHAPE(area, "area", DT_AREA_FIELDS);
#undef FAMILY

#define FAMILY dt_approach
DEFINE_SHAPE(approach, "approach", DT_APPROACH_FIELDS);
#undef FAMILY

#define FAMILY dt_payload
DEFINE_SHAPE(payload, "payload", DT_PAYLOAD_FIELDS);
#undef FAMILY

#define FAMILY dt_restrictions
DEFINE_SHAPE(restrictions, "restrictions", DT_RESTRICTIONS_FIELDS);
#undef FAMILY

#define FAMILY dt_coop
DEFINE_SHAPE(coop, "coop", DT_COOP_FIELDS);
#undef FAMILY

#define FAMILY dt_condition
DEFINE_SHAPE(condition, "condition", DT_CONDITION_FIELDS);
#undef FAMILY

#define FAMILY dt_effect
DEFINE_SHAPE(effect, "effect", DT_EFFECT_FIELDS);
#undef FAMILY

#define FAMILY dt_blocker
DEFINE_SHAPE(blocker, "blocker", DT_BLOCKER_FIELDS);
#undef FAMILY

#define FAMILY dt_mesh_fields
DEFINE_SHAPE(mesh, "mesh", DT_MESH_FIELDS);
#undef FAMILY

#define FAMILY dt_saved_state
DEFINE_SHAPE(saved_state, "state", DT_SAVED_STATE_FIELDS);
#undef FAMILY

#define FAMILY dt_saved_move
DEFINE_SHAPE(saved_move, "move", DT_SAVED_MOVE_FIELDS);
#undef FAMILY

#define FAMILY dt_saved_actor
DEFINE_SHAPE(saved_actor, "actor", DT_SAVED_ACTOR_FIELDS);
#undef FAMILY

#define FAMILY dt_saved_timer
DEFINE_SHAPE(saved_timer, "timer", DT_SAVED_TIMER_FIELDS);
#undef FAMILY

#define FAMILY dt_price
DEFINE_SHAPE(price, "price", DT_PRICE_FIELDS);
#undef FAMILY

#define FAMILY dt_tally
DEFINE_SHAPE(tally, "tally", DT_TALLY_FIELDS);
#undef FAMILY

#define FAMILY dt_credit
DEFINE_SHAPE(credit, "credit", DT_CREDIT_FIELDS);
#undef FAMILY

#define FAMILY dt_quota
DEFINE_SHAPE(quota, "quota", DT_QUOTA_FIELDS);
#undef FAMILY

#define FAMILY dt_drop
DEFINE_SHAPE(drop, "drop", DT_DROP_FIELDS);
#undef FAMILY

#define FAMILY dt_payment
DEFINE_SHAPE(payment, "payment", DT_PAYMENT_FIELDS);
#undef FAMILY

#define FAMILY dt_saved_revocation
DEFINE_SHAPE(saved_revocation, "revocation", DT_SAVED_REVOCATION_FIELDS);
#undef FAMILY

#define FAMILY dt_saved_once
DEFINE_SHAPE(saved_once, "once", DT_SAVED_ONCE_FIELDS);
#undef FAMILY

#define FAMILY dt_pose
DEFINE_SHAPE(pose, "pose", DT_POSE_FIELDS);
#undef FAMILY

#define FAMILY dt_definition
static const dt_field definition_rows[] = {DT_DEFINITION_FIELDS(ROW)};
_Static_assert(DT_COUNT(definition_rows) <= DT_TAG_MAX, "dt_given has a bit for each tag");
const dt_shape dt_preset_shape = SHAPE("preset", definition_rows, DT_AT_PRESET);
const dt_shape dt_object_shape = SHAPE("object", definition_rows, DT_AT_OBJECT);
const dt_shape dt_command_shape = SHAPE("command", definition_rows, DT_AT_COMMAND);
const dt_shape dt_variant_shape = SHAPE("variant", definition_rows, DT_AT_VARIANT);
const dt_shape dt_override_shape = SHAPE("override", definition_rows, DT_AT_OVERRIDE);
#undef FAMILY

#define FAMILY dt_request_fields
static const dt_field request_rows[] = {DT_REQUEST_FIELDS(ROW)};
_Static_assert(DT_COUNT(request_rows) <= DT_TAG_MAX, "dt_given has a bit for each tag");

// A row's F(A) | F(B) is read twice, once for each word of the set.
#define F(name) (DT_REQUEST_##name / 64 == WORD ? UINT64_C(1) << DT_REQUEST_##name % 64 : 0)
#define REQUEST(op, name, methods, path, roles, decider, route, traits, takes, needed, summary) \
    [op].lacks.words[WORD] = ~(F(ID) | (takes)), [op].needs.words[WORD] = (needed),
#define REQUEST_HEAD(op, ...) [op] = SHAPE("request", request_rows, 0),

// clang-format off
static const dt_shape request_shapes[DT_OPS_COUNT] = {
    DT_OPS(REQUEST_HEAD)
#define WORD 0
    DT_OPS(REQUEST)
#undef WORD
#define WORD 1
    DT_OPS(REQUEST)
};
// clang-format on

const dt_shape *dt_request_shape(dt_op op) {
    return &request_shapes[op];
}
