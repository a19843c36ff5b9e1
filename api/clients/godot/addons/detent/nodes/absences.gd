@tool
extends RefCounted
## Finds out which of the nodes that have no object are gone, and not merely out of view. What the
## service would send if it were there, and does not send, is not there.

const Json := preload("../json.gd")

# Well over the time in which a view follows a pose.
const _PAUSE_MS := 1000.0
const _CELL_METERS := 16.0
# It bounds the cells that a look goes through.
const _FURTHEST_METERS := 64.0

var _connection: DetentConnection
# The nodes that are in doubt, by cell and then by node.
var _cells: Dictionary[Vector3i, Array] = {}
var _cell_of: Dictionary[DetentInteractable, Vector3i] = {}
var _sees_all := false
# Counts snapshots, so that the watch of an earlier one can tell that it is over.
var _era := 0


func _init(connection: DetentConnection) -> void:
	_connection = connection


## The node's object is not in the mirror.
func doubt(node: DetentInteractable) -> void:
	forget(node)
	if _sees_all and _connection.mirror.cursor:
		node.show_gone()
		return
	var cell := _cell_at(node.global_position)
	_cell_of[node] = cell
	if not _cells.has(cell):
		_cells[cell] = []
	_cells[cell].append(node)


func forget(node: DetentInteractable) -> void:
	if _cell_of.has(node):
		_cells[_cell_of[node]].erase(node)
		_cell_of.erase(node)


## Call it after each snapshot.
func watch() -> void:
	_era += 1
	var era := _era
	_sees_all = false
	var distance := await _view_distance()
	var earlier := Vector3.INF
	while _goes_on(era):
		if distance == INF:
			_sees_all = true
			_settle(_cell_of.keys())
			return
		await _connection.service.pause(_PAUSE_MS)
		if is_nan(distance) and _goes_on(era):
			distance = await _view_distance()
			continue
		var center := await _center()
		if center.is_finite() and earlier.is_finite() and _goes_on(era):
			_settle(_near_both(center, earlier, minf(distance, _FURTHEST_METERS)))
		earlier = center


func _goes_on(era: int) -> bool:
	return era == _era and _connection.status != DetentConnection.Status.CLOSED


# INF if there is no view, and NAN if the service did not say.
func _view_distance() -> float:
	if _connection.view_distance > 0.0:
		return _connection.view_distance
	if _connection.is_server:
		return INF
	var world := await _connection.send_once({"op": "get_world"})
	var distance := Json.number(Json.record(world.body, "settings"), "viewDistance")
	if world.failed:
		return NAN
	return distance if distance > 0.0 else INF


# The view is around the pose that the service has, which the game's server may not have sent yet.
func _center() -> Vector3:
	if _cell_of.is_empty() or _connection.status != DetentConnection.Status.LIVE:
		return Vector3.INF
	var answer := await _connection.send_once({"op": "get_actor", "actor": _connection.actor})
	var pose := Json.record(Json.record(answer.body, "actor"), "pose")
	return Json.vector(pose, "position") if pose else Vector3.INF


func _near_both(center: Vector3, earlier: Vector3, distance: float) -> Array[DetentInteractable]:
	var found: Array[DetentInteractable] = []
	var low := _cell_at(center.max(earlier) - Vector3.ONE * distance)
	var high := _cell_at(center.min(earlier) + Vector3.ONE * distance)
	for x in range(low.x, high.x + 1):
		for y in range(low.y, high.y + 1):
			for z in range(low.z, high.z + 1):
				for node: DetentInteractable in _cells.get(Vector3i(x, y, z), []):
					var at := node.global_position
					if at.distance_to(center) < distance and at.distance_to(earlier) < distance:
						found.append(node)
	return found


func _settle(nodes: Array[DetentInteractable]) -> void:
	for node: Variant in nodes:
		# The game may free one node when it hears of another.
		if is_instance_valid(node) and _cell_of.has(node):
			var absent: DetentInteractable = node
			forget(absent)
			absent.show_gone()


static func _cell_at(position: Vector3) -> Vector3i:
	return Vector3i((position / _CELL_METERS).floor())
