extends SceneTree
## Writes a scene's world file, for a build server:
##
##     godot --headless -s addons/detent/export/command_line.gd -- res://level.tscn world.json


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var packed: PackedScene = load(arguments[0]) if arguments.size() == 2 else null
	if not packed:
		printerr("After --, give a scene and then the file to write.")
		quit(2)
		return
	var level := packed.instantiate()
	level.process_mode = Node.PROCESS_MODE_DISABLED
	for connection: DetentConnection in level.find_children("*", "DetentConnection"):
		connection.opens_on_ready = false
	root.add_child(level)
	await process_frame
	var scene := await DetentExport.of(level)
	for line in scene.report():
		printerr(line)
	quit(1 if scene.has_errors() or not scene.save(arguments[1]) else 0)
