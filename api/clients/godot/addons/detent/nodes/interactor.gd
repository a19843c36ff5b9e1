@tool
@icon("../editor/icon.svg")
class_name DetentInteractor
extends Node3D
## The local player's eye and hand. Put it under the camera.
##
## In each physics frame it works out the focus, with no request. It presses on key-down, and lets
## go on key-up.

## Something that a prompt shows has changed.
signal changed
## [param object] may be null.
signal focus_changed(object: DetentObject)
## [param run] is null once it is over. Enforce its restrictions from here.
signal run_changed(run: DetentRun)
signal committed(run: DetentRun)
signal cancelled(run: DetentRun)
## A press was refused, or failed.
signal refused(answer: DetentAnswer)
## The player pressed a command that needs a code. Ask for it, and pass it to [method press].
signal code_wanted(command: DetentCommand)
signal tags_changed

const Json := preload("../json.gd")

## The action that moves on to the next command. If the input map lacks it, it is the Tab key.
const NEXT_ACTION := &"interact_next"

const _USUAL_KEYS: Dictionary[StringName, Key] = {&"interact": KEY_E, NEXT_ACTION: KEY_TAB}
const _EARLY_KEY_WAIT_MS := 250.0
const _POSE_GAP_MS := 66.0
const _STILL_POSE_GAP_MS := 500.0
# As in the service, what lies this near to a point does not hide it.
const _SURFACE_SLACK := 0.01
const _BODIES_PASSED_MAX := 8

## How far the feet are below this node.
@export_range(0.0, 3.0, 0.01, "or_greater", "suffix:m") var eye_height := 1.6
## Turn it off for a bot, or to call [method press] and [method release] yourself.
@export var reads_input := true
## Reports its pose where the service would believe it: with no key, or under trustPlayerPose.
@export var reports_pose := true

var connection: DetentConnection
## Has the focus's point, position and surface, and the objects that are worth a marker.
var finder: DetentFocus
var focus: DetentObject
## What can be done with the focus. For one round trip there is only what its entry says.
var commands: Array[DetentCommand] = []
## The one of them that its binding presses.
var selected := 0
## The actor's live run.
var run: DetentRun
## The actor's tags, with their counts.
var tags: Dictionary[String, int] = {}

var _surface: DetentSurface
var _grip: Grip
var _early_key: InputEvent
var _early_key_at := 0.0
var _ray := PhysicsRayQueryParameters3D.new()
var _own_bodies: Array[RID] = []
var _posed_at := -INF
var _posed_as := Transform3D.IDENTITY


## A press whose button is still down.
class Grip:
	var object_id: String
	var command: DetentCommand
	var request_id := DetentConnection.new_request_id()
	var began_at := DetentClock.local_ms()
	var answer: DetentAnswer
	var is_cancelled := false


func _ready() -> void:
	set_physics_process(false)
	set_process_unhandled_input(false)
	if Engine.is_editor_hint():
		return
	connection = DetentConnection.of(self)
	if not connection:
		push_warning("Detent: %s has no DetentConnection in the tree." % get_path())
		return
	_add_usual_keys()
	var above := get_parent()
	while above:
		if above is CollisionObject3D:
			_own_bodies.append((above as CollisionObject3D).get_rid())
		above = above.get_parent()
	finder = DetentFocus.new(connection.mirror)
	connection.status_changed.connect(_take_status.unbind(2))
	connection.run_told.connect(_take_run)
	connection.mirror.synced.connect(_take_snapshot)
	connection.mirror.event_applied.connect(_take_event)
	set_physics_process(true)
	set_process_unhandled_input(true)
	_take_status()


func _notification(what: int) -> void:
	# The key-up would go unheard, and the hold would finish with nobody holding it.
	var is_deaf := what == NOTIFICATION_APPLICATION_FOCUS_OUT and reads_input
	if is_deaf or what == NOTIFICATION_PAUSED or what == NOTIFICATION_EXIT_TREE:
		_early_key = null
		release()


