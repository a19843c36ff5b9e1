// The field table. Each row gives a field its stored tag, struct member, wire name, type, one-line
// description, default and bounds. Decoding, clamping, export, the schemas and the reference page
// all read it. Tags are stored, so rows are only ever added at the end of their family.
#ifndef DT_CORE_FIELD_TABLE_H
#define DT_CORE_FIELD_TABLE_H

// clang-format off
#define DT_TIME_MAX_MS 31622400000 // 366 days
#define DT_UNIX_MAX_MS 9007199254740991
#define DT_COORDINATE_MAX 1e9
#define DT_MESH_TRIANGLES_MAX (1 << 24)
#define DT_MESH_VERTICES_MAX (3 << 24)
enum { DT_LOOT_LIST_MAX = 64, DT_LOOT_DROPS_MAX = 1024, DT_LOOT_DEPTH_MAX = 8 };
enum { DT_ANCESTORS_MAX = 8, DT_CARRIED_MAX = 256 };

#define DT_RANGE(low, high) .minimum = (low), .maximum = (high)
#define DT_MS(usual, low) .fallback = (usual), DT_RANGE(low, DT_TIME_MAX_MS)
#define DT_CM(usual, low, high) .fallback = (usual), DT_RANGE(low, high), .scaled = true
#define DT_INT32 DT_RANGE(INT32_MIN, INT32_MAX)
#define DT_QUANTITY(low) DT_RANGE(low, INT32_MAX), .is_strict = true
#define DT_OF(kind) (1U << DT_KIND_##kind)

#define DT_DOCUMENT_FIELDS(X) \
    X(1, DT_DOCUMENT_SCHEMA_VERSION, schema_version, "schemaVersion", INTEGER, "The version of this format.", .fallback = 1, DT_RANGE(1, INT32_MAX)) \
    X(2, DT_DOCUMENT_SETTINGS, settings, "settings", OBJECT, "The world's settings. If they are given, they replace the earlier ones whole.", .shape = &dt_settings_shape) \
    X(3, DT_DOCUMENT_CUSTOM, custom, "custom", RAW, "Any JSON, for servers.", .maximum = 65536, .server_only = true) \
    X(4, DT_DOCUMENT_PUBLIC, public_json, "public", RAW, "Any JSON, for everyone.", .maximum = 65536) \
    X(5, DT_DOCUMENT_PRESETS, presets, "presets", OBJECT_LIST, "Named sets of fields that objects build on.", .shape = &dt_preset_shape, .maximum = 10000) \
    X(6, DT_DOCUMENT_BLOCKERS, blockers, "blockers", OBJECT_LIST, "Boxes and meshes that block line of sight. Applying again merges them by id.", .shape = &dt_blocker_shape, .maximum = 100000) \
    X(7, DT_DOCUMENT_DESTROYED, destroyed, "destroyed", ID_LIST, "Ids of objects that are gone for good, as export writes them.", .maximum = INT32_MAX) \
    X(8, DT_DOCUMENT_OBJECTS, objects, "objects", OBJECT_LIST, "The interactable objects.", .shape = &dt_object_shape, .maximum = INT32_MAX) \
    X(9, DT_DOCUMENT_ACTORS, actors, "actors", OBJECT_LIST, "Actors' tags. They count only when the world is created.", .shape = &dt_saved_actor_shape, .maximum = INT32_MAX) \
    X(10, DT_DOCUMENT_TIMERS, timers, "timers", OBJECT_LIST, "Pending timers and cooldowns, as export writes them. They count only when their object is created.", .shape = &dt_saved_timer_shape, .maximum = INT32_MAX) \
    X(11, DT_DOCUMENT_MESHES, meshes, "meshes", OBJECT_LIST, "Triangles that blockers can name. Applying again merges them by id.", .shape = &dt_mesh_shape, .maximum = 100000, .is_new = true) \
    X(12, DT_DOCUMENT_DESTROYED_BLOCKERS, destroyed_blockers, "destroyedBlockers", ID_LIST, "Ids of blockers that are gone for good, as export writes them.", .maximum = 100000, .is_new = true) \
    X(13, DT_DOCUMENT_CONSUMERS, consumers, "consumers", ID_LIST, "Consumers that are created with the world, so that no press comes before them.", .maximum = 1024, .is_new = true) \
    X(14, DT_DOCUMENT_ONCE_IDS, once_ids, "onceIds", OBJECT_LIST, "The remembered ids of spawns with once, as export writes them. They count only when the world is created.", .shape = &dt_saved_once_shape, .maximum = INT32_MAX, .is_new = true) \
    X(15, DT_DOCUMENT_ROLLS, rolls, "rolls", INTEGER, "How many rolls and picks the seed has served, as export writes it. It counts only when the world is created.", DT_RANGE(0, 4503599627370496), .is_strict = true, .is_new = true) \
    X(16, DT_DOCUMENT_REVOCATIONS, revocations, "revocations", OBJECT_LIST, "The actors whose tokens have been revoked, as export writes them. They count only when the world is created.", .shape = &dt_saved_revocation_shape, .maximum = INT32_MAX, .is_new = true) \
    X(17, DT_DOCUMENT_CLOSED, closed, "closed", BOOL, "The world takes no new press until it is opened. It counts only when the world is created.", .zero_is_absent = true, .is_new = true)

#define DT_SETTINGS_FIELDS(X) \
    X(1, DT_SETTINGS_CLOCK, clock, "clock", ENUM, "A manual clock moves only when told to. Fixed at creation.", .names = &dt_clock_names) \
    X(2, DT_SETTINGS_UNITS_PER_METER, units_per_meter, "unitsPerMeter", NUMBER, "World units in a metre: 100 for Unreal, 1 for Unity and Godot. Scales every default distance and its bounds.", .fallback = 100, DT_RANGE(0.001, 100000)) \
    X(3, DT_SETTINGS_REACH_TOLERANCE, reach_tolerance, "reachTolerance", NUMBER, "Added to range when the service checks reach.", DT_CM(50, 0, 10000)) \
    X(4, DT_SETTINGS_REQUIRE_POSE, require_pose, "requirePose", BOOL, "Refuse a server's press when the actor's pose is not known.", .fallback = 0) \
    X(5, DT_SETTINGS_POSE_TTL_MS, pose_ttl_ms, "poseTtlMs", INTEGER, "How long a pose stays known.", DT_MS(30000, 1)) \
    X(6, DT_SETTINGS_GUESTS, guests, "guests", BOOL, "Anyone may get a player token.", .fallback = 0) \
    X(7, DT_SETTINGS_TRUST_PLAYER_POSE, trust_player_pose, "trustPlayerPose", BOOL, "Players report their own pose.", .fallback = 0) \
    X(8, DT_SETTINGS_PUBLIC_RUNS, public_runs, "publicRuns", BOOL, "Everyone sees who is doing what.", .fallback = 0) \
    X(9, DT_SETTINGS_EXPIRE_AFTER_MS, expire_after_ms, "expireAfterMs", INTEGER, "Delete the world after this much real time with no request and no subscriber; 0 is never.", DT_MS(0, 0)) \
    X(10, DT_SETTINGS_DETECTION, detection, "detection", OBJECT, "The world's focus profile.", .shape = &dt_profile_shape) \
    X(11, DT_SETTINGS_SEED, seed, "seed", INTEGER, "Makes every roll and pick repeatable, for tests.", DT_RANGE(-9007199254740991, 9007199254740991), .no_default = true, .server_only = true, .is_new = true) \
    X(12, DT_SETTINGS_VIEW_DISTANCE, view_distance, "viewDistance", NUMBER, "How far players see. To them, an object beyond twice this does not exist. 0 is no limit.", DT_RANGE(0, DT_COORDINATE_MAX), .no_default = true, .is_strict = true, .is_new = true) \
    X(13, DT_SETTINGS_AUDIT_MS, audit_ms, "auditMs", INTEGER, "How much real time each commit is kept in the audit trail, which outlives the world; 0 keeps none.", DT_MS(0, 0), .zero_is_absent = true, .no_default = true, .server_only = true, .is_new = true)

