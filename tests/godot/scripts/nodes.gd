extends SceneTree
## Tries the nodes in small scenes, against a service whose key is in DETENT_KEY. Each test_ function
## gets a world of its own, with a manual clock, and is played by "ada" under a player's token.

const PATIENCE_MS = 30000

var level: Node3D
var connection: DetentConnection
var server: DetentConnection
var hand: DetentInteractor
var prompt: DetentPrompt
var heard = []
var faults = []


func _initialize():
	await process_frame
	for method in get_script().get_script_method_list():
		if method.name.begins_with("test_"):
			begin(method.name)
			await call(method.name)
			print(JSON.stringify({"name": method.name.trim_prefix("test_").replace("_", " "), "faults": faults}))
			await process_frame
			level.free()
			server.get_parent().free()
	quit()


func test_a_press_is_drawn_at_once_and_taken_back_when_refused():
	var door = add("Door", Vector3(0, 1.6, -1), {"requires_tag": "card", "denied_text": "Needs a card"})
	await play()
	await shows(["[E] Interact", "Needs a card"])
	await serve({"op": "actor", "actor": "ada", "addTags": ["card"]})
	await shows(["[E] Interact"])
	door.value_changed.connect(func(value, _previous, _first): heard.append(value))
	door.refused.connect(func(answer): heard.append(answer.text))
	# The player's machine has not heard of this when it presses.
	connection.set_process(false)
	await serve({"op": "actor", "actor": "ada", "removeTags": ["card"]})
	hand.press()
	expect([heard, door.object.value], [[1], 0])
	connection.set_process(true)
	await becomes(func(): return heard, [1, 0, "Needs a card"])
	await becomes(func(): return door.body().rotation.y, 0.0)


func test_a_guess_does_not_shut_the_door_that_another_has_opened():
	var door = add("Door", Vector3(0, 1.6, -1))
	await play()
	await shows(["[E] Interact"])
	door.value_changed.connect(func(value, _previous, _first): heard.append(value))
	connection.set_process(false)
	await serve({"op": "press", "object": "Door", "actor": "bob"})
	connection.set_process.call_deferred(true)
	expect((await hand.press()).reason, "stale")
	expect([heard, door.object.value], [[1], 1])


func test_a_hold_fills_its_gauge_and_ends_at_key_up_or_with_a_commit():
	var safe = add("Safe", Vector3(0, 1.6, -1), {"preset": "pickup", "hold_ms": 1000, "item": "gem", "prompt": "Crack"})
	await play()
	safe.cancelled.connect(func(run): heard.append(run.reason))
	safe.committed.connect(func(run): heard.append(run.items.keys()))
	for held_ms in [500, 1000]:
		await shows(["[E] Hold: Crack"])
		type(KEY_E, true)
		await becomes(func(): return hand.run != null, true)
		await serve({"op": "advance", "advanceMs": held_ms})
		if held_ms == 500:
			await connection.send({"op": "time"})
			await becomes(hand.progress, 0.5)
		type(KEY_E, false)
		await becomes(func(): return hand.run, null)
	await becomes(func(): return heard, ["released", ["gem"]])
	expect(safe.body().visible, false)


func test_the_prompt_has_the_price_and_the_place_in_a_queue():
	var shop = add("Shop", Vector3(0, 1.6, -1), {"preset": "counter", "claim": "queue", "title": "Shop", "prompt": "Buy"})
	shop.cost.assign({"coin": 3})
	shop.more_fields = '"payload": {"kind": "delay", "durationMs": 500}'
	await play()
	shop.phase_changed.connect(func(phase, _first): heard.append(phase))
	for actor in ["ada", "bob"]:
		await serve({"op": "actor", "actor": actor, "counts": [{"tag": "coin", "count": 7}]})
	await shows(["Shop", "[E] Buy 3 coin"])
	await serve({"op": "press", "object": "Shop", "actor": "bob"})
	await hand.press()
	await shows(["Shop", "[E] Buy 3 coin", "Place 1 in the queue"])
	expect(heard, ["busy"])
	await hand.cancel()
	await becomes(func(): return hand.run, null)
	expect(hand.tags.get("coin"), 7)


func test_a_keypad_asks_the_game_for_its_code():
	var door = add("Door", Vector3(0, 1.6, -1), {"more_fields": '"requires": {"input": "0451"}'})
	await play()
	await shows(["[E] Interact"])
	hand.code_wanted.connect(func(command): heard.append(command))
	type(KEY_E, true)
	type(KEY_E, false)
	await becomes(heard.size, 1)
	expect([(await hand.press(heard[0], "1234")).reason, door.value], ["requirement", 0])
	expect([(await hand.press(heard[0], "0451")).outcome, door.value], ["committed", 1])


