// What checking a document or a spawn found, each with its place in the text.
#ifndef DT_API_FINDINGS_H
#define DT_API_FINDINGS_H

#include "core/names.h"

// clang-format off
#define DT_SEVERITIES(X) X(DT_SEVERITY_ERROR, "error") X(DT_SEVERITY_WARNING, "warning") \
    X(DT_SEVERITY_INFO, "info")

// Enum, code, severity, the error that it is in a request, and when it is given.
#define DT_FINDING_CODES(X) \
    X(DT_FINDING_SYNTAX, "syntax", ERROR, DT_ERROR_SYNTAX, "The text is not JSON, is in a legacy code page, or nests too deeply. Checking stops here.") \
    X(DT_FINDING_WRONG_TYPE, "wrong_type", ERROR, DT_ERROR_WRONG_TYPE, "A value has the wrong type, or is not one of the allowed values.") \
    X(DT_FINDING_UNKNOWN_FIELD, "unknown_field", ERROR, DT_ERROR_UNKNOWN_FIELD, "A field does not exist here, or belongs to another kind. The message gives the nearest name.") \
    X(DT_FINDING_DUPLICATE_FIELD, "duplicate_field", ERROR, DT_ERROR_DUPLICATE_FIELD, "A field is given twice, perhaps in two spellings.") \
    X(DT_FINDING_MISSING_FIELD, "missing_field", ERROR, DT_ERROR_MISSING_FIELD, "A required field is missing, an effect lacks its value, ms, tag or amount, a zone lacks an area, or an area a position.") \
    X(DT_FINDING_OUT_OF_BOUNDS, "out_of_bounds", ERROR, DT_ERROR_OUT_OF_BOUNDS, "A text or a list is too long, a number is not finite, a count or a weight is out of its bounds, a triangle names no vertex, or a mesh's scale or rotation is zero.") \
    X(DT_FINDING_BAD_ID, "bad_id", ERROR, DT_ERROR_BAD_ID, "An id is not 1 to 128 bytes of UTF-8 without control characters.") \
    X(DT_FINDING_TOO_LARGE, "too_large", ERROR, DT_ERROR_TOO_LARGE, "Something is over a limit, which the message names.") \
    X(DT_FINDING_DUPLICATE_ID, "duplicate_id", ERROR, DT_ERROR_INVALID_DOCUMENT, "Two objects, presets, blockers, meshes, actors, commands or points share an id, or a preset takes a built-in's name.") \
    X(DT_FINDING_UNKNOWN_PRESET, "unknown_preset", ERROR, DT_ERROR_INVALID_DOCUMENT, "preset or extends names no built-in and no preset of the world.") \
    X(DT_FINDING_UNKNOWN_MESH, "unknown_mesh", ERROR, DT_ERROR_INVALID_DOCUMENT, "A blocker names a mesh that the world would not have.") \
    X(DT_FINDING_UNKNOWN_PARENT, "unknown_parent", ERROR, DT_ERROR_INVALID_DOCUMENT, "parent names an object that the world would not have, or that would have no position.") \
    X(DT_FINDING_PARENT_CYCLE, "parent_cycle", ERROR, DT_ERROR_INVALID_DOCUMENT, "A chain of parents loops, or an object would have more than 8 ancestors.") \
    X(DT_FINDING_PRESET_CYCLE, "preset_cycle", ERROR, DT_ERROR_INVALID_DOCUMENT, "An extends chain loops, or is more than 64 presets long.") \
    X(DT_FINDING_NEWER_SCHEMA, "newer_schema", ERROR, DT_ERROR_INVALID_DOCUMENT, "schemaVersion is newer than this build reads. Checking stops here.") \
    X(DT_FINDING_CLAMPED, "clamped", WARNING, DT_OK, "A number was forced into its bounds.") \
    X(DT_FINDING_COMMAND_SKIPPED, "command_skipped", WARNING, DT_OK, "A command's payload is incomplete. Pressing it is refused with invalid_setup; its siblings work.") \
    X(DT_FINDING_UNKNOWN_TARGET, "unknown_target", WARNING, DT_OK, "An object, tag, point or command that is named does not exist.") \
    X(DT_FINDING_EFFECT_CYCLE, "effect_cycle", WARNING, DT_OK, "Effects on changed or fired lead back to their own object without a delay, where the cycle is cut. Or an object fires itself twice after a delay, and so doubles in every round.") \
    X(DT_FINDING_PICKUP_WITHOUT_ITEM, "pickup_without_item", WARNING, DT_OK, "A pickup has no item and no loot, so its commits grant nothing and reach no consumer.") \
    X(DT_FINDING_PICKUP_COOLDOWN, "pickup_cooldown", WARNING, DT_OK, "A pickup's operating command has a cooldown that every actor shares, where respawnMs is probably meant.") \
    X(DT_FINDING_BINDING_CONFLICT, "binding_conflict", WARNING, DT_OK, "Two commands have the same binding, point, priority and input pattern, and no condition tells them apart.") \
    X(DT_FINDING_GATHER_SLACK, "gather_slack", WARNING, DT_OK, "The detection radius is under the largest range plus the distance covered at maxSpeed in gatherMs.") \
    X(DT_FINDING_EFFECT_FANOUT, "effect_fanout", WARNING, DT_OK, "One transaction could visit more targets than --max-effect-steps allows, and then effects would be dropped.") \
    X(DT_FINDING_UNPAYABLE_COST, "unpayable_cost", WARNING, DT_OK, "A cost cannot be paid as the document stands: requires rules it out, its tag is only ever given once, or its tag looks misspelt.") \
    X(DT_FINDING_ZERO_WEIGHTS, "zero_weights", WARNING, DT_OK, "The weights of a oneOf sum to 0, so it grants nothing.") \
    X(DT_FINDING_ITEM_AND_LOOT, "item_and_loot", WARNING, DT_OK, "A command has loot, so the object's item is not granted.") \
    X(DT_FINDING_UNGUARDED_CODE, "unguarded_code", WARNING, DT_OK, "A command needs an input and has no cooldown, so a player can try codes as fast as it can press.") \
    X(DT_FINDING_FORESEEABLE_ROLLS, "foreseeable_rolls", WARNING, DT_OK, "A world with a real clock has a seed, so its rolls are the same in every match.") \
    X(DT_FINDING_UNGUARDED_VIEW, "unguarded_view", WARNING, DT_OK, "A world has viewDistance and trustPlayerPose, so a changed client can look anywhere by saying that it is there.") \
    X(DT_FINDING_NO_EFFECT, "no_effect", WARNING, DT_OK, "A field does nothing where it stands, or a condition's bounds leave no room.") \
    X(DT_FINDING_OUTSIDE_CURRENCY, "outside_currency", INFO, DT_OK, "Nothing in the document gives the tag of a cost, so only a server can.") \
    X(DT_FINDING_MIGRATED, "migrated", INFO, DT_OK, "The document has an older schemaVersion and was brought up to date as it was read.") \
    X(DT_FINDING_TRUNCATED, "truncated", INFO, DT_OK, "There are more than 500 errors or 500 warnings; the rest are not listed.")
// clang-format on

DT_DECLARE_NAMES(dt_severity, DT_SEVERITIES);
DT_DECLARE_NAMES(dt_finding_code, DT_FINDING_CODES);

typedef struct dt_finding_row {
    dt_severity severity;
    dt_error error;
    const char *description;
} dt_finding_row;

extern const dt_finding_row dt_finding_rows[DT_FINDING_CODES_COUNT];

typedef struct dt_finding {
    dt_finding_code code;
    uint32_t line;   // From 1.
    uint32_t column; // From 1, in characters.
    dt_bytes pointer;
    dt_bytes message;
} dt_finding;

typedef struct dt_findings dt_findings;

// They are in the order of the text. NULL has none.
size_t dt_findings_count(const dt_findings *findings);
dt_finding dt_findings_at(const dt_findings *findings, size_t index);

// code, severity, pointer, line, column and message.
void dt_present_finding_members(dt_buffer *out, const dt_finding *finding);
// Writes the array. NULL is an empty one.
void dt_present_findings(dt_buffer *out, const dt_findings *findings);

#endif
