@tool
## The mistakes that the editor can see by itself. The service's check finds the rest.

const Fields := preload("../export/fields.gd")
const Service := preload("../net/service.gd")

# How many interactables have each id. The editor asks of every node at once, so it lasts a frame.
static var _id_counts: Dictionary[String, int] = {}
static var _counted_in := -1


static func of_interactable(node: DetentInteractable) -> PackedStringArray:
	var found := node.findings.duplicate()
	if not node.body():
		found.append("Put it under the Node3D that it stands for, such as a door's body.")
		return found
	var ids := _ids_around(node)
	if ids.get(node.object_id(), 0) > 1:
		found.append('Another interactable has the id "%s". Rename the body, or set ID.' % node.object_id())
	if (node.preset == "zone" or node.touch) and not node.area_size and not node.more_fields.containsn("area"):
		found.append("A zone or a touch needs an Area Size.")
	if node.holders > 1 and node.hold_ms == 0 and node.preset in DetentInteractable.BUILT_INS and node.preset != "hold":
		found.append("Holders need a Hold (ms).")
	if node.binding != "interact" and not ProjectSettings.has_setting("input/" + node.binding):
		found.append('The input map has no action "%s".' % node.binding)
	if Fields.fault_in(node.more_fields):
		found.append(Fields.fault_in(node.more_fields))
	for effect in node.effects:
		if effect:
			found.append_array(_of_effect(effect, node, ids))
	return found


static func of_connection(node: DetentConnection) -> PackedStringArray:
	var found := node.findings.duplicate()
	var address := Service.tidy_url(node.url)
	if address.get_slice("://", 0) not in ["http", "https"] or not address.get_slice("://", 1):
		found.append("URL is the service's address, such as http://127.0.0.1:7770.")
	elif address.contains("/v1/") or address.ends_with("/v1"):
		found.append("End URL before /v1, and put the world's id in World.")
	for other in node.get_tree().get_nodes_in_group(DetentConnection.GROUP):
		if other != node and other.get_parent() == node.get_parent():
			found.append("%s serves the same nodes. Keep one connection for each world." % other.name)
	if Fields.fault_in(node.more_fields):
		found.append(Fields.fault_in(node.more_fields))
	return found


## Has the editor look at a node again whenever one of its effects is changed.
static func watch(node: Node, effects: Array[DetentEffect]) -> void:
	if not Engine.is_editor_hint():
		return
	for effect in effects:
		if effect and not effect.changed.is_connected(node.update_configuration_warnings):
			effect.changed.connect(node.update_configuration_warnings)
	node.update_configuration_warnings()


static func _of_effect(effect: DetentEffect, node: Node, ids: Dictionary[String, int]) -> PackedStringArray:
	var found: PackedStringArray = []
	var target := effect.target.strip_edges()
	# A scene with no connection is a part of a level, which may have the target.
	if effect.uses("target") and target and not ids.has(target) and DetentConnection.of(node):
		found.append('An effect acts on "%s", but no interactable has that id.' % target)
	if Fields.fault_in(effect.more_fields):
		found.append("In an effect, " + Fields.fault_in(effect.more_fields))
	return found


static func _ids_around(node: Node) -> Dictionary[String, int]:
	if _counted_in != Engine.get_process_frames():
		_counted_in = Engine.get_process_frames()
		_id_counts = {}
		for other: DetentInteractable in node.get_tree().get_nodes_in_group(DetentInteractable.GROUP):
			_id_counts[other.object_id()] = _id_counts.get(other.object_id(), 0) + 1
	return _id_counts
