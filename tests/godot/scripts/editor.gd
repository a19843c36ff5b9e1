@tool
extends EditorPlugin
## Uses the add-on in the editor as a designer would, and prints what the editor shows at each step.

var plugin
var scene


func _enter_tree():
	work.call_deferred()


func work():
	var files = EditorInterface.get_resource_filesystem()
	while files.is_scanning() or files.get_filesystem().get_file_count() == 0:
		await get_tree().process_frame
	while not EditorInterface.get_edited_scene_root():
		EditorInterface.open_scene_from_path("res://level.tscn")
		await get_tree().process_frame
	scene = EditorInterface.get_edited_scene_root()
	for other in get_parent().get_children():
		if other.has_signal("finished"):
			plugin = other
	var door = scene.get_node("Door/DetentInteractable")
	var connection = scene.get_node("DetentConnection")
	await show("clean")
	await try("holders", door, "holders", 2)
	await try("zone", door, "preset", "zone")
	await try("binding", door, "binding", "kick")
	await try("json", door, "more_fields", '"loot": [')
	await try("url", connection, "url", "ws://127.0.0.1:7770")
	await try("path", connection, "url", "HTTP://127.0.0.1:7770/v1/worlds/Level")
	var effect = DetentEffect.new()
	effect.target = "Gaet"
	await try("target", door, "effects", [effect] as Array[DetentEffect])
	var twin = door.get_parent().duplicate()
	twin.get_node("DetentInteractable").id = "Door"
	await try_with("twin", twin)
	await try_with("prompt", DetentPrompt.new())

	door.more_fields = '"holdMz": 500'
	await choose("misspelt", 0)
	door.more_fields = ""
	await choose("apply", 0)
	await choose("reset", 1)
	get_tree().quit()


func try(step, node, field, value):
	var before = node.get(field)
	node.set(field, value)
	await show(step)
	node.set(field, before)


func try_with(step, node):
	scene.add_child(node)
	await show(step)
	node.free()


func choose(step, item):
	plugin._menu.get_popup().id_pressed.emit.call_deferred(item)
	await show(step, (await plugin.finished)[1])


func show(step, summary = ""):
	await get_tree().process_frame
	var warnings = []
	for node in scene.find_children("*", "", true, false):
		if node.has_method("_get_configuration_warnings"):
			for warning in node._get_configuration_warnings():
				warnings.append("%s: %s" % [scene.get_path_to(node), warning])
	print(JSON.stringify({"step": step, "summary": summary, "warnings": warnings}))
