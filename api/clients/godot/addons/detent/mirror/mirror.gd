class_name DetentMirror
extends RefCounted
## A copy of a world's objects, kept in step by stream messages and answers. It does no I/O.

## An object is new, redefined, or in a snapshot. This [DetentObject] replaces any earlier one.
signal defined(object: DetentObject)
## [param first] marks a delivery that is not a change, so draw it without animating.
signal value_changed(object: DetentObject, previous: int, first: bool)
## Also when only the phase's clock moves.
signal phase_changed(object: DetentObject, previous: String, first: bool)
## Its transform has changed. A parent comes before its children.
signal placed(object: DetentObject)
## [param cause] is "view" if it only went out of view, "snapshot" if one lacks it, or else empty.
signal removed(object: DetentObject, cause: String)
## A snapshot is whole. These are its live runs.
signal synced(runs: Array[DetentRun])
## Every event, after it is applied.
signal event_applied(event: Dictionary)

const Json := preload("../json.gd")

const _TIME_REQUEST_ID := "time"
const _ANCESTORS_MAX := 8

var objects: Dictionary[String, DetentObject] = {}
var clock := DetentClock.new()
## Where to resume. It is empty until a snapshot is whole.
var cursor := ""
## Counts deliveries. Read it before a request, and pass that to [method apply_answer].
var mark := 0

var _delivered_at: Dictionary[String, int] = {}
# The mark at which the snapshot under way began, or -1.
var _snapshot_mark := -1
var _snapshot_runs: Array[DetentRun] = []
var _time_asked_ms := NAN
# World time at the last message or call of advance.
var _now := NAN
var _moving: Dictionary[String, bool] = {}
# By the parent's id, the set of its children's.
var _children: Dictionary[String, Dictionary] = {}


## Milliseconds left of the object's phase.
func countdown(object: DetentObject, local_ms := DetentClock.local_ms()) -> float:
	return clock.countdown(object.phase_start, object.phase_end, local_ms)


## The text to send on the stream now. Its reply sets the clock.
func time_request(local_ms: float) -> String:
	_time_asked_ms = local_ms
	return Json.write({"op": "time", "requestId": _TIME_REQUEST_ID})


## Applies one message of the stream. Unknown types are ignored.
func feed(message: Dictionary, local_ms: float) -> void:
	var type := Json.text(message, "type")
	if type == "hello":
		_greet(message)
	if message.has("now"):
		_take_time(message, local_ms)
	_now = clock.now(local_ms)
	match type:
		"snapshot":
			_take_page(message)
		"reply":
			apply_answer(message, mark)
		"events":
			for event in Json.records(message, "events"):
				_take_event(event)
			cursor = Json.text(message, "cursor", cursor)


## Applies the state in an answer, unless the stream has overtaken it. Serials start again when an
## object is made anew, so one that was delivered since [param asked_at] is left to the stream.
func apply_answer(answer: Dictionary, asked_at: int) -> void:
	var state := Json.record(answer, "object")
	var id := Json.text(state, "id")
	if _delivered_at.has(id) and _delivered_at[id] <= asked_at:
		_update(id, state)


## Brings what is moving to where it is now.
func advance(local_ms: float) -> void:
	if _moving.is_empty():
		return
	_now = clock.now(local_ms)
	for id: String in _moving.keys():
		if objects.has(id):
			_place(objects[id], 0)


func _greet(hello: Dictionary) -> void:
	clock.reset(Json.text(hello, "clock") == "manual")
	_time_asked_ms = NAN
	_snapshot_mark = -1
	if not Json.flag(hello, "resumed"):
		cursor = ""


func _take_time(message: Dictionary, local_ms: float) -> void:
	if Json.text(message, "requestId") == _TIME_REQUEST_ID and not is_nan(_time_asked_ms):
		clock.sample(Json.number(message, "now"), _time_asked_ms, local_ms)
		_time_asked_ms = NAN
	else:
		clock.observe(Json.number(message, "now"), local_ms)