func test_a_key_that_comes_before_the_keypads_commands_is_no_guess():
	var terms = '"requires": {"input": "0451"}, "cooldownMs": 60000'
	var door = add("Door", Vector3(0, 1.6, 1), {"more_fields": terms})
	await play()
	hand.code_wanted.connect(func(command): heard.append(command))
	var key = InputEventAction.new()
	key.action = "interact"
	key.pressed = true
	hand.focus_changed.connect(func(_object): hand._unhandled_input(key), CONNECT_ONE_SHOT)
	hand.rotate_y(PI)
	await becomes(heard.size, 1)
	expect([(await hand.press(heard[0], "0451")).outcome, door.value], ["committed", 1])


func test_each_sort_of_wall_stops_both_the_focus_and_the_service():
	var ball = SphereShape3D.new()
	var carved = CSGBox3D.new()
	carved.use_collision = true
	carved.add_child(CSGSphere3D.new())
	var tiles = GridMap.new()
	tiles.mesh_library = MeshLibrary.new()
	tiles.mesh_library.create_item(0)
	tiles.mesh_library.set_item_shapes(0, [BoxShape3D.new(), Transform3D(Basis.IDENTITY, -Vector3.ONE)])
	tiles.set_cell_item(Vector3i.ZERO, 0)
	var walls = [solid(BoxShape3D.new()), solid(ball), solid(ball.get_debug_mesh().create_convex_shape()), carved, tiles]
	for i in walls.size():
		walls[i].position = Vector3(i * 20, 1.6, -1)
		walls[i].rotation.y = i * 0.3
		level.add_child(walls[i])
		add("Door%d" % i, Vector3(i * 20, 1.6, -2), {"more_fields": '"lineOfSight": true'})
	await play()
	for i in walls.size():
		var id = "Door%d" % i
		await stand(Vector3(i * 20 + 1.8, 0, -1.9), Vector3.LEFT)
		await becomes(func(): return hand.focus.id if hand.focus else "", id)
		await stand(Vector3(i * 20, 0, 0), Vector3.FORWARD)
		await becomes(func(): return [hand.focus, hand.finder.visible.size()], [null, 1])
		expect((await connection.press(id)).reason, "no_line_of_sight")


func test_a_body_follows_a_move_with_its_rider_and_says_who_carries_it():
	var lift = add("Lift", Vector3(0, 0, -1), {"preset": "toggle"})
	var flag = add("Flag", Vector3(1, 0, 0), {"preset": "instant"}, lift.body())
	await play()
	await serve({"op": "move", "object": "Lift", "position": Vector3(0, 4, -1), "durationMs": 1000})
	for height in [1, 2]:
		await serve({"op": "advance", "advanceMs": 250})
		await connection.send({"op": "time"})
		await becomes(func(): return flag.global_position.snappedf(0.001), Vector3(1, height, -1).snappedf(0.001))
	flag.carrier_changed.connect(func(actor): heard.append(actor))
	await serve({"op": "move", "object": "Flag", "carrier": "ada"})
	await becomes(func(): return heard, ["ada"])


func test_a_late_joiner_finds_the_door_open_and_the_crate_gone():
	var door = add("Door", Vector3(0, 1.6, -1))
	var crate = add("Crate", Vector3(5, 0, 0), {"preset": "instant"})
	door.value_changed.connect(func(value, _previous, first): heard.append([value, first, roundi(door.body().rotation_degrees.y)]))
	await play([{"op": "press", "object": "Door", "actor": "bob"}, {"op": "remove", "object": "Crate"}])
	expect(heard, [[1, true, 90]])
	await becomes(crate.body().is_visible, false)
	await serve({"op": "spawn", "object": "Crate", "preset": "instant", "position": Vector3(6, 0, 0)})
	await becomes(func(): return [crate.body().visible, crate.global_position.x], [true, 6.0])


func test_a_view_follows_the_player_and_tells_the_far_from_the_gone():
	connection.more_fields = '"settings": {"clock": "manual", "viewDistance": 10}'
	var near = add("Near", Vector3(0, 1.6, -1))
	var far = add("Far", Vector3(100, 1.6, -1))
	var crate = add("Crate", Vector3(103, 0, 0), {"preset": "instant"})
	await play([{"op": "press", "object": "Far", "actor": "bob"}, {"op": "remove", "object": "Crate"}])
	for node in [near, far, crate]:
		node.gone.connect(heard.append.bind(node.object_id()))
	expect([near.object != null, far.object, crate.body().visible], [true, null, true])
	await stand(Vector3(100, 0, 0), Vector3.FORWARD)
	await becomes(func(): return heard, ["Crate"])
	expect([near.object, near.body().visible, far.value, crate.body().visible], [null, true, 1, false])


