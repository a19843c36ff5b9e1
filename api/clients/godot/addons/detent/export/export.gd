@tool
class_name DetentExport
extends RefCounted
## A scene as a world document: its interactables as objects, and its collision shapes as walls.

const Json := preload("../json.gd")
const Fields := preload("fields.gd")
const Walls := preload("walls.gd")

const _ID_BYTES_MAX := 128

var document := {}
## By node, what is wrong with it. A line begins with "error" or "warning".
var findings: Dictionary[Node, PackedStringArray] = {}
var connection: DetentConnection

var _root: Node
var _walls := Walls.new()
var _objects := []
var _blockers := []
# By list of the document, the node that each of its items came from.
var _sources: Dictionary[String, Array] = {"objects": [], "blockers": []}


## [param root] must be in the tree. It waits a frame, in which CSG nodes build their shapes.
static func of(root: Node) -> DetentExport:
	await root.get_tree().process_frame
	return DetentExport.new(root)


func _init(root: Node) -> void:
	_root = root
	for found: DetentConnection in root.get_tree().get_nodes_in_group(DetentConnection.GROUP):
		if not connection and root.is_ancestor_of(found):
			connection = found
	_visit(root, null)
	document = {"schemaVersion": 2, "settings": {"unitsPerMeter": 1}}
	if connection:
		document["settings"]["publicRuns"] = connection.public_runs
		document["consumers"] = Array(connection.consumers)
	document.merge({"objects": _objects, "blockers": _blockers, "meshes": _walls.meshes.values()})
	if connection:
		_check_json(connection, connection.more_fields)
		Fields.with_more(document, connection.more_fields)


## An item of each list has a line of its own, so that a change reads well in version control.
func text() -> String:
	var members: PackedStringArray = []
	for key: String in document:
		var written := ""
		if document[key] is Array and document[key]:
			var items: Array = document[key]
			written = "[\n\t\t%s\n\t]" % ",\n\t\t".join(items.map(Json.write))
		else:
			written = Json.write(document[key])
		members.append("\t%s: %s" % [Json.write(key), written])
	return "{\n%s\n}\n" % ",\n".join(members)


## Logs the cause, and returns false, if the file cannot be written.
func save(path: String) -> bool:
	var file := FileAccess.open(path, FileAccess.WRITE)
	if file and file.store_string(text()):
		return true
	var error := file.get_error() if file else FileAccess.get_open_error()
	push_error("Detent: cannot write %s: %s." % [path, error_string(error)])
	return false


## Gives each of the service's findings to the node that caused it.
func take_findings(answer: DetentAnswer) -> void:
	for finding in Json.records(answer.body, "findings"):
		var steps := Json.text(finding, "pointer").split("/")
		var node := connection if connection else _root
		if steps.size() > 2 and _sources.has(steps[1]) and steps[2].to_int() < _sources[steps[1]].size():
			node = _sources[steps[1]][steps[2].to_int()]
		if Json.text(finding, "severity") != "info" and is_instance_valid(node):
			_note(node, Json.text(finding, "severity"), Json.text(finding, "message"))


func has_errors() -> bool:
	for node in findings:
		for line in findings[node]:
			if line.begins_with("error"):
				return true
	return false


## Every finding, after the path of its node.
func report() -> PackedStringArray:
	var lines: PackedStringArray = []
	for node in findings:
		for line in findings[node]:
			lines.append("%s: %s" % [_root.get_path_to(node), line])
	return lines


# `bearer` is the interactable of the nearest body that the node is under.
func _visit(node: Node, bearer: DetentInteractable) -> void:
	var outer := bearer
	for child in node.get_children():
		if child is DetentInteractable:
			var interactable := child as DetentInteractable
			if node == _root or node is not Node3D or bearer != outer:
				_note(child, "error", "Put it under a Node3D of its own, which is not the scene's root.")
			else:
				_add_object(interactable, outer)
				bearer = interactable
	_add_walls(node, bearer)
	for child in node.get_children():
		_visit(child, bearer)


func _add_object(node: DetentInteractable, parent: DetentInteractable) -> void:
	_check_json(node, node.more_fields)
	for effect in node.effects:
		_check_json(node, effect.more_fields if effect else "")
	var into_parent := _into_frame_of(parent)
	var frame := into_parent * node.global_transform.orthonormalized()
	var place := {"position": frame.origin, "facing": frame.basis.z}
	if not frame.basis.is_equal_approx(Basis.IDENTITY):
		place["rotation"] = frame.basis.get_rotation_quaternion()
	if parent:
		place["parent"] = parent.object_id()
	var points := []
	for child in node.get_children():
		if child is Marker3D:
			points.append({"id": child.name, "position": into_parent * (child as Marker3D).global_position})
	if points:
		place["points"] = points
	_objects.append(Fields.of_interactable(node).merged(place))
	_sources["objects"].append(node)


func _add_walls(node: Node, bearer: DetentInteractable) -> void:
	# A taken pickup still exists, and its wall would go on hiding what is behind it.
	if bearer and bearer.preset == "pickup":
		return
	var shapes := Walls.shapes_of(node, connection.wall_layers if connection else 1)
	for index in shapes.size():
		var shape: Shape3D = shapes[index][0]
		var frame: Transform3D = shapes[index][1]
		if not shape or shape is WorldBoundaryShape3D:
			continue
		var form := _walls.blocker_of(shape, _into_frame_of(bearer) * frame)
		if form.is_empty():
			_note(node, "warning", "Its %s has no faces, so it is no wall." % shape.get_class())
			continue
		var blocker := {"id": _wall_id(node, index)}
		if bearer:
			blocker.merge({"object": bearer.object_id(), "parent": bearer.object_id()})
		_blockers.append(blocker.merged(form))
		_sources["blockers"].append(node)


func _wall_id(node: Node, index: int) -> String:
	var id := "%s:%d" % [_root.get_path_to(node), index]
	return id if id.to_utf8_buffer().size() <= _ID_BYTES_MAX else id.sha256_text()


func _check_json(node: Node, typed: String) -> void:
	var fault := Fields.fault_in(typed)
	if fault:
		_note(node, "error", fault)


func _note(node: Node, severity: String, message: String) -> void:
	var lines: PackedStringArray = findings.get(node, PackedStringArray())
	lines.append("%s: %s" % [severity, message])
	findings[node] = lines


static func _into_frame_of(parent: DetentInteractable) -> Transform3D:
	return parent.global_transform.orthonormalized().inverse() if parent else Transform3D.IDENTITY
