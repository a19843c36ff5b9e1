extends SceneTree
## Plays level.tscn: it prints the prompt, types E, and prints how far the door has swung.


func _initialize():
	var level = load("res://level.tscn").instantiate()
	root.add_child(level)
	var prompt = level.get_node("Camera3D/DetentInteractor/DetentPrompt")
	var door = level.get_node("Door/DetentInteractable")
	while not prompt.interactor or not prompt.interactor.finder.surface:
		await process_frame
	print("sees ", prompt.lines()[0])
	var key = InputEventKey.new()
	key.physical_keycode = KEY_E
	key.pressed = true
	Input.parse_input_event(key)
	while not door.object.is_open() or door.body().rotation_degrees.y < 89.99:
		await process_frame
	print("swung by ", roundi(door.body().rotation_degrees.y))
	quit()