#define DT_PROFILE_FIELDS(X) \
    X(1, DT_PROFILE_RADIUS, radius, "radius", NUMBER, "How far from the eye objects are gathered.", DT_CM(500, 10, 20000)) \
    X(2, DT_PROFILE_CONE_DEGREES, cone_degrees, "coneDegrees", NUMBER, "The whole opening of the view cone.", .fallback = 120, DT_RANGE(1, 360)) \
    X(3, DT_PROFILE_MAX_CANDIDATES, max_candidates, "maxCandidates", INTEGER, "How many of the nearest objects are kept.", .fallback = 16, DT_RANGE(1, 64)) \
    X(4, DT_PROFILE_GATHER_MS, gather_ms, "gatherMs", INTEGER, "How long a gather and a sight verdict are reused.", .fallback = 100, DT_RANGE(0, 10000)) \
    X(5, DT_PROFILE_LOS_GRACE_MS, los_grace_ms, "losGraceMs", INTEGER, "How long the focus is kept after sight of it is lost.", .fallback = 150, DT_RANGE(0, 10000)) \
    X(6, DT_PROFILE_CHANNEL, channel, "channel", ID, "Only blockers on this channel, or on none, block. Without it all do.", .fallback = 0) \
    X(7, DT_PROFILE_MIN_HOLD_MS, min_hold_ms, "minHoldMs", INTEGER, "How old the focus must be before an equal rival takes over.", .fallback = 150, DT_RANGE(0, 10000)) \
    X(8, DT_PROFILE_SWITCH_MARGIN, switch_margin, "switchMargin", NUMBER, "The lead that a rival needs, in the cosine of the aim angle or in the score.", .fallback = 0.01, DT_RANGE(0, 1000)) \
    X(9, DT_PROFILE_RANKING, ranking, "ranking", ENUM, "Rank by usable, priority, aim, distance and id; or by usable and one score.", .names = &dt_ranking_names) \
    X(10, DT_PROFILE_DISTANCE_WEIGHT, distance_weight, "distanceWeight", NUMBER, "What a metre of distance takes off the weighted score.", .fallback = 0.05, DT_RANGE(0, 1000)) \
    X(11, DT_PROFILE_VIEW_WEIGHT, view_weight, "viewWeight", NUMBER, "What the cosine of the aim angle adds to the weighted score.", .fallback = 1, DT_RANGE(0, 1000)) \
    X(12, DT_PROFILE_PAGE_SIZE, page_size, "pageSize", INTEGER, "Commands on one page of a surface.", .fallback = 4, DT_RANGE(1, 64)) \
    X(13, DT_PROFILE_MAX_SPEED, max_speed, "maxSpeed", NUMBER, "The fastest that an actor moves in a second; used to check radius.", DT_CM(1200, 0, 100000))

// One family, so that command fields can stand on presets and objects and layer like any other.
#define DT_COMMAND_FIELDS(X) \
    X(1, DT_FIELD_ID, id, "id", ID, "The name that calls and other fields use. A command's default is use.", .places = DT_AT_OBJECT | DT_AT_PRESET | DT_AT_COMMAND, .required = DT_AT_OBJECT | DT_AT_PRESET) \
    X(2, DT_FIELD_PRESET, preset, "preset", ID, "The preset that this object builds on: a built-in or one of the world's.", .places = DT_AT_OBJECT, .required = DT_AT_OBJECT) \
    X(3, DT_FIELD_EXTENDS, extends, "extends", ID, "The preset that this one builds on. The chain ends at a built-in, which gives the kind.", .places = DT_AT_PRESET, .required = DT_AT_PRESET) \
    X(4, DT_FIELD_WHEN, when, "when", OBJECT, "The condition under which this variant applies.", .places = DT_AT_VARIANT, .shape = &dt_condition_shape, .server_only = true) \
    X(5, DT_FIELD_PROMPT, prompt, "prompt", TEXT, "What the prompt says; may be a localisation key.", .places = DT_AT_PARAMS, .fallback_text = "Interact", .maximum = 256) \
    X(6, DT_FIELD_ICON, icon, "icon", TEXT, "The name of the prompt's icon.", .places = DT_AT_PARAMS, .maximum = 256) \
    X(7, DT_FIELD_BINDING, binding, "binding", ID, "The input that presses it.", .places = DT_AT_PARAMS, .fallback_text = "interact") \
    X(8, DT_FIELD_PRIORITY, priority, "priority", INTEGER, "A press that names no command takes the usable one with the highest priority.", .places = DT_AT_PARAMS, DT_RANGE(-1000000, 1000000)) \
    X(9, DT_FIELD_POINT, point, "point", ID, "The object's point at which the command is used.", .places = DT_AT_PARAMS) \
    X(10, DT_FIELD_OPERATES, operates, "operates", BOOL, "False skips the kind's gate and transition: for Unlock, Knock, Inspect.", .places = DT_AT_PARAMS, .fallback = 1) \
    X(11, DT_FIELD_HOLD_MS, hold_ms, "holdMs", INTEGER, "How long the input is held. The service times it.", .places = DT_AT_PARAMS, DT_MS(0, 0)) \
    X(12, DT_FIELD_CANCEL_ON_MOVE, cancel_on_move, "cancelOnMove", BOOL, "A pose faster than moveSpeed cancels the hold.", .places = DT_AT_PARAMS) \
    X(13, DT_FIELD_MOVE_SPEED, move_speed, "moveSpeed", NUMBER, "The distance a second above which cancelOnMove cancels.", .places = DT_AT_PARAMS, DT_CM(10, 0, 100000)) \
    X(14, DT_FIELD_TAPS, taps, "taps", INTEGER, "Presses needed. With holdMs, the last one is held.", .places = DT_AT_PARAMS, .fallback = 1, DT_RANGE(1, 1000)) \
    X(15, DT_FIELD_TAP_WINDOW_MS, tap_window_ms, "tapWindowMs", INTEGER, "The longest gap between two taps.", .places = DT_AT_PARAMS, DT_MS(500, 1)) \
    X(16, DT_FIELD_COOLDOWN_MS, cooldown_ms, "cooldownMs", INTEGER, "The cooldown that starts at the commit.", .places = DT_AT_PARAMS, DT_MS(0, 0)) \
    X(17, DT_FIELD_COOLDOWN_ON_CANCEL, cooldown_on_cancel, "cooldownOnCancel", BOOL, "Cancelling a started run starts the cooldown too.", .places = DT_AT_PARAMS) \
    X(18, DT_FIELD_COOLDOWN_SCOPE, cooldown_scope, "cooldownScope", ENUM, "What the cooldown covers.", .places = DT_AT_PARAMS, .names = &dt_scope_names) \
    X(19, DT_FIELD_COOLDOWN_PER_ACTOR, cooldown_per_actor, "cooldownPerActor", BOOL, "Each actor has a cooldown of their own.", .places = DT_AT_PARAMS) \
    X(20, DT_FIELD_APPROACH, approach, "approach", OBJECT, "Where the actor must stand and face first.", .places = DT_AT_PARAMS, .shape = &dt_approach_shape) \
    X(21, DT_FIELD_PAYLOAD, payload, "payload", OBJECT, "What the game plays, and when the run commits.", .places = DT_AT_PARAMS, .shape = &dt_payload_shape) \
    X(22, DT_FIELD_RESTRICTIONS, restrictions, "restrictions", OBJECT, "What the game should keep the actor from doing during the run.", .places = DT_AT_PARAMS, .shape = &dt_restrictions_shape) \
    X(23, DT_FIELD_COOP, coop, "coop", OBJECT, "Makes the hold one that several actors share.", .places = DT_AT_PARAMS, .shape = &dt_coop_shape) \
    X(24, DT_FIELD_CANCEL_BY_ABILITY, cancel_by_ability, "cancelByAbility", BOOL, "False refuses a cancel with the reason cancelled_by_ability, and a player's cancel of an approach or payload.", .places = DT_AT_PARAMS, .fallback = 1) \
    X(25, DT_FIELD_TIMEOUT_MS, timeout_ms, "timeoutMs", INTEGER, "Bounds each stage that has no end of its own.", .places = DT_AT_PARAMS, DT_MS(30000, 1)) \
    X(26, DT_FIELD_REQUIRES, requirement, "requires", OBJECT, "A condition for pressing. An object's must hold as well as its command's.", .places = DT_AT_PARAMS, .shape = &dt_condition_shape, .server_only = true) \
    X(27, DT_FIELD_HIDDEN, hidden, "hidden", BOOL, "Hide the command while requires fails.", .places = DT_AT_PARAMS) \
    X(28, DT_FIELD_DENIED_TEXT, denied_text, "deniedText", TEXT, "What the player reads when requires fails.", .places = DT_AT_PARAMS, .maximum = 256) \
    X(29, DT_FIELD_VARIANTS, variants, "variants", OBJECT_LIST, "The first whose condition holds replaces command fields for that actor.", .places = DT_AT_DEFINITION | DT_AT_COMMAND, .shape = &dt_variant_shape, .maximum = 16, .server_only = true) \
    X(30, DT_FIELD_EFFECTS, effects, "effects", OBJECT_LIST, "What else happens. An object's run as well as its command's.", .places = DT_AT_PARAMS, .shape = &dt_effect_shape, .maximum = 64, .server_only = true) \
    X(31, DT_FIELD_CUSTOM, custom, "custom", RAW, "Any JSON, for servers.", .places = DT_AT_DEFINITION | DT_AT_COMMAND, .maximum = 65536, .server_only = true) \
    X(32, DT_FIELD_PUBLIC, public_json, "public", RAW, "Any JSON, for everyone.", .places = DT_AT_DEFINITION | DT_AT_COMMAND, .maximum = 65536)