func _physics_process(_delta: float) -> void:
	var local_ms := DetentClock.local_ms()
	var frame := global_transform
	finder.look(frame.origin, -frame.basis.z, _can_see, local_ms)
	if _early_key and (finder.object != focus or local_ms - _early_key_at > _EARLY_KEY_WAIT_MS):
		_take_key(_early_key)
	if finder.object != focus or finder.surface != _surface:
		_take_focus()
	if _early_key and _surface:
		_take_key(_early_key)
	# A menu may have taken the key-up.
	if _grip and reads_input and _is_up(_grip.command.binding):
		release()
	if connection.status != DetentConnection.Status.LIVE:
		return
	var question := finder.question(local_ms)
	if question:
		_ask(question)
	if local_ms - _posed_at >= (_STILL_POSE_GAP_MS if frame == _posed_as else _POSE_GAP_MS):
		_posed_at = local_ms
		_posed_as = frame
		if reports_pose and (connection.is_server or Json.flag(finder.settings, "trustPlayerPose")):
			connection.report_pose(connection.actor, _feet(), frame.origin, -frame.basis.z)


func _unhandled_input(event: InputEvent) -> void:
	if not reads_input or commands.is_empty() or event is InputEventMouseMotion:
		return
	if event.is_action_pressed(NEXT_ACTION):
		select_next()
		return
	if not _command_for(event):
		return
	get_viewport().set_input_as_handled()
	if _surface:
		_take_key(event)
	else:
		# Only the surface says whether a code is wanted, and a press with none is a wrong guess.
		_early_key = event
		_early_key_at = DetentClock.local_ms()


func _get_configuration_warnings() -> PackedStringArray:
	if get_parent() is Node3D:
		return []
	return ["It looks from where it is, along -Z. Put it under the player's camera."]


## Presses a command of the focus, by default the selected one. Call [method release] at key-up.
func press(command: DetentCommand = null, code := "") -> DetentAnswer:
	if commands.is_empty():
		return DetentAnswer.failure("no_focus", "Nothing is in focus.", 400)
	release()
	var grip := Grip.new()
	grip.object_id = focus.id
	grip.command = command if command else commands[selected]
	_grip = grip
	var fields := _fields_of(grip, code)
	var node := connection.stage.node_of(focus.id)
	var is_plain := grip.command.is_usable and grip.command.pattern in ["press", ""] and not code
	changed.emit()
	if node:
		grip.answer = await node.press(fields, is_plain)
	else:
		grip.answer = await connection.press(grip.object_id, fields)
	if grip.answer.failed or grip.answer.outcome == "refused":
		refused.emit(grip.answer)
	if grip != _grip:
		_let_go(grip)
	changed.emit()
	return grip.answer


## Ends a hold. It does nothing to a run of any other sort.
func release() -> void:
	var grip := _grip
	_grip = null
	if grip:
		_let_go(grip)
		changed.emit()


## Breaks the actor's run off, or gives up its place in a queue.
func cancel() -> void:
	if run:
		var target := {"object": run.object, "actor": connection.actor, "run": run.id}
		await connection.send(target.merged({"op": "cancel", "reason": "interrupted"}))


## Moves on to the next command, and from the last of a page to the next page.
func select_next() -> void:
	selected += 1
	if selected >= commands.size():
		selected = 0
		if _surface and _surface.pages > 1:
			finder.turn_to(_surface.page % _surface.pages + 1)
	changed.emit()


## Whether a press should be let in. For a moment after a run, its surface still calls the actor busy.
func can_use(command: DetentCommand) -> bool:
	return command.is_usable or (command.reason == "actor_busy" and not run)


## How full the gauge is, from 0 to 1. A hold is drawn from key-down, before the service answers.
func progress() -> float:
	if run:
		return run.progress(connection.mirror.clock)
	if _grip and not _grip.answer and can_use(_grip.command) and _grip.command.pattern == "hold":
		return minf((DetentClock.local_ms() - _grip.began_at) / _grip.command.hold_ms, 0.9)
	return 0.0


func _command_for(event: InputEvent) -> DetentCommand:
	for command: DetentCommand in commands.slice(selected, selected + 1) + commands:
		if InputMap.has_action(command.binding) and event.is_action_pressed(command.binding):
			return command
	return null


func _take_key(event: InputEvent) -> void:
	_early_key = null
	var command := _command_for(event)
	if command and command.needs_code and can_use(command):
		code_wanted.emit(command)
	elif command:
		press(command)


func _fields_of(grip: Grip, code: String) -> Dictionary:
	var pose := {"position": _feet(), "eye": global_position, "facing": -global_basis.z}
	var layout := _surface.layout if _surface else ""
	# The service reads an empty text as not given.
	return {
		"requestId": grip.request_id,
		"command": grip.command.id,
		"point": finder.point,
		"layout": layout,
		"input": code,
		"pose": pose,
	}


