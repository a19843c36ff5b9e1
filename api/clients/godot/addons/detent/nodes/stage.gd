@tool
extends RefCounted
## Tells each interactable node what the mirror says of its object.

const Absences := preload("absences.gd")

var _connection: DetentConnection
var _absences: Absences
var _nodes: Dictionary[String, DetentInteractable] = {}


func _init(connection: DetentConnection) -> void:
	_connection = connection
	_absences = Absences.new(connection)


func follow(mirror: DetentMirror) -> void:
	mirror.defined.connect(_take_definition)
	mirror.value_changed.connect(_take_value)
	mirror.phase_changed.connect(_take_phase)
	mirror.placed.connect(_take_place)
	mirror.removed.connect(_take_removal)
	mirror.synced.connect(_absences.watch.unbind(1))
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
	else:
		_absences.doubt(node)


func remove(node: DetentInteractable, id: String) -> void:
	_absences.forget(node)
	if node_of(id) == node:
		_nodes.erase(id)


func _take_definition(object: DetentObject) -> void:
	if _nodes.has(object.id):
		_absences.forget(_nodes[object.id])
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
	var node := node_of(object.id)
	if not node:
		return
	node.lose_object()
	if cause:
		_absences.doubt(node)
	else:
		node.show_gone()


func _take_run(type: String, run: DetentRun) -> void:
	if _nodes.has(run.object):
		_nodes[run.object].take_run(type, run)