#define DT_OBJECT_FIELDS(X) \
    X(33, DT_FIELD_NAME, name, "name", TEXT, "The name that players see.", .places = DT_AT_DEFINITION, .maximum = 256) \
    X(34, DT_FIELD_POSITION, position, "position", VECTOR, "Where it is. Without a position or points there is no reach check and no focus.", .places = DT_AT_DEFINITION) \
    X(35, DT_FIELD_FACING, facing, "facing", VECTOR, "The direction of its front.", .places = DT_AT_DEFINITION, .zero_is_absent = true) \
    X(36, DT_FIELD_POINTS, points, "points", OBJECT_LIST, "Further places, in the same frame as position, that commands can name.", .places = DT_AT_DEFINITION, .shape = &dt_point_shape, .maximum = 64) \
    X(37, DT_FIELD_TAGS, tags, "tags", ID_LIST, "Groups for effects, lists and stream filters.", .places = DT_AT_DEFINITION, .maximum = 64) \
    X(38, DT_FIELD_ITEM, item, "item", ID, "The identity that the commit of an operating command reports.", .places = DT_AT_DEFINITION, .server_only = true) \
    X(39, DT_FIELD_ENABLED, enabled, "enabled", BOOL, "Whether it, or the command, starts enabled.", .places = DT_AT_DEFINITION | DT_AT_COMMAND, .fallback = 1) \
    X(40, DT_FIELD_LINE_OF_SIGHT, line_of_sight, "lineOfSight", BOOL, "False lets it be used through blockers.", .places = DT_AT_DEFINITION, .fallback = 1) \
    X(41, DT_FIELD_RANGE, range, "range", NUMBER, "Reach, from the actor's eye to the point.", .places = DT_AT_DEFINITION, DT_CM(250, 10, 10000)) \
    X(42, DT_FIELD_CLAIM, claim, "claim", ENUM, "Whether a second actor is refused, queued or let in.", .places = DT_AT_DEFINITION, .names = &dt_claim_names) \
    X(43, DT_FIELD_CLAIM_SCOPE, claim_scope, "claimScope", ENUM, "What a run claims.", .places = DT_AT_DEFINITION, .names = &dt_scope_names) \
    X(44, DT_FIELD_QUEUE_SIZE, queue_size, "queueSize", INTEGER, "How many may wait, not counting the holder.", .places = DT_AT_DEFINITION, .fallback = 4, DT_RANGE(0, 1000)) \
    X(45, DT_FIELD_TURN_MS, turn_ms, "turnMs", INTEGER, "How long the head of the queue has to press.", .places = DT_AT_DEFINITION, DT_MS(3000, 1)) \
    X(46, DT_FIELD_TRAVEL_MS, travel_ms, "travelMs", INTEGER, "Any change of the open bit or position claims the object this long.", .places = DT_AT_DEFINITION, .kinds = DT_OF(DOOR) | DT_OF(LEVER) | DT_OF(TOGGLE), DT_MS(0, 0)) \
    X(47, DT_FIELD_INITIAL, initial, "initial", INTEGER, "The first value: 0 or 1 for a toggle, below positions for a lever, from min to max for a counter.", .places = DT_AT_DEFINITION, .kinds = DT_OF(LEVER) | DT_OF(TOGGLE) | DT_OF(COUNTER), DT_INT32) \
    X(48, DT_FIELD_OPEN, open, "open", BOOL, "Whether it starts open.", .places = DT_AT_DEFINITION, .kinds = DT_OF(DOOR)) \
    X(49, DT_FIELD_LOCKED, locked, "locked", BOOL, "Whether it starts locked.", .places = DT_AT_DEFINITION, .kinds = DT_OF(DOOR)) \
    X(50, DT_FIELD_AUTO_CLOSE_MS, auto_close_ms, "autoCloseMs", INTEGER, "Closes this long after the latest opening; 0 is never.", .places = DT_AT_DEFINITION, .kinds = DT_OF(DOOR), DT_MS(0, 0)) \
    X(51, DT_FIELD_AUTO_LOCK_MS, auto_lock_ms, "autoLockMs", INTEGER, "Locks this long after the latest unlocking; 0 is never.", .places = DT_AT_DEFINITION, .kinds = DT_OF(DOOR), DT_MS(0, 0)) \
    X(52, DT_FIELD_POSITIONS, positions, "positions", INTEGER, "How many positions it has.", .places = DT_AT_DEFINITION, .kinds = DT_OF(LEVER), .fallback = 2, DT_RANGE(2, 16)) \
    X(53, DT_FIELD_WRAP, wrap, "wrap", BOOL, "False latches it, disabled, at its last position.", .places = DT_AT_DEFINITION, .kinds = DT_OF(LEVER), .fallback = 1) \
    X(54, DT_FIELD_MODE, mode, "mode", ENUM, "What becomes of it once taken.", .places = DT_AT_DEFINITION, .kinds = DT_OF(PICKUP), .names = &dt_pickup_mode_names) \
    X(55, DT_FIELD_RESPAWN_MS, respawn_ms, "respawnMs", INTEGER, "How long it is away, from the end of its grace.", .places = DT_AT_DEFINITION, .kinds = DT_OF(PICKUP), DT_MS(10000, 0)) \
    X(56, DT_FIELD_GRACE_MS, grace_ms, "graceMs", INTEGER, "How long after the take the others hear already_taken.", .places = DT_AT_DEFINITION, .kinds = DT_OF(PICKUP), .fallback = 250, DT_RANGE(0, 60000)) \
    X(57, DT_FIELD_COMMANDS, commands, "commands", OBJECT_LIST, "What can be done with it. With none there is one, use.", .places = DT_AT_DEFINITION, .shape = &dt_command_shape, .maximum = 1024) \
    X(58, DT_FIELD_STATE, state, "state", OBJECT, "Live state, as export writes it. It counts only when the object is created.", .places = DT_AT_OBJECT, .shape = &dt_saved_state_shape) \
    X(59, DT_FIELD_ORIGIN, origin, "origin", ENUM, "As export writes it. An object of single origin is created only with the world, and documents then leave it alone.", .places = DT_AT_OBJECT, .names = &dt_origin_names) \
    X(60, DT_FIELD_LISTED, listed, "listed", BOOL, "As export writes it: a document also lists this object of single origin, so its id is kept once it is destroyed.", .places = DT_AT_OBJECT) \
    X(61, DT_FIELD_COST, cost, "cost", OBJECT_LIST, "Tags that the actor must have, and that the commit takes. An object's reaches only the commands that operate.", .places = DT_AT_PARAMS, .shape = &dt_price_shape, .maximum = 16, .is_new = true) \
    X(62, DT_FIELD_LOOT, loot, "loot", OBJECT_LIST, "Drops that the commit grants, in place of item. An object's reaches only the commands that operate.", .places = DT_AT_PARAMS, .shape = &dt_drop_shape, .maximum = DT_LOOT_LIST_MAX, .server_only = true, .is_secret = true, .is_new = true) \
    X(63, DT_FIELD_STEP, step, "step", INTEGER, "What a commit adds. One that would cross a bound is refused with exhausted.", .places = DT_AT_PARAMS, .kinds = DT_OF(COUNTER), .fallback = 1, DT_INT32, .is_new = true) \
    X(64, DT_FIELD_MIN, min, "min", INTEGER, "The least value.", .places = DT_AT_DEFINITION, .kinds = DT_OF(COUNTER), DT_INT32, .is_new = true) \
    X(65, DT_FIELD_MAX, max, "max", INTEGER, "The greatest value.", .places = DT_AT_DEFINITION, .kinds = DT_OF(COUNTER), .fallback = INT32_MAX, DT_INT32, .is_new = true) \
    X(66, DT_FIELD_RESTORE_MS, restore_ms, "restoreMs", INTEGER, "The period in which the value moves toward restoreTo; 0 is never.", .places = DT_AT_DEFINITION, .kinds = DT_OF(COUNTER), DT_MS(0, 0), .is_new = true) \
    X(67, DT_FIELD_RESTORE_BY, restore_by, "restoreBy", INTEGER, "How far it moves in each period.", .places = DT_AT_DEFINITION, .kinds = DT_OF(COUNTER), .fallback = 1, DT_QUANTITY(1), .is_new = true) \
    X(68, DT_FIELD_RESTORE_TO, restore_to, "restoreTo", INTEGER, "Where it comes to rest; the default is max.", .places = DT_AT_DEFINITION, .kinds = DT_OF(COUNTER), DT_INT32, .no_default = true, .is_new = true) \
    X(69, DT_FIELD_AUTO_CLOSE_WHEN, auto_close_when, "autoCloseWhen", OBJECT, "A condition for the auto-close. If it fails, autoCloseMs starts again when the door, or an object that it names, next changes.", .places = DT_AT_DEFINITION, .kinds = DT_OF(DOOR), .shape = &dt_condition_shape, .server_only = true, .is_new = true) \
    X(70, DT_FIELD_MARKER_RANGE, marker_range, "markerRange", NUMBER, "How far away it is visible, in place of the profile's radius. It stays so until a tenth further.", .places = DT_AT_DEFINITION, DT_CM(0, 10, 1000000), .no_default = true, .is_new = true) \
    X(71, DT_FIELD_FOCUS_BIAS, focus_bias, "focusBias", NUMBER, "Is added to its weighted score.", .places = DT_AT_DEFINITION, DT_RANGE(-1000000, 1000000), .is_new = true) \
    X(72, DT_FIELD_AREA, area, "area", OBJECT, "A volume around its position that notices who enters and leaves. A zone needs one.", .places = DT_AT_DEFINITION, .shape = &dt_area_shape, .is_new = true) \
    X(73, DT_FIELD_TOUCH, touch, "touch", BOOL, "The command is pressed for each actor who enters the object's area, and by no player.", .places = DT_AT_DEFINITION | DT_AT_COMMAND, .is_new = true) \
    X(74, DT_FIELD_SECRET, secret, "secret", BOOL, "While it is disabled, it does not exist for players.", .places = DT_AT_DEFINITION, .is_new = true) \
    X(75, DT_FIELD_ROTATION, rotation, "rotation", QUATERNION, "How it is turned, as x, y, z, w. What hangs on it turns with it; its own points and facing are written as they stand.", .places = DT_AT_DEFINITION, .is_new = true) \
    X(76, DT_FIELD_PARENT, parent, "parent", ID, "An object that has a position. This one's position, rotation, facing, points and approach are in its frame, and go with it. An object has at most 8 ancestors.", .places = DT_AT_OBJECT, .is_new = true)