func _take_page(page: Dictionary) -> void:
	if _snapshot_mark < 0:
		_snapshot_mark = mark
		_snapshot_runs = []
	for entry in Json.records(page, "objects"):
		_deliver(entry)
	for run in Json.records(page, "runs"):
		_snapshot_runs.append(DetentRun.new(run))
	if not Json.flag(page, "last"):
		return
	if objects.size() != mark - _snapshot_mark:
		for id: String in objects.keys():
			if _delivered_at[id] <= _snapshot_mark:
				_remove(id, "snapshot")
	_snapshot_mark = -1
	cursor = Json.text(page, "cursor")
	synced.emit(_snapshot_runs)


func _take_event(event: Dictionary) -> void:
	var id := Json.text(event, "object")
	match Json.text(event, "type"):
		"state":
			_update(id, event)
		"spawned" when event.has("entry"):
			_spawn(Json.record(event, "entry"))
		"removed":
			_remove(id, Json.text(event, "cause"))
		"moved" when objects.has(id):
			var object := objects[id]
			_leave_family(object)
			object.take_place(event)
			_join_family(object)
			_place(object, 0)
	event_applied.emit(event)


func _deliver(entry: Dictionary) -> void:
	var object := DetentObject.new(entry)
	mark += 1
	_delivered_at[object.id] = mark
	_define(object)
	value_changed.emit(object, object.value, true)
	phase_changed.emit(object, object.phase, true)


func _spawn(entry: Dictionary) -> void:
	var known: DetentObject = objects.get(Json.text(entry, "id"))
	if not known:
		_deliver(entry)
		return
	var object := DetentObject.new(entry)
	for part: StringName in [&"value", &"phase", &"phase_start", &"phase_end", &"serial"]:
		object.set(part, known.get(part))
	_define(object)
	_update(object.id, entry)


func _define(object: DetentObject) -> void:
	if objects.has(object.id):
		_leave_family(objects[object.id])
	objects[object.id] = object
	_join_family(object)
	_locate(object)
	defined.emit(object)
	_place_children(object, 0)


func _update(id: String, state: Dictionary) -> void:
	var object: DetentObject = objects.get(id)
	if not object or Json.integer(state, "serial") <= object.serial:
		return
	var value := object.value
	var phase := object.phase
	var start := object.phase_start
	var end := object.phase_end
	object.take_state(state)
	if object.value != value:
		value_changed.emit(object, value, false)
	if object.phase != phase or object.phase_start != start or object.phase_end != end:
		phase_changed.emit(object, phase, false)


func _remove(id: String, cause: String) -> void:
	var object: DetentObject = objects.get(id)
	if not object:
		return
	objects.erase(id)
	_delivered_at.erase(id)
	_moving.erase(id)
	_leave_family(object)
	removed.emit(object, cause)


func _locate(object: DetentObject) -> void:
	var ancestor: DetentObject = objects.get(object.parent)
	object.locate(ancestor, _now)
	if _now < object.move_end:
		_moving[object.id] = true
	else:
		_moving.erase(object.id)


func _place(object: DetentObject, depth: int) -> void:
	_locate(object)
	placed.emit(object)
	_place_children(object, depth)


func _place_children(object: DetentObject, depth: int) -> void:
	# In the middle of a snapshot, old and new entries can make a ring.
	if depth < _ANCESTORS_MAX and _children.has(object.id):
		for id: String in _children[object.id]:
			_place(objects[id], depth + 1)


func _join_family(object: DetentObject) -> void:
	if object.parent:
		_children.get_or_add(object.parent, {})[object.id] = true


func _leave_family(object: DetentObject) -> void:
	if _children.has(object.parent):
		_children[object.parent].erase(object.id)
		if _children[object.parent].is_empty():
			_children.erase(object.parent)
