@tool
@icon("../editor/icon.svg")
class_name DetentInteractable
extends Node3D
## Makes its parent, the body, an object that every player shares.
##
## Put it where the prompt should appear. Its fields are the object's rules, which the export sends
## to the service. In the game it follows the object's state, and moves, swings and hides the body.
## Each [Marker3D] under it is one of the object's points.

## The value to draw has changed, perhaps by a guess that a refusal will take back.
## With [param first] it is no change: put the door where it is, and play no sound.
signal value_changed(value: int, previous: int, first: bool)
signal phase_changed(phase: String, first: bool)
## A player hears only of its own runs, unless the world has public runs.
signal committed(run: DetentRun)
signal cancelled(run: DetentRun)
## Any step of a run, the last ones too. Play its payload from here.
signal run_changed(run: DetentRun)
## A press from this machine was refused, or failed.
signal refused(answer: DetentAnswer)
## Empty once it is put down. Meanwhile the body is yours to draw on that character.
signal carrier_changed(actor: String)
signal focus_changed(is_focused: bool)
## The world no longer has it, or keeps it secret. If it comes back, [signal value_changed] tells.
signal gone

const Puppet := preload("puppet.gd")
const Warnings := preload("../editor/warnings.gd")

const GROUP := &"detent_interactables"
## The fields that only some of the built-in presets have.
const PRESETS_WITH: Dictionary[String, Array] = {
	"starts_open": ["door"],
	"starts_locked": ["door"],
	"auto_close_ms": ["door"],
	"travel_ms": ["door", "toggle", "lever"],
	"positions": ["lever"],
	"initial": ["toggle", "lever", "counter"],
	"step": ["counter"],
	"once_taken": ["pickup"],
	"respawn_ms": ["pickup"],
}
const BUILT_INS: Array[String] = [
	"door", "toggle", "lever", "pickup", "counter", "instant", "hold", "zone"
]

## If it is empty, the body's name.
@export var id := "":
	set(text):
		id = text
		update_configuration_warnings()
## A built-in, or one of the world's own.
@export_custom(PROPERTY_HINT_ENUM_SUGGESTION, "door,toggle,lever,pickup,counter,instant,hold,zone")
var preset := "door":
	set(chosen):
		preset = chosen
		notify_property_list_changed()
		update_configuration_warnings()
## The name that players see.
@export var title := ""
@export var prompt := "Interact"
@export var starts_enabled := true
@export var starts_open := false
@export var starts_locked := false
## At 0 it never closes by itself.
@export_range(0, 30000, 1, "or_greater", "suffix:ms") var auto_close_ms := 0
## How long it moves, and is busy, after a change.
@export_range(0, 5000, 1, "or_greater", "suffix:ms") var travel_ms := 0
@export_range(2, 16) var positions := 2
@export var initial := 0
## What a commit adds: -1 for a shop.
@export var step := 1
@export_enum("respawn", "disable", "destroy") var once_taken := "respawn"
@export_range(0, 60000, 1, "or_greater", "suffix:ms") var respawn_ms := 10000

@export_group("Input")
## An action of the input map. If there is none called "interact", that is the E key.
@export var binding := "interact":
	set(action):
		binding = action
		update_configuration_warnings()
@export_range(0.1, 100.0, 0.1, "suffix:m") var reach := 2.5
@export_range(0, 10000, 1, "or_greater", "suffix:ms") var hold_ms := 0:
	set(length):
		hold_ms = length
		update_configuration_warnings()
## How many players must hold together.
@export_range(1, 32) var holders := 1:
	set(count):
		holders = count
		update_configuration_warnings()
@export_range(1, 20, 1, "or_greater") var taps := 1
@export_range(0, 30000, 1, "or_greater", "suffix:ms") var cooldown_ms := 0
## Whether a second player is refused, queued or let in.
@export_enum("exclusive", "queue", "shared") var claim := "exclusive"

@export_group("Rules")
## Only a player with this tag may use it.
@export var requires_tag := ""
## What a player reads who may not use it, or cannot pay.
@export var denied_text := ""
## The tags that a commit takes from the player.
@export var cost: Dictionary[String, int] = {}
## The tags that a commit gives to the player.
@export var gives: Dictionary[String, int] = {}
## What a commit grants, for your inventory.
@export var item := ""
## Groups, for effects that have a target tag.
@export var tags: PackedStringArray = []
## A box around this node that notices players. A zone needs one.
@export var area_size := Vector3.ZERO:
	set(size):
		area_size = size
		update_configuration_warnings()
## Entering the area presses it.
@export var touch := false:
	set(is_on):
		touch = is_on
		update_configuration_warnings()
@export var effects: Array[DetentEffect] = []:
	set(list):
		effects = list
		Warnings.watch(self, effects)
## Any other field of an object, as JSON: [code]"loot": [{"item": "gold", "upTo": 9}][/code].
@export_multiline var more_fields := "":
	set(text):
		more_fields = text
		update_configuration_warnings()

@export_group("Drawing")
## Swings a door, tilts a lever and hides a taken pickup. Turn it off to draw from the signals.
@export var animates := true
## What swings or slides. If it is empty, the body.
@export var moving_part: Node3D
## Where the part is when open, on, occupied or taken. With neither, a door swings and a lever tilts.
@export var slide := Vector3.ZERO
@export var turn_degrees := Vector3.ZERO
## Draws a plain press at key-down, and takes it back if the service refuses.
@export var predicts := true