#define DT_AREA_FIELDS(X) \
    X(1, DT_AREA_SIZE, size, "size", VECTOR, "The full length of a box's three edges. It turns with the object.", .fallback = 0) \
    X(2, DT_AREA_RADIUS, radius, "radius", NUMBER, "The radius of a ball, in place of a size.", DT_RANGE(0, DT_COORDINATE_MAX), .is_strict = true, .no_default = true)

#define DT_POINT_FIELDS(X) \
    X(1, DT_POINT_ID, id, "id", ID, "The name that commands use.", .required = DT_AT_ANY) \
    X(2, DT_POINT_POSITION, position, "position", VECTOR, "Where it is, in the same frame as the object's position.", .required = DT_AT_ANY)

#define DT_APPROACH_FIELDS(X) \
    X(1, DT_APPROACH_SPOT, spot, "spot", VECTOR, "Where to stand. The default is the command's point.", .fallback = 0) \
    X(2, DT_APPROACH_FACING, facing, "facing", VECTOR, "The direction to face. The default is toward the command's point.", .zero_is_absent = true) \
    X(3, DT_APPROACH_MODE, mode, "mode", ENUM, "Whether the actor must move, turn, or both.", .names = &dt_approach_mode_names) \
    X(4, DT_APPROACH_RADIUS, radius, "radius", NUMBER, "How near the spot counts as there; 0 means the default.", DT_CM(5, 0.01, 10000), .zero_is_absent = true) \
    X(5, DT_APPROACH_ANGLE, angle, "angle", NUMBER, "How many degrees off the facing count as facing it; 0 means the default.", .fallback = 5, DT_RANGE(0.01, 180), .zero_is_absent = true) \
    X(6, DT_APPROACH_STALL_MS, stall_ms, "stallMs", INTEGER, "How long poses may make no progress; 0 means the default.", DT_MS(2000, 1), .zero_is_absent = true)