# A hold is cancelled by its press's id, which works even if the cancel gets there first. Where the
# surface did not show a plain hold, only the answer can tell.
func _let_go(grip: Grip) -> void:
	var is_held := grip.command.pattern == "hold" and Json.integer(grip.command.body, "taps") <= 1
	if grip.answer and not grip.answer.outcome_unknown:
		var begun := DetentRun.new(Json.record(grip.answer.body, "run"))
		is_held = begun.is_held() or (is_held and begun.stage == "approach")
	if is_held and not grip.is_cancelled and is_instance_valid(connection):
		grip.is_cancelled = true
		var target := {"object": grip.object_id, "actor": connection.actor, "press": grip.request_id}
		await connection.send(target.merged({"op": "cancel", "reason": "released"}))


func _is_up(action: StringName) -> bool:
	return InputMap.has_action(action) and not Input.is_action_pressed(action)


func _feet() -> Vector3:
	return global_position + Vector3.DOWN * eye_height


func _can_see(eye: Vector3, point: Vector3, object: DetentObject) -> bool:
	var node := connection.stage.node_of(object.id)
	var own := node.body() if node else null
	var passed := _own_bodies.duplicate()
	_ray.from = eye
	_ray.to = point.move_toward(eye, _SURFACE_SLACK)
	_ray.collision_mask = connection.wall_layers
	for _pass in _BODIES_PASSED_MAX:
		_ray.exclude = passed
		var hit := get_world_3d().direct_space_state.intersect_ray(_ray)
		if hit.is_empty():
			return true
		var collider: Node = hit["collider"]
		if not own or not collider or not (collider == own or own.is_ancestor_of(collider)):
			return false
		passed.append(hit["rid"])
	return false


func _ask(question: Dictionary) -> void:
	var answer := await connection.send_once(question)
	finder.answer(answer.body, DetentClock.local_ms())


func _take_focus() -> void:
	var before := focus
	focus = finder.object
	_surface = finder.surface
	var node := connection.stage.node_of(focus.id) if focus else null
	var chosen := commands[selected].id if commands and focus == before else ""
	commands = []
	if _surface:
		commands = _surface.commands
	elif focus:
		var binding := node.binding if node else "interact"
		commands = [DetentCommand.new({"prompt": focus.entry.get("prompt"), "binding": binding})]
	selected = maxi(commands.find_custom(func(it: DetentCommand) -> bool: return it.id == chosen), 0)
	if focus != before:
		var left := connection.stage.node_of(before.id) if before else null
		if left:
			left.take_focus(false)
		if node:
			node.take_focus(true)
		focus_changed.emit(focus)
	changed.emit()


func _take_status() -> void:
	finder.actor = connection.actor
	changed.emit()
	if connection.status == DetentConnection.Status.LIVE:
		var answer := await connection.send({"op": "get_actor", "actor": connection.actor})
		if not answer.failed:
			_take_tags(Json.record(answer.body, "actor"))


func _take_event(event: Dictionary) -> void:
	if Json.text(event, "type") == "tags" and Json.text(event, "actor") == connection.actor:
		_take_tags(event)


func _take_tags(held: Dictionary) -> void:
	tags = Json.counts(held, "counts", "tag")
	for tag in Json.texts(held, "tags"):
		tags.get_or_add(tag, 1)
	tags_changed.emit()


func _take_snapshot(runs: Array[DetentRun]) -> void:
	var index := runs.find_custom(func(it: DetentRun) -> bool: return it.actor == connection.actor)
	_set_run(runs[index] if index >= 0 else null)


func _take_run(type: String, told: DetentRun) -> void:
	if type == "committed" and connection.actor in Json.texts(told.body, "participants"):
		committed.emit(told)
	elif type == "committed" and told.actor == connection.actor:
		committed.emit(told)
	if told.actor != connection.actor:
		return
	if type == "cancelled":
		cancelled.emit(told)
	if type in ["queued", "turn", "started", "stage"]:
		_set_run(told)
	elif run and run.id == told.id and type != "committed":
		_set_run(null)


func _set_run(next: DetentRun) -> void:
	if next or run:
		run = next
		run_changed.emit(run)
		changed.emit()


static func _add_usual_keys() -> void:
	for action in _USUAL_KEYS:
		if not InputMap.has_action(action):
			var key := InputEventKey.new()
			key.physical_keycode = _USUAL_KEYS[action]
			InputMap.add_action(action)
			InputMap.action_add_event(action, key)