## Null while the mirror does not have it: before the snapshot, out of view, or removed.
var object: DetentObject
## The value to draw: the guess while there is one, and otherwise the object's.
var value := 0
var connection: DetentConnection
## What the last check found in this node.
var findings: PackedStringArray = []

var _puppet: Puppet
var _known_as := ""
var _is_guessing := false
var _guess := 0
var _guesses := 0
var _carrier := ""


func _init() -> void:
	add_to_group(GROUP)


func _notification(what: int) -> void:
	if Engine.is_editor_hint():
		if what == NOTIFICATION_PATH_RENAMED:
			update_configuration_warnings()
	elif what == NOTIFICATION_READY:
		# The body's own script may connect to the signals in its _ready, which comes after this.
		_join.call_deferred()
	elif what == NOTIFICATION_EXIT_TREE:
		if is_instance_valid(connection):
			connection.stage.remove(self, _known_as)
		object = null
		request_ready()


func _validate_property(property: Dictionary) -> void:
	var field: String = property["name"]
	if not uses(field):
		property["usage"] = PROPERTY_USAGE_NO_EDITOR


func _get_configuration_warnings() -> PackedStringArray:
	return Warnings.of_interactable(self)


func object_id() -> String:
	return id.strip_edges() if id.strip_edges() else String(get_parent().name)


func body() -> Node3D:
	return get_parent() as Node3D


## Whether a field means anything for its preset. One of the world's own may have any.
func uses(field: String) -> bool:
	return not PRESETS_WITH.has(field) or preset in PRESETS_WITH[field] or preset not in BUILT_INS


## Presses it as the connection's actor. [param fields] are further members of the press.
## [param is_plain] says that the press should commit at once, so that it may be drawn at once.
func press(fields := {}, is_plain := true) -> DetentAnswer:
	var guesses := is_plain and _can_guess()
	var sent := fields
	if guesses:
		_is_guessing = true
		_guess = _value_after_press()
		_guesses += 1
		# If another has opened the door first, this press must not shut it again.
		if object.kind in ["door", "toggle", "lever"]:
			sent = fields.merged({"ifSerial": object.serial})
		# In an outage the answer may take long, and a guessed door would let the player through.
		connection.status_changed.connect(_drop_guess.unbind(2))
		show_value(false)
	var own_guess := _guesses
	var answer := await connection.press(_known_as, sent)
	if guesses and own_guess == _guesses:
		_drop_guess()
	if answer.failed or answer.outcome == "refused":
		refused.emit(answer)
	return answer


#region Called by the connection and the interactor
func take_object(defined: DetentObject) -> void:
	object = defined
	show_place()


func lose_object() -> void:
	object = null
	_puppet.show_absence(false)


func show_gone() -> void:
	_puppet.show_absence(true)
	gone.emit()


func show_value(first: bool) -> void:
	if not object:
		return
	var previous := value
	value = _guess if _is_guessing else object.value
	if first or value != previous:
		_puppet.show_state(first)
		value_changed.emit(value, value if first else previous, first)


func show_phase(first: bool) -> void:
	_puppet.show_state(first)
	phase_changed.emit(object.phase, first)


func show_place() -> void:
	if object.carrier != _carrier:
		_carrier = object.carrier
		carrier_changed.emit(_carrier)
	if object.has_position and not _carrier:
		_puppet.show_place(connection.stage.node_of(object.parent))


func take_run(type: String, run: DetentRun) -> void:
	run_changed.emit(run)
	if type == "committed":
		committed.emit(run)
	elif type == "cancelled":
		cancelled.emit(run)


func take_focus(is_focused: bool) -> void:
	focus_changed.emit(is_focused)
#endregion


func _join() -> void:
	if not is_inside_tree():
		return
	connection = DetentConnection.of(self)
	if not connection:
		push_warning("Detent: %s has no DetentConnection in the tree." % get_path())
		return
	_known_as = object_id()
	if not _puppet:
		_puppet = Puppet.new(self)
	_puppet.show_absence(false)
	connection.stage.add(self, _known_as)


func _can_guess() -> bool:
	if not predicts or not object or _is_guessing or object.phase != "idle":
		return false
	# A surface does not say whether a command plays something first, or leaves the value alone.
	var is_staged := more_fields.containsn("payload") or more_fields.containsn("commands")
	if is_staged or more_fields.containsn("approach") or hold_ms > 0 or taps > 1:
		return false
	return connection.status == DetentConnection.Status.LIVE and _value_after_press() != object.value


func _value_after_press() -> int:
	match object.kind:
		"door", "toggle":
			return object.value if object.is_locked() else object.value ^ 1
		"lever":
			return (maxi(object.lever_position(), 0) + 1) % positions
		"pickup":
			return object.value | 1
		"counter":
			return object.value + step
	return object.value


# The mirror has applied any answer by now, so it has the truth, whatever others did meanwhile.
func _drop_guess() -> void:
	if _is_guessing:
		_is_guessing = false
		connection.status_changed.disconnect(_drop_guess.unbind(2))
		show_value(false)