#define DT_PAYLOAD_FIELDS(X) \
    X(1, DT_PAYLOAD_KIND, kind, "kind", ENUM, "What the game plays, which decides when the run commits.", .names = &dt_payload_kind_names) \
    X(2, DT_PAYLOAD_DURATION_MS, duration_ms, "durationMs", INTEGER, "How long it plays. A montage needs it; a delay's default is 500.", DT_MS(0, 0), .no_default = true) \
    X(3, DT_PAYLOAD_COMMIT_AT_MS, commit_at_ms, "commitAtMs", INTEGER, "When in a montage the run commits.", DT_MS(0, 0), .no_default = true) \
    X(4, DT_PAYLOAD_MIN_MS, min_ms, "minMs", INTEGER, "A commit call before this is too_early.", DT_MS(0, 0), .no_default = true) \
    X(5, DT_PAYLOAD_PLAY_RATE, play_rate, "playRate", NUMBER, "Divides the payload's times.", .fallback = 1, DT_RANGE(0.01, 100)) \
    X(6, DT_PAYLOAD_NAME, name, "name", TEXT, "The event, montage or ability. An event and an ability need it.", .maximum = 256) \
    X(7, DT_PAYLOAD_SECTION, section, "section", TEXT, "The section of the montage.", .maximum = 256) \
    X(8, DT_PAYLOAD_DATA, data, "data", RAW, "Any JSON, passed to the game with the payload.", .maximum = 2048)

#define DT_RESTRICTIONS_FIELDS(X) \
    X(1, DT_RESTRICTIONS_END_RUNNING_ACTION, end_running_action, "endRunningAction", BOOL, "End what the actor was doing.", .fallback = 1) \
    X(2, DT_RESTRICTIONS_BLOCK_ACTIONS, block_actions, "blockActions", BOOL, "Block other actions.", .fallback = 1) \
    X(3, DT_RESTRICTIONS_LOCK_MOVEMENT, lock_movement, "lockMovement", BOOL, "Lock movement.", .fallback = 1) \
    X(4, DT_RESTRICTIONS_LOCK_FACING, lock_facing, "lockFacing", BOOL, "Lock facing.", .fallback = 1) \
    X(5, DT_RESTRICTIONS_LOCK_CAMERA, lock_camera, "lockCamera", BOOL, "Lock the camera.", .fallback = 0)

#define DT_COOP_FIELDS(X) \
    X(1, DT_COOP_MIN, min, "min", INTEGER, "Holders needed for progress.", .fallback = 2, DT_RANGE(1, 32)) \
    X(2, DT_COOP_MAX, max, "max", INTEGER, "The most holders; never below min, which is the default.", DT_RANGE(1, 32), .zero_is_absent = true, .no_default = true) \
    X(3, DT_COOP_ON_RELEASE, on_release, "onRelease", ENUM, "What becomes of progress below min holders.", .names = &dt_release_rule_names) \
    X(4, DT_COOP_POINTS, points, "points", BOOL, "Each holder needs a point of their own.", .fallback = 0)

#define DT_CONDITION_FIELDS(X) \
    X(1, DT_CONDITION_ALL, all, "all", OBJECT_LIST, "Every one of these holds.", .shape = &dt_condition_shape, .maximum = 64) \
    X(2, DT_CONDITION_ANY, any, "any", OBJECT_LIST, "At least one of these holds.", .shape = &dt_condition_shape, .maximum = 64) \
    X(3, DT_CONDITION_NOT, negated, "not", OBJECT, "This does not hold.", .shape = &dt_condition_shape) \
    X(4, DT_CONDITION_TAG, tag, "tag", ID, "The actor has this tag.", .fallback = 0) \
    X(5, DT_CONDITION_SIDE, side, "side", ENUM, "Where the actor stands, by the object's facing. Fails with no pose.", .names = &dt_side_names, .no_default = true) \
    X(6, DT_CONDITION_OBJECT, object, "object", ID, "The object that mask, equals, atLeast, atMost and phase look at; the default is this one. A missing object fails, under not too.", .fallback = 0) \
    X(7, DT_CONDITION_MASK, mask, "mask", INTEGER, "The bits of the value to look at. Without equals, atLeast or atMost, one of them must be set.", DT_RANGE(INT32_MIN, UINT32_MAX), .no_default = true) \
    X(8, DT_CONDITION_EQUALS, equals, "equals", INTEGER, "What the value, after the mask, must be.", DT_INT32, .no_default = true) \
    X(9, DT_CONDITION_PHASE, phase, "phase", ENUM, "The phase that the object must be in.", .names = &dt_phase_names, .no_default = true) \
    X(10, DT_CONDITION_AT_LEAST, at_least, "atLeast", INTEGER, "The least that the value, after the mask, may be.", DT_INT32, .no_default = true, .is_new = true) \
    X(11, DT_CONDITION_AT_MOST, at_most, "atMost", INTEGER, "The most that the value, after the mask, may be.", DT_INT32, .no_default = true, .is_new = true) \
    X(12, DT_CONDITION_COUNT, count, "count", OBJECT, "The actor's count of a tag is within bounds.", .shape = &dt_quota_shape, .is_new = true) \
    X(13, DT_CONDITION_ACTOR, actor, "actor", ID, "The actor has this id.", .is_new = true) \
    X(14, DT_CONDITION_INPUT, input, "input", TEXT, "The press's input is this code. Only in requires.", .maximum = 256, .is_secret = true, .is_new = true)

#define DT_EFFECT_FIELDS(X) \
    X(1, DT_EFFECT_ON, on, "on", ENUM, "What fires it. changed, fired, spawned, entered and left are for an object's own effects.", .names = &dt_trigger_names, .first_new_value = DT_ON_FIRED) \
    X(2, DT_EFFECT_WHEN, when, "when", OBJECT, "A condition, judged when it fires and after the transition.", .shape = &dt_condition_shape) \
    X(3, DT_EFFECT_DO, action, "do", ENUM, "What it does.", .names = &dt_action_names, .first_new_value = DT_DO_RESTOCK, .required = DT_AT_ANY, .no_default = true) \
    X(4, DT_EFFECT_TARGET, target, "target", ID, "The object that it acts on; the default is this one.", .fallback = 0) \
    X(5, DT_EFFECT_TARGET_TAG, target_tag, "targetTag", ID, "Acts on every object with this tag.", .fallback = 0) \
    X(6, DT_EFFECT_AFTER_MS, after_ms, "afterMs", INTEGER, "A delay. add, toggle, fire and a tag effect with amount wait once for each firing; any other starts its wait again.", DT_MS(0, 0)) \
    X(7, DT_EFFECT_VALUE, value, "value", INTEGER, "For set: the state word.", DT_INT32) \
    X(8, DT_EFFECT_COMMAND, command, "command", ID, "For enable and disable: one command instead of the object.", .fallback = 0) \
    X(9, DT_EFFECT_MS, ms, "ms", INTEGER, "For cooldown: how long; 0 ends a running one.", DT_MS(0, 0)) \
    X(10, DT_EFFECT_TAG, tag, "tag", ID, "For add_tag and remove_tag: the actor's tag.", .fallback = 0) \
    X(11, DT_EFFECT_AMOUNT, amount, "amount", INTEGER, "For add: what to add, which may be negative. For add_tag and remove_tag: how many.", DT_QUANTITY(INT32_MIN), .no_default = true, .is_new = true) \
    X(12, DT_EFFECT_WHERE, where, "where", OBJECT, "A condition for each target, judged when the action is carried out.", .shape = &dt_condition_shape, .is_new = true) \
    X(13, DT_EFFECT_PICK, pick, "pick", INTEGER, "Acts on only this many of the targets, chosen at random.", DT_QUANTITY(1), .no_default = true, .is_new = true) \
    X(14, DT_EFFECT_POSITION, position, "position", VECTOR, "For move: where to, in the frame of the target's parent if it has one.", .is_new = true) \
    X(15, DT_EFFECT_ROTATION, rotation, "rotation", QUATERNION, "For move: the rotation to end with.", .is_new = true) \
    X(16, DT_EFFECT_DURATION_MS, duration_ms, "durationMs", INTEGER, "For move: how long it takes.", DT_MS(0, 0), .is_new = true)

