class_name DetentObject
extends RefCounted
## An object in a [DetentMirror], which keeps its state and its place current.

const Json := preload("../json.gd")

## As it was delivered. Read its name, tags and public data here, but not its state or its place.
var entry: Dictionary
var id: String
var kind: String

## The state word.
var value: int
## "idle", "busy", "cooldown" or "disabled".
var phase: String
var phase_start: float
## 0 if the phase has no deadline.
var phase_end: float
var serial: int

var has_position := false
## Where it is just now, in the world.
var transform := Transform3D.IDENTITY
## The same in its parent's frame.
var local_transform := Transform3D.IDENTITY
var parent := ""
## The actor who carries it, or an ancestor of it. The game then draws it on that character.
var carrier := ""
## The world time at which its own move ends, or ended.
var move_end := 0.0

var _move_start := 0.0
var _own_carrier := ""
# The two ends of its move: in the world, and then in its parent's frame.
var _ends: Array[Transform3D] = []


func _init(delivered: Dictionary) -> void:
	entry = delivered
	id = Json.text(entry, "id")
	kind = Json.text(entry, "kind")
	take_state(entry)
	take_place(entry)


## For a door or a toggle.
func is_open() -> bool:
	return value & 1 != 0


func is_locked() -> bool:
	return value & 2 != 0


## For a pickup, during its grace.
func is_taken() -> bool:
	return value & 1 != 0


func times_taken() -> int:
	return (value >> 1) & 0x3fffffff


## From 0, or -1 if the word is not one of the lever's positions.
func lever_position() -> int:
	return value if value >= 0 and value < Json.integer(entry, "positions", 2) else -1


func take_state(state: Dictionary) -> void:
	value = Json.integer(state, "value")
	phase = Json.text(state, "phase")
	phase_start = Json.number(state, "phaseStart")
	phase_end = Json.number(state, "phaseEnd")
	serial = Json.integer(state, "serial")


## From an entry or a "moved" event.
func take_place(place: Dictionary) -> void:
	has_position = place.has("position")
	parent = Json.text(place, "parent")
	_own_carrier = Json.text(place, "carrier")
	_move_start = Json.number(place, "moveStart")
	move_end = Json.number(place, "moveEnd")
	_ends = _ends_of(place)
	if place.has("local"):
		_ends.append_array(_ends_of(Json.record(place, "local")))


## Works out its place. If its parent has not come yet, it is where its own entry says.
func locate(ancestor: DetentObject, now: float) -> void:
	carrier = ancestor.carrier if ancestor else _own_carrier
	var first := 2 if ancestor and _ends.size() > 2 else 0
	local_transform = _ends[first + 1]
	if now < move_end and _move_start < move_end:
		var share := maxf((now - _move_start) / (move_end - _move_start), 0.0)
		local_transform = _ends[first].interpolate_with(local_transform, share)
	transform = ancestor.transform * local_transform if first > 0 else local_transform


static func _ends_of(place: Dictionary) -> Array[Transform3D]:
	var end := Json.frame(place)
	return [Json.frame(Json.record(place, "from")) if place.has("from") else end, end]
