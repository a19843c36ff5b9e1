@tool
extends RefCounted
## Tells each interactable node what the mirror says of its object.

const Json := preload("../json.gd")

var _connection: DetentConnection
var _nodes: Dictionary[String, DetentInteractable] = {}


func _init(connection: DetentConnection) -> void:
	_connection = connection


func follow(mirror: DetentMirror) -> void:
	mirror.defined.connect(_take_definition)
	mirror.value_changed.connect(_take_value)
	mirror.phase_changed.connect(_take_phase)
	mirror.placed.connect(_take_place)
	mirror.removed.connect(_take_removal)
	mirror.synced.connect(_hide_the_gone.unbind(1))
	_connection.run_told.connect(_take_run)


## Null if the scene has no node for that object.
func node_of(id: String) -> DetentInteractable:
	return _nodes.get(id)


func add(node: DetentInteractable, id: String) -> void:
	if _nodes.has(id):
		push_warning('Detent: two nodes have the id "%s". Only the later one is kept in step.' % id)
	_nodes[id] = node
	var object: DetentObject = _connection.mirror.objects.get(id)
	if object:
		_take_definition(object)
		_take_value(object, object.value, true)
		_take_phase(object, object.phase, true)


func remove(node: DetentInteractable, id: String) -> void:
	if node_of(id) == node:
		_nodes.erase(id)


func _take_definition(object: DetentObject) -> void:
	if _nodes.has(object.id):
		_nodes[object.id].take_object(object)


func _take_value(object: DetentObject, _previous: int, first: bool) -> void:
	if _nodes.has(object.id):
		_nodes[object.id].show_value(first)


func _take_phase(object: DetentObject, _previous: String, first: bool) -> void:
	if _nodes.has(object.id):
		_nodes[object.id].show_phase(first)


func _take_place(object: DetentObject) -> void:
	if _nodes.has(object.id):
		_nodes[object.id].show_place()


func _take_removal(object: DetentObject, cause: String) -> void:
	if _nodes.has(object.id):
		_nodes[object.id].lose_object(cause.is_empty())


func _take_run(type: String, run: DetentRun) -> void:
	if _nodes.has(run.object):
		_nodes[run.object].take_run(type, run)


# What a snapshot lacks was removed, unless a view has left it out.
func _hide_the_gone() -> void:
	if _connection.view_distance > 0.0:
		return
	if not _connection.is_server:
		var world := await _connection.send_once({"op": "get_world"})
		if world.failed or Json.number(Json.record(world.body, "settings"), "viewDistance") > 0.0:
			return
	for id: String in _nodes.keys():
		if _nodes.has(id) and not _nodes[id].object:
			_nodes[id].lose_object(true)