// The next three, and the items of a roll, are read alike: see amounts.h.
#define DT_PRICE_FIELDS(X) \
    X(1, DT_PRICE_TAG, tag, "tag", ID, "The tag to pay in.", .required = DT_AT_ANY) \
    X(2, DT_PRICE_COUNT, count, "count", INTEGER, "How many of it.", .fallback = 1, DT_QUANTITY(0))

#define DT_TALLY_FIELDS(X) \
    X(1, DT_TALLY_TAG, tag, "tag", ID, "The tag.", .required = DT_AT_ANY) \
    X(2, DT_TALLY_COUNT, count, "count", INTEGER, "How many times the actor holds it; 0 is not at all.", DT_QUANTITY(0), .required = DT_AT_ANY, .no_default = true)

#define DT_CREDIT_FIELDS(X) \
    X(1, DT_CREDIT_TAG, tag, "tag", ID, "The tag.", .required = DT_AT_ANY) \
    X(2, DT_CREDIT_COUNT, count, "count", INTEGER, "How many to add. A negative number takes them, and stops at 0.", DT_QUANTITY(INT32_MIN), .required = DT_AT_ANY, .no_default = true)

#define DT_QUOTA_FIELDS(X) \
    X(1, DT_QUOTA_TAG, tag, "tag", ID, "The tag. Its count is 0 if it is not held, and 1 if it was only sent with the press.", .required = DT_AT_ANY) \
    X(2, DT_QUOTA_AT_LEAST, at_least, "atLeast", INTEGER, "The least count.", DT_QUANTITY(0)) \
    X(3, DT_QUOTA_AT_MOST, at_most, "atMost", INTEGER, "The greatest count.", .fallback = INT32_MAX, DT_QUANTITY(0))

#define DT_DROP_FIELDS(X) \
    X(1, DT_DROP_ITEM, item, "item", ID, "What it grants. With neither this nor oneOf, it is nothing.", .fallback = 0) \
    X(2, DT_DROP_COUNT, count, "count", INTEGER, "How many.", .fallback = 1, DT_QUANTITY(0)) \
    X(3, DT_DROP_UP_TO, up_to, "upTo", INTEGER, "The number is drawn evenly from count to this.", DT_QUANTITY(0), .no_default = true) \
    X(4, DT_DROP_WEIGHT, weight, "weight", NUMBER, "Its share of the chance, within a oneOf.", .fallback = 1, DT_QUANTITY(0)) \
    X(5, DT_DROP_ONE_OF, one_of, "oneOf", OBJECT_LIST, "Grants one of these, by weight. A table may nest these 8 deep, and have 1,024 drops in all.", .shape = &dt_drop_shape, .maximum = DT_LOOT_DROPS_MAX)

#define DT_PAYMENT_FIELDS(X) \
    X(1, DT_PAYMENT_ACTOR, actor, "actor", ID, "Who pays.", .required = DT_AT_ANY) \
    X(2, DT_PAYMENT_COST, cost, "cost", OBJECT_LIST, "What is taken from the actor's tags.", .shape = &dt_price_shape, .maximum = 16, .required = DT_AT_ANY)

#define DT_BLOCKER_FIELDS(X) \
    X(1, DT_BLOCKER_ID, id, "id", ID, "The name by which a later document replaces it.", .required = DT_AT_ANY) \
    X(2, DT_BLOCKER_CENTER, center, "center", VECTOR, "The middle of the box, which needs one; or where the mesh's origin goes, by default to zero.", .fallback = 0) \
    X(3, DT_BLOCKER_SIZE, size, "size", VECTOR, "The full length of the box's three edges. A blocker has this or a mesh.", .fallback = 0) \
    X(4, DT_BLOCKER_ROTATION, rotation, "rotation", QUATERNION, "Its rotation, as x, y, z, w.", .zero_is_absent = true) \
    X(5, DT_BLOCKER_CHANNEL, channel, "channel", ID, "Blocks only profiles with this channel, or with none.", .fallback = 0) \
    X(6, DT_BLOCKER_OBJECT, object, "object", ID, "It never hides this object, and for a door blocks only while closed.", .fallback = 0) \
    X(7, DT_BLOCKER_MESH, mesh, "mesh", ID, "The mesh that it is made of, in place of a size.", .is_new = true) \
    X(8, DT_BLOCKER_SCALE, scale, "scale", VECTOR, "Stretches the mesh along its own axes, before the rotation; the default is 1, 1, 1. A negative number mirrors it.", .is_new = true) \
    X(9, DT_BLOCKER_ORIGIN, origin, "origin", ENUM, "As export writes it. A blocker of single origin is created only with the world, and documents then leave it alone.", .names = &dt_origin_names, .server_only = true, .is_new = true) \
    X(10, DT_BLOCKER_LISTED, listed, "listed", BOOL, "As export writes it: a document also lists this blocker of single origin, so its id is kept once it is removed.", .server_only = true, .is_new = true) \
    X(11, DT_BLOCKER_PARENT, parent, "parent", ID, "An object that has a position. center and rotation are in its frame, and the blocker moves and is removed with it.", .is_new = true)

#define DT_MESH_FIELDS(X) \
    X(1, DT_MESH_ID, id, "id", ID, "The name that blockers use.", .required = DT_AT_ANY) \
    X(2, DT_MESH_VERTICES, vertices, "vertices", FLOAT_LIST, "A flat list of x, y and z for each vertex. They are kept as 32-bit floats.", .required = DT_AT_ANY) \
    X(3, DT_MESH_TRIANGLES, triangles, "triangles", INDEX_LIST, "A flat list of three vertices for each triangle, which count from 0.", .required = DT_AT_ANY)

#define DT_SAVED_STATE_FIELDS(X) \
    X(1, DT_SAVED_VALUE, value, "value", INTEGER, "The state word.", DT_INT32, .no_default = true) \
    X(2, DT_SAVED_ENABLED, enabled, "enabled", BOOL, "Whether it is enabled.", .no_default = true) \
    X(3, DT_SAVED_SERIAL, serial, "serial", INTEGER, "The serial to go on from.", .fallback = 1, DT_RANGE(1, 4503599627370496)) \
    X(4, DT_SAVED_DISABLED_COMMANDS, disabled_commands, "disabledCommands", ID_LIST, "The commands that are disabled.", .maximum = 1024) \
    X(5, DT_SAVED_TAKEN, taken, "taken", BOOL, "A pickup is disabled because it was taken. A respawn or a restock ends that.", .no_default = true, .is_new = true) \
    X(6, DT_SAVED_SWITCHED_OFF, switched_off, "switchedOff", BOOL, "A pickup is disabled because it was switched off. Enabling it ends that.", .no_default = true, .is_new = true) \
    X(7, DT_SAVED_POSITION, position, "position", VECTOR, "Where it has been moved to, in the frame of the parent that it has now.", .is_new = true) \
    X(8, DT_SAVED_ROTATION, rotation, "rotation", QUATERNION, "How it has been turned.", .is_new = true) \
    X(9, DT_SAVED_PARENT, parent, "parent", ID, "The parent that a move has given it.", .is_new = true) \
    X(10, DT_SAVED_DETACHED, detached, "detached", BOOL, "It has left the parent that it was given.", .is_new = true) \
    X(11, DT_SAVED_MOVE, move, "move", OBJECT, "What is left of a move that is under way.", .shape = &dt_saved_move_shape, .is_new = true)