func test_a_guest_gets_a_token_and_a_view_of_its_own():
	connection.more_fields = '"settings": {"guests": true, "trustPlayerPose": true}'
	var door = add("Door", Vector3(0, 1.6, -1))
	var far = add("Far", Vector3(100, 0, 0))
	connection.joins_as_guest = true
	connection.view_distance = 5
	await play()
	await shows(["[E] Interact"])
	expect([(await hand.press()).outcome, door.value, far.object], ["committed", 1, null])
	expect([connection.is_server, connection.actor == "ada"], [false, false])


func test_a_consumer_hands_a_grant_over_until_it_is_credited():
	add("Gem", Vector3(0, 1.6, -1), {"preset": "pickup", "item": "gem"})
	connection.consumers = ["inventory"]
	await play([{"op": "press", "object": "Gem", "actor": "bob"}])
	var consumer = DetentConsumer.new()
	server.get_parent().add_child(consumer)
	consumer.drain(func(runs):
		heard.append(runs.map(func(run): return run.items.get("gem")))
		return heard.size() == 2
	)
	await becomes(func(): return (await server.request(HTTPClient.METHOD_GET, "/consumers/inventory")).body.backlog, 0.0)
	expect(heard, [[1], [1]])


func begin(world):
	heard = []
	faults = []
	level = Node3D.new()
	connection = connect_in(level, world)
	connection.more_fields = '"settings": {"clock": "manual"}'
	server = connect_in(Node.new(), world)
	server.token = OS.get_environment("DETENT_KEY")
	hand = DetentInteractor.new()
	prompt = DetentPrompt.new()
	hand.position.y = 1.6
	hand.add_child(prompt)
	level.add_child(hand)


func connect_in(parent, world):
	var made = DetentConnection.new()
	made.url = OS.get_cmdline_user_args()[0]
	made.world = world
	made.opens_on_ready = false
	parent.add_child(made)
	return made


func add(id, position, fields = {}, parent = level):
	var body = solid(BoxShape3D.new()) if id == "Door" else Node3D.new()
	var node = DetentInteractable.new()
	body.name = id
	body.position = position
	for field in fields:
		node.set(field, fields[field])
	body.add_child(node)
	parent.add_child(body)
	return node


func solid(shape):
	var body = StaticBody3D.new()
	body.add_child(CollisionShape3D.new())
	body.get_child(0).shape = shape
	return body


## Applies the scene, runs some operations as the server, and then joins.
func play(before = []):
	root.add_child(server.get_parent())
	root.add_child(level)
	connection.token = server.token
	expect((await connection.apply_scene()).text, "")
	for operation in before:
		await serve(operation)
	await stand(Vector3.ZERO, Vector3.FORWARD)
	connection.token = "" if connection.joins_as_guest else (await server.mint_token("ada", 600000)).body.token
	connection.open()
	await becomes(func(): return connection.status, DetentConnection.Status.LIVE)


func stand(feet, facing):
	hand.look_at_from_position(feet + Vector3(0, 1.6, 0), feet + Vector3(0, 1.6, 0) + facing)
	await serve({"op": "actor", "actor": "ada", "pose": {"position": feet, "eye": hand.position, "facing": facing}})


func serve(operation):
	var answer = await server.send(operation)
	if answer.failed or answer.outcome == "refused":
		faults.append("%s: %s" % [operation, answer.text])


func type(key, is_down):
	var event = InputEventKey.new()
	event.physical_keycode = key
	event.pressed = is_down
	Input.parse_input_event(event)


func expect(seen, wanted):
	if seen != wanted:
		faults.append("%s is not %s" % [seen, wanted])


func becomes(read, wanted):
	var deadline = Time.get_ticks_msec() + (0 if faults else PATIENCE_MS)
	var seen = await read.call()
	while seen != wanted and Time.get_ticks_msec() < deadline:
		await process_frame
		seen = await read.call()
	expect(seen, wanted)


# The hand takes the service's commands a physics frame after they came. Its guess may read the same.
func has_commands():
	return hand.finder.surface and hand.commands == hand.finder.surface.commands


func shows(lines):
	await becomes(func(): return Array(prompt.lines()) if has_commands() else [], lines)
