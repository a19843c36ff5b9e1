// Shapes: the field table as data, and as structs that a bag unpacks into.
#ifndef DT_CORE_FIELDS_H
#define DT_CORE_FIELDS_H

#include "core/field_table.h"
#include "core/layout.h"
#include "core/names.h"

enum { DT_ID_BYTES_MAX = 128, DT_TAG_MAX = 127 };

// In a bag, BOOL, INTEGER and ENUM are integers, NUMBER is a double, and the rest are bytes: text,
// raw JSON, doubles, a nested bag, or a list of ids or of bags.
typedef enum dt_type {
    DT_TYPE_BOOL,
    DT_TYPE_INTEGER,
    DT_TYPE_NUMBER,
    DT_TYPE_ENUM,
    DT_TYPE_ID,
    DT_TYPE_TEXT,
    DT_TYPE_RAW,
    DT_TYPE_VECTOR,
    DT_TYPE_QUATERNION,
    DT_TYPE_OBJECT,
    DT_TYPE_ID_LIST,
    DT_TYPE_OBJECT_LIST,
    DT_TYPE_FLOAT_LIST, // Flat lists, in a bag as 32-bit words.
    DT_TYPE_INDEX_LIST,
} dt_type;

// Where a field of the definition family may stand.
enum {
    DT_AT_OBJECT = 1,
    DT_AT_PRESET = 2,
    DT_AT_COMMAND = 4,
    DT_AT_VARIANT = 8,
    DT_AT_OVERRIDE = 16,
    DT_AT_DEFINITION = DT_AT_OBJECT | DT_AT_PRESET,
    DT_AT_PARAMS = DT_AT_DEFINITION | DT_AT_COMMAND | DT_AT_VARIANT | DT_AT_OVERRIDE,
};
#define DT_AT_ANY UINT32_MAX

// A set of tags. Every unpacked struct starts with that of the fields which its bag held.
typedef struct dt_given {
    uint64_t words[2];
} dt_given;

#define DT_HAS_TAG(set, tag) ((((set).words[(tag) / 64] >> ((tag) % 64)) & 1) != 0)
#define DT_GIVEN(unpacked, tag) DT_HAS_TAG((unpacked)->given, tag)

#define DT_GIVE(unpacked, tag) ((unpacked)->given.words[(tag) / 64] |= UINT64_C(1) << ((tag) % 64))

typedef struct dt_field {
    const char *name;
    const char *description;
    const char *fallback_text;
    const dt_shape *shape; // Of an OBJECT, or of an OBJECT_LIST's items.
    const dt_names *names; // Of an ENUM, or of an ID_LIST that holds wire names.
    dt_slot slot;
    double fallback;
    double minimum;
    double maximum; // For TEXT and RAW, bytes; for a list, items.
    uint32_t tag;
    uint32_t places;     // Read only where the shape has a `place`.
    uint32_t required;   // The places where it must be given.
    uint32_t kinds;      // The kinds that have it; 0 is all.
    int first_new_value; // Of an ENUM: the last release lacks this one and those after it.
    dt_type type;
    bool is_new;         // The last release lacks it.
    bool scaled;         // Default and bounds are centimetres, scaled by unitsPerMeter.
    bool zero_is_absent; // 0, false, a zero vector or an empty object mean "not given".
    bool no_default;     // Leaving it out is not the same as any value.
    bool server_only;
    bool is_secret; // No layout depends on it, and no message repeats it.
    bool is_strict; // Out of bounds it is an error even in a document: it is never clamped.
} dt_field;

struct dt_shape {
    const char *name;
    const dt_field *fields; // fields[tag - 1]
    uint32_t field_count;
    uint32_t place; // Chooses among a family's fields; 0 takes them all.
    size_t struct_size;
    dt_given lacks, needs; // For a request, which takes only some of its family.
};

static inline bool dt_shape_has(const dt_shape *shape, const dt_field *field) {
    return shape->place ? (field->places & shape->place) != 0
                        : !DT_HAS_TAG(shape->lacks, field->tag);
}

static inline bool dt_shape_requires(const dt_shape *shape, const dt_field *field) {
    return (field->required & (shape->place ? shape->place : DT_AT_ANY)) != 0 ||
           DT_HAS_TAG(shape->needs, field->tag);
}

extern const dt_shape dt_document_shape, dt_settings_shape, dt_profile_shape, dt_preset_shape,
    dt_object_shape, dt_command_shape, dt_variant_shape, dt_override_shape, dt_point_shape,
    dt_approach_shape, dt_payload_shape, dt_restrictions_shape, dt_coop_shape, dt_condition_shape,
    dt_effect_shape, dt_blocker_shape, dt_saved_state_shape, dt_saved_actor_shape, dt_price_shape,
    dt_tally_shape, dt_credit_shape, dt_quota_shape, dt_drop_shape, dt_payment_shape,
    dt_saved_once_shape, dt_saved_timer_shape, dt_pose_shape;
extern const dt_shape dt_saved_revocation_shape, dt_mesh_shape, dt_area_shape, dt_saved_move_shape;