#define DT_SAVED_MOVE_FIELDS(X) \
    X(1, DT_SAVED_MOVE_POSITION, position, "position", VECTOR, "Where it ends.", .fallback = 0) \
    X(2, DT_SAVED_MOVE_ROTATION, rotation, "rotation", QUATERNION, "The rotation that it ends with.", .fallback = 0) \
    X(3, DT_SAVED_MOVE_DURATION_MS, duration_ms, "durationMs", INTEGER, "The time that is left.", DT_MS(0, 0))

#define DT_SAVED_ACTOR_FIELDS(X) \
    X(1, DT_SAVED_ACTOR_ID, id, "id", ID, "The actor.", .required = DT_AT_ANY) \
    X(2, DT_SAVED_ACTOR_TAGS, tags, "tags", ID_LIST, "Its durable tags.", .maximum = 4096) \
    X(3, DT_SAVED_ACTOR_COUNTS, counts, "counts", OBJECT_LIST, "The counts of its tags, where they are not 1.", .shape = &dt_tally_shape, .maximum = 1024, .is_new = true)

#define DT_SAVED_TIMER_FIELDS(X) \
    X(1, DT_SAVED_TIMER_KIND, kind, "kind", ENUM, "What the timer is for.", .names = &dt_timer_kind_names, .first_new_value = DT_TIMER_RESTORE, .required = DT_AT_ANY, .no_default = true) \
    X(2, DT_SAVED_TIMER_OBJECT, object, "object", ID, "The object that armed it.", .required = DT_AT_ANY) \
    X(3, DT_SAVED_TIMER_SCOPE, scope, "scope", ID, "The point or command that a cooldown covers.", .fallback = 0) \
    X(4, DT_SAVED_TIMER_ACTOR, actor, "actor", ID, "The actor whose cooldown or delayed effect it is.", .fallback = 0) \
    X(5, DT_SAVED_TIMER_EFFECT, effect, "effect", OBJECT, "The delayed effect.", .shape = &dt_effect_shape) \
    X(6, DT_SAVED_TIMER_IN_MS, in_ms, "inMs", INTEGER, "The time that is left.", DT_MS(0, 0), .required = DT_AT_ANY)

#define DT_SAVED_REVOCATION_FIELDS(X) \
    X(1, DT_SAVED_REVOCATION_ACTOR, actor, "actor", ID, "The actor.", .required = DT_AT_ANY) \
    X(2, DT_SAVED_REVOCATION_UNIX_MS, unix_ms, "unixMs", INTEGER, "Its tokens that were issued until this time are refused.", DT_RANGE(1, DT_UNIX_MAX_MS - 1), .is_strict = true, .required = DT_AT_ANY)

#define DT_SAVED_ONCE_FIELDS(X) \
    X(1, DT_SAVED_ONCE_ID, id, "id", ID, "The id that was spawned.", .required = DT_AT_ANY) \
    X(2, DT_SAVED_ONCE_ACTOR, actor, "actor", ID, "Who paid for it.", .fallback = 0) \
    X(3, DT_SAVED_ONCE_IN_MS, in_ms, "inMs", INTEGER, "How much longer it is remembered.", DT_MS(0, 0), .required = DT_AT_ANY)

#define DT_POSE_FIELDS(X) \
    X(1, DT_POSE_POSITION, position, "position", VECTOR, "Where the actor stands.", .required = DT_AT_ANY) \
    X(2, DT_POSE_EYE, eye, "eye", VECTOR, "Where the actor looks from; the default is position.", .fallback = 0) \
    X(3, DT_POSE_FACING, facing, "facing", VECTOR, "The direction of view. Zero means none.", .zero_is_absent = true) \
    X(4, DT_POSE_SPEED, speed, "speed", NUMBER, "Distance a second; the default is what the last two positions imply.", DT_RANGE(0, DT_COORDINATE_MAX), .no_default = true) \
    X(5, DT_POSE_PARENT, parent, "parent", ID, "An object that the actor rides on. The pose is in its frame, and goes with it.", .is_new = true)

