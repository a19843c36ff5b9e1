extends SceneTree
## A host for the shared scenarios. tests/clients/hosts.mjs has the lines that it reads and prints.

var connection = DetentConnection.new()
var reader = Thread.new()


func _initialize():
	connection.url = OS.get_cmdline_user_args()[0]
	connection.world = OS.get_cmdline_user_args()[1].uri_decode()
	connection.token = OS.get_environment("DETENT_TOKEN")
	connection.actor = "ada"
	connection.service.first_backoff_ms = 40.0
	connection.service.longest_backoff_ms = 200.0
	connection.status_changed.connect(say_status)
	connection.mirror.value_changed.connect(say_value)
	connection.mirror.removed.connect(func(object, _cause): print(object.id, " is gone"))
	root.add_child(connection)
	reader.start(read_input)


func read_input():
	while true:
		var line = OS.read_string_from_stdin().strip_edges()
		obey.call_deferred(line)
		if line.is_empty():
			return


func obey(line):
	if line.is_empty():
		reader.wait_to_finish()
		quit()
	elif line.begins_with("token "):
		connection.token = line.trim_prefix("token ")
	else:
		var answer = await connection.press(line)
		if answer.failed:
			print(answer.reason, ": ", answer.text)
		else:
			print((answer.outcome + " " + answer.body.get("text", answer.body.get("item", ""))).strip_edges())


func say_status(status, cause):
	var word = DetentConnection.Status.keys()[status].to_lower()
	if cause:
		print("%s %s: %s" % [word, cause.reason, cause.text])
	elif word == "live":
		print(word)


func say_value(object, previous, first):
	if first:
		print("%s is %d" % [object.id, object.value])
	else:
		print("%s goes from %d to %d" % [object.id, previous, object.value])