const dt_shape *dt_request_shape(dt_op op);

#define DT_C_BOOL bool
#define DT_C_INTEGER int64_t
#define DT_C_NUMBER double
#define DT_C_ENUM int
#define DT_C_ID dt_bytes
#define DT_C_TEXT dt_bytes
#define DT_C_RAW dt_bytes
#define DT_C_VECTOR dt_vector
#define DT_C_QUATERNION dt_quaternion
#define DT_C_OBJECT dt_bytes
#define DT_C_ID_LIST dt_bytes
#define DT_C_OBJECT_LIST dt_bytes
#define DT_C_FLOAT_LIST dt_bytes
#define DT_C_INDEX_LIST dt_bytes
#define DT_FIELD_TAG(tag, constant, ...) constant = (tag),
#define DT_FIELD_MEMBER(tag, constant, member, name, type, ...) DT_C_##type member;
#define DT_DECLARE_FIELDS(type, list) \
    enum { list(DT_FIELD_TAG) }; \
    typedef struct type { \
        dt_given given; \
        list(DT_FIELD_MEMBER) \
    } type

#define DT_DEFINITION_FIELDS(X) DT_COMMAND_FIELDS(X) DT_OBJECT_FIELDS(X)

// Members follow the table's order, which is the stored one, whatever padding that costs.
// NOLINTBEGIN(clang-analyzer-optin.performance.Padding)
DT_DECLARE_FIELDS(dt_document, DT_DOCUMENT_FIELDS);
DT_DECLARE_FIELDS(dt_settings, DT_SETTINGS_FIELDS);
DT_DECLARE_FIELDS(dt_profile, DT_PROFILE_FIELDS);
// A preset, an object, a command, a variant or an override.
DT_DECLARE_FIELDS(dt_definition, DT_DEFINITION_FIELDS);
DT_DECLARE_FIELDS(dt_point, DT_POINT_FIELDS);
DT_DECLARE_FIELDS(dt_area_fields, DT_AREA_FIELDS);
DT_DECLARE_FIELDS(dt_approach, DT_APPROACH_FIELDS);
DT_DECLARE_FIELDS(dt_payload, DT_PAYLOAD_FIELDS);
DT_DECLARE_FIELDS(dt_restrictions, DT_RESTRICTIONS_FIELDS);
DT_DECLARE_FIELDS(dt_coop, DT_COOP_FIELDS);
DT_DECLARE_FIELDS(dt_condition, DT_CONDITION_FIELDS);
DT_DECLARE_FIELDS(dt_effect, DT_EFFECT_FIELDS);
DT_DECLARE_FIELDS(dt_price, DT_PRICE_FIELDS);
DT_DECLARE_FIELDS(dt_tally, DT_TALLY_FIELDS);
DT_DECLARE_FIELDS(dt_credit, DT_CREDIT_FIELDS);
DT_DECLARE_FIELDS(dt_quota, DT_QUOTA_FIELDS);
DT_DECLARE_FIELDS(dt_drop, DT_DROP_FIELDS);
DT_DECLARE_FIELDS(dt_payment, DT_PAYMENT_FIELDS);
DT_DECLARE_FIELDS(dt_saved_revocation, DT_SAVED_REVOCATION_FIELDS);
DT_DECLARE_FIELDS(dt_saved_once, DT_SAVED_ONCE_FIELDS);
DT_DECLARE_FIELDS(dt_blocker, DT_BLOCKER_FIELDS);
DT_DECLARE_FIELDS(dt_mesh_fields, DT_MESH_FIELDS);
DT_DECLARE_FIELDS(dt_saved_state, DT_SAVED_STATE_FIELDS);
DT_DECLARE_FIELDS(dt_saved_move, DT_SAVED_MOVE_FIELDS);
DT_DECLARE_FIELDS(dt_saved_actor, DT_SAVED_ACTOR_FIELDS);
DT_DECLARE_FIELDS(dt_saved_timer, DT_SAVED_TIMER_FIELDS);
DT_DECLARE_FIELDS(dt_pose, DT_POSE_FIELDS);
DT_DECLARE_FIELDS(dt_request_fields, DT_REQUEST_FIELDS);
// NOLINTEND(clang-analyzer-optin.performance.Padding)

// Fills the shape's struct with defaults, then with the bag's fields, which it borrows. `scale` is
// unitsPerMeter / 100.
void dt_unpack(const dt_shape *shape, dt_bytes bag, double scale, void *out);
// Lays a bag over a struct that is already filled in.
void dt_unpack_over(const dt_shape *shape, dt_bytes bag, void *out);
// Appends the given fields that the shape has, as a bag.
void dt_pack(const dt_shape *shape, const void *unpacked, dt_buffer *bag);
// Whether two bags differ in nothing but the spacing of their raw JSON.
bool dt_bags_alike(const dt_shape *shape, dt_bytes a, dt_bytes b);
// Whether a bag from the store is well formed at every depth, with its values within bounds.
bool dt_bag_is_sound(const dt_shape *shape, dt_bytes bag);

#endif