// op_table.h says which operations take and need each.
#define DT_REQUEST_FIELDS(X) \
    X(1, DT_REQUEST_OBJECT, object, "object", ID, "The object.", .fallback = 0) \
    X(2, DT_REQUEST_ACTOR, actor, "actor", ID, "The actor. A player's token supplies it.", .fallback = 0) \
    X(3, DT_REQUEST_RUN, run, "run", ID, "The run; the default is the actor's latest on the object.", .fallback = 0) \
    X(4, DT_REQUEST_CONSUMER, consumer, "consumer", ID, "The consumer.", .fallback = 0) \
    X(5, DT_REQUEST_ID, request_id, "requestId", ID, "Makes a write safe to repeat. A socket's reply echoes it.", .fallback = 0) \
    X(6, DT_REQUEST_COMMAND, command, "command", ID, "The command; the default is the usable one with the highest priority.", .fallback = 0) \
    X(7, DT_REQUEST_POINT, point, "point", ID, "The point at which the actor presses.", .fallback = 0) \
    X(8, DT_REQUEST_IF_SERIAL, if_serial, "ifSerial", INTEGER, "Refuse with stale unless the object has this serial.", DT_RANGE(1, 9007199254740991), .zero_is_absent = true, .no_default = true) \
    X(9, DT_REQUEST_LAYOUT, layout, "layout", ID, "Refuse with stale unless the surface has this layout.", .fallback = 0) \
    X(10, DT_REQUEST_POSE, pose, "pose", OBJECT, "Where the actor is now.", .shape = &dt_pose_shape, .zero_is_absent = true) \
    X(11, DT_REQUEST_TAGS, tags, "tags", ID_LIST, "On a press, further tags for this run only; on an actor, all of its tags.", .maximum = 4096, .server_only = true) \
    X(12, DT_REQUEST_BLOCKED, blocked, "blocked", ID_LIST, "Objects that the game's own physics found out of sight.", .maximum = 1024, .server_only = true) \
    X(13, DT_REQUEST_OVERRIDE, override, "override", OBJECT, "Command fields that replace the authored ones for this run.", .shape = &dt_override_shape, .server_only = true) \
    X(14, DT_REQUEST_PRESS, press, "press", ID, "Names the run by the request id of a press that joined it.", .fallback = 0) \
    X(15, DT_REQUEST_REASON, reason, "reason", ENUM, "Why. The default is released during input and interrupted otherwise.", .names = &dt_cancel_reason_names, .no_default = true) \
    X(16, DT_REQUEST_VALUE, value, "value", INTEGER, "The new state word.", DT_INT32, .no_default = true) \
    X(17, DT_REQUEST_OPEN, open, "open", BOOL, "A door's open bit.", .no_default = true) \
    X(18, DT_REQUEST_LOCKED, locked, "locked", BOOL, "A door's lock bit.", .no_default = true) \
    X(19, DT_REQUEST_ENABLED, enabled, "enabled", BOOL, "Switches the object on or off. True also restocks a taken pickup.", .no_default = true) \
    X(20, DT_REQUEST_ADD_TAGS, add_tags, "addTags", ID_LIST, "Tags to add.", .maximum = 4096, .server_only = true) \
    X(21, DT_REQUEST_REMOVE_TAGS, remove_tags, "removeTags", ID_LIST, "Tags to remove.", .maximum = 4096, .server_only = true) \
    X(22, DT_REQUEST_PAGE, page, "page", INTEGER, "The page of the surface, from 1.", DT_RANGE(1, 1024), .zero_is_absent = true, .no_default = true) \
    X(23, DT_REQUEST_CANDIDATES, candidates, "candidates", ID_LIST, "Objects from the game's own overlap query, used instead of the index.", .maximum = 1024) \
    X(24, DT_REQUEST_PROFILE, profile, "profile", OBJECT, "Profile fields that replace the world's for this call.", .shape = &dt_profile_shape, .server_only = true) \
    X(25, DT_REQUEST_EXPLAIN, explain, "explain", BOOL, "Add every candidate with why it lost, and counters.", .server_only = true, .zero_is_absent = true) \
    X(26, DT_REQUEST_TAG, tag, "tag", ID, "Only objects with this tag.", .fallback = 0) \
    X(27, DT_REQUEST_AFTER, after, "after", ID, "For a list, the last page's next; for events, a cursor.", .fallback = 0) \
    X(28, DT_REQUEST_LIMIT, limit, "limit", INTEGER, "The most entries or events in the answer; the default is 1,000.", DT_RANGE(1, 10000), .zero_is_absent = true, .no_default = true) \
    X(29, DT_REQUEST_CURSOR, cursor, "cursor", ID, "Everything up to here is handled. A new consumer starts here.", .fallback = 0) \
    X(30, DT_REQUEST_ADVANCE_MS, advance_ms, "advanceMs", INTEGER, "How far to move a manual clock.", DT_MS(0, 0)) \
    X(31, DT_REQUEST_ROLE, role, "role", ENUM, "The token's role; the default is player.", .names = &dt_role_names, .no_default = true) \
    X(32, DT_REQUEST_TTL_MS, ttl_ms, "ttlMs", INTEGER, "How long the token lasts; the default is an hour.", DT_MS(0, 1), .zero_is_absent = true, .no_default = true) \
    X(33, DT_REQUEST_WAIT_MS, wait_ms, "waitMs", INTEGER, "How long to wait for the first event.", DT_RANGE(0, 60000)) \
    X(34, DT_REQUEST_TYPES, types, "types", ID_LIST, "Only events of these types.", .names = &dt_event_type_names, .first_new_value = DT_EVENT_BLOCKER, .maximum = 64) \
    X(35, DT_REQUEST_OBJECTS, objects, "objects", ID_LIST, "Only these objects, and those that tags chooses.", .maximum = 1024) \
    X(36, DT_REQUEST_OBJECT_TAGS, object_tags, "tags", ID_LIST, "Only objects with one of these tags, and those that objects chooses.", .maximum = 64) \
    X(37, DT_REQUEST_PRUNE, prune, "prune", BOOL, "Remove the objects and presets that an earlier document listed and this one omits.", .fallback = 0) \
    X(38, DT_REQUEST_FORCE, force, "force", BOOL, "Delete even what a consumer has not acknowledged.", .fallback = 0) \
    X(39, DT_REQUEST_DEFINITION, definition, "definition", OBJECT, "The object's fields, which callers write beside the request's own.", .shape = &dt_object_shape) \
    X(40, DT_REQUEST_BLOCKER, blocker, "blocker", ID, "The blocker.", .fallback = 0) \
    X(41, DT_REQUEST_MESH, mesh, "mesh", ID, "The mesh.", .fallback = 0) \
    X(42, DT_REQUEST_IF_NONE_MATCH, if_none_match, "ifNoneMatch", TEXT, "The same as the header If-None-Match.", .maximum = 1024, .is_new = true) \
    X(43, DT_REQUEST_BLOCKER_FIELDS, blocker_fields, "blockerFields", OBJECT, "The blocker's fields, which callers write beside the request's own.", .shape = &dt_blocker_shape) \
    X(44, DT_REQUEST_INPUT, input, "input", TEXT, "What the player typed, for a command that needs a code.", .maximum = 256, .is_secret = true, .is_new = true) \
    X(45, DT_REQUEST_COUNTS, counts, "counts", OBJECT_LIST, "Sets the counts of these tags, after tags, addTags and removeTags.", .shape = &dt_tally_shape, .maximum = 1024, .server_only = true, .zero_is_absent = true, .is_new = true) \
    X(46, DT_REQUEST_ADD_COUNTS, add_counts, "addCounts", OBJECT_LIST, "Adds to the counts of these tags, last of all.", .shape = &dt_credit_shape, .maximum = 1024, .server_only = true, .zero_is_absent = true, .is_new = true) \
    X(47, DT_REQUEST_ONCE, once, "once", BOOL, "Do nothing if the id exists, or was spawned with once in the last day.", .zero_is_absent = true, .is_new = true) \
    X(48, DT_REQUEST_PAID_BY, paid_by, "paidBy", OBJECT, "Takes a cost in the same transaction, or refuses with requirement. It implies once.", .shape = &dt_payment_shape, .zero_is_absent = true, .is_new = true) \
    X(49, DT_REQUEST_WITHIN, within, "within", NUMBER, "Only objects about this near to around, or to the actor.", DT_RANGE(0, DT_COORDINATE_MAX), .no_default = true, .is_new = true) \
    X(50, DT_REQUEST_AROUND, around, "around", VECTOR, "The fixed centre of within. In a query it is x,y,z.", .is_new = true) \
    X(51, DT_REQUEST_POSITION, position, "position", VECTOR, "Where to, in the frame of its parent if it has one. The default is where it is.", .is_new = true) \
    X(52, DT_REQUEST_ROTATION, rotation, "rotation", QUATERNION, "The rotation to end with. The default is the one that it has.", .is_new = true) \
    X(53, DT_REQUEST_DURATION_MS, duration_ms, "durationMs", INTEGER, "How long the move takes.", DT_MS(0, 0), .is_new = true) \
    X(54, DT_REQUEST_PARENT, parent, "parent", ID, "Hangs it on this object.", .is_new = true) \
    X(55, DT_REQUEST_DETACH, detach, "detach", BOOL, "Takes it off its parent.", .zero_is_absent = true, .is_new = true) \
    X(56, DT_REQUEST_CARRIER, carrier, "carrier", ID, "Gives it to this actor, who may carry 256 objects.", .is_new = true) \
    X(57, DT_REQUEST_IF_MATCH, if_match, "ifMatch", TEXT, "The same as the header If-Match.", .maximum = 1024, .is_new = true) \
    X(58, DT_REQUEST_DRY_RUN, dry_run, "dryRun", BOOL, "Answer what would change, and change nothing.", .zero_is_absent = true, .is_new = true) \
    X(59, DT_REQUEST_ITEM, item, "item", ID, "Only commits that granted this item.", .is_new = true) \
    X(60, DT_REQUEST_SINCE, since, "since", INTEGER, "Only commits at or after this time, in Unix milliseconds.", DT_RANGE(0, DT_UNIX_MAX_MS), .no_default = true, .is_new = true) \
    X(61, DT_REQUEST_UNTIL, until, "until", INTEGER, "Only commits at or before this time, in Unix milliseconds.", DT_RANGE(0, DT_UNIX_MAX_MS), .no_default = true, .is_new = true) \
    X(62, DT_REQUEST_WORLD, world, "world", ID, "Only commits of worlds with this id, deleted ones too.", .is_new = true) \
    X(63, DT_REQUEST_BACKLOG, backlog, "backlog", BOOL, "Only worlds in which a consumer has something to acknowledge.", .zero_is_absent = true, .is_new = true) \
    X(64, DT_REQUEST_LEVEL, level, "level", ID, "The level. An apply takes its document, and the body has at most settings.", .is_new = true) \
    X(65, DT_REQUEST_REVISION, revision, "revision", INTEGER, "The level's revision; the default is the latest.", DT_RANGE(1, 9007199254740991), .no_default = true, .is_new = true)
// clang-format on

#endif
