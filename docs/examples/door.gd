# Godot 3: follows the demo's door, presses it once, and quits when the door has moved.
#
#     godot3-server -s door.gd 127.0.0.1:7770
extends SceneTree

var socket := WebSocketClient.new()
var serial := 0


func _init() -> void:
	var address: String = Array(OS.get_cmdline_args()).back()
	socket.connect("data_received", self, "_on_message")
	socket.connect("connection_error", self, "quit", [1])
	socket.connect_to_url("ws://%s/v1/worlds/demo/stream?objects=door" % address)


func _idle(_delta: float) -> bool:
	socket.poll()
	return false


func _on_message() -> void:
	var message: Dictionary = parse_json(socket.get_peer(1).get_packet().get_string_from_utf8())
	match message.type:
		"snapshot":
			_draw_door(message.objects[0], "is")
			var press := {"op": "press", "object": "door", "actor": "ada", "ifSerial": serial}
			socket.get_peer(1).put_packet(to_json(press).to_utf8())
		"events":
			for event in message.events:
				if event.type == "state" and event.serial > serial:
					_draw_door(event, "swings")
					quit()
		"reply":
			if message.get("outcome") != "committed":
				print(message.get("text", message.get("error")))
				quit(1)


func _draw_door(state: Dictionary, verb: String) -> void:
	serial = int(state.serial)
	print("The door %s %s." % [verb, "open" if int(state.value) & 1 else "shut"])
