@tool
extends EditorPlugin
## Adds the Detent menu to the 3D editor. The key, if the service has one, is read from the
## variable DETENT_KEY, so that it is never saved with the project.

## An action is over, and this is what the editor showed of it.
signal finished(has_succeeded: bool, summary: String)

enum Action { APPLY, RESET, EXPORT }

const Json := preload("../json.gd")
const Service := preload("../net/service.gd")

var _menu := MenuButton.new()
var _service := Service.new()


func _enter_tree() -> void:
	_menu.text = "Detent"
	var items := _menu.get_popup()
	items.add_item("Export, Check and Apply Scene", Action.APPLY)
	items.add_item("The Same, and Reset the World's State", Action.RESET)
	items.add_item("Export Scene Only", Action.EXPORT)
	items.id_pressed.connect(_run)
	add_control_to_container(CONTAINER_SPATIAL_EDITOR_MENU, _menu)
	add_child(_service)


func _exit_tree() -> void:
	remove_control_from_container(CONTAINER_SPATIAL_EDITOR_MENU, _menu)
	_menu.queue_free()


func _run(action: Action) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if not root or not root.scene_file_path:
		_finish(DetentAnswer.failure("no_scene", "Open a scene, and save it, first."))
		return
	_menu.disabled = true
	var scene := await DetentExport.of(root)
	var path := root.scene_file_path.get_basename() + ".world.json"
	var answer := DetentAnswer.of_result({"text": "Wrote %s." % path})
	if not scene.has_errors() and not scene.save(path):
		answer = DetentAnswer.failure("not_saved", "Cannot write %s." % path)
	elif not scene.has_errors() and action != Action.EXPORT:
		answer = await _publish(scene, action)
	if is_instance_valid(root):
		_show_findings(scene, root)
	if scene.has_errors():
		answer = DetentAnswer.failure("invalid_scene", "The scene has errors, so nothing was applied. See the Output.")
	_menu.disabled = false
	_finish(answer)


# An apply checks the document itself. A reset needs a check of its own, so as not to delete a world
# that it then cannot make again.
func _publish(scene: DetentExport, action: Action) -> DetentAnswer:
	if not scene.connection:
		return DetentAnswer.failure("no_connection", "Add a DetentConnection, which names the service.")
	var world := scene.connection.world_id()
	var path := Service.world_path(world)
	var document := scene.text()
	_service.url = Service.tidy_url(scene.connection.url)
	_service.token = OS.get_environment("DETENT_KEY").strip_edges()
	if action == Action.RESET:
		var checked := await _service.request(HTTPClient.METHOD_POST, "/v1/check", document, Service.DOCUMENT_WAIT_MS)
		scene.take_findings(checked)
		if checked.failed or scene.has_errors():
			return checked
		scene.findings.clear()
		var deleted := await _service.request(HTTPClient.METHOD_DELETE, path + "?force=true")
		if deleted.failed and deleted.status != 404:
			return deleted
	var answer := await _service.request(HTTPClient.METHOD_PUT, path + "?prune=true", document, Service.DOCUMENT_WAIT_MS)
	scene.take_findings(answer)
	var count := Json.integer(answer.body, "objectCount")
	answer.body["text"] = 'Applied "%s", with %d object%s.' % [world, count, "" if count == 1 else "s"]
	return answer


func _show_findings(scene: DetentExport, root: Node) -> void:
	for type: String in ["DetentInteractable", "DetentConnection"]:
		for node in root.find_children("*", type, true, false):
			node.set(&"findings", scene.findings.get(node, PackedStringArray()))
			node.update_configuration_warnings()
	for line in scene.report():
		push_warning("Detent: " + line)


func _finish(answer: DetentAnswer) -> void:
	var summary := "Detent: " + answer.text
	if answer.status == 401:
		summary += " Start the editor with the key in the variable DETENT_KEY."
	print(summary)
	var severity := EditorToaster.SEVERITY_ERROR if answer.failed else EditorToaster.SEVERITY_INFO
	EditorInterface.get_editor_toaster().push_toast(summary, severity)
	finished.emit(not answer.failed, summary)
