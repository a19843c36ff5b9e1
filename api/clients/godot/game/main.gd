extends Node
## Starts the game's server, or one player. Options follow "--" on Godot's command line:
##
##     --serve --detent=URL --save=FILE [--bind=ADDRESS] [--port=N]    with DETENT_KEY set
##     [--host=ADDRESS] [--port=N] [--name=ada|bob] [--bot=lead|partner]

const Client := preload("client/client.gd")
const Server := preload("server/server.gd")
const Session := preload("session.gd")

const _USUAL_PORT := "7771"

var _options: Dictionary[String, String] = {}

@onready var _session: Session = $Session
@onready var _connection: DetentConnection = $Vault/DetentConnection


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		var parts := argument.trim_prefix("--").split("=", true, 1)
		_options[parts[0]] = parts[1] if parts.size() > 1 else ""
	# With no screen to wait for, it would spin.
	if DisplayServer.get_name() == "headless":
		Engine.max_fps = 60
	var port := _option("port", _USUAL_PORT).to_int()
	if _options.has("serve"):
		var server := Server.new(_session, _connection)
		add_child(server)
		_connection.url = _option("detent", _connection.url)
		server.serve(_option("bind", "127.0.0.1"), port, _option("save", "user://bags.json"))
	else:
		var client := Client.new(_session, _connection, _option("bot", ""))
		add_child(client)
		client.join(_option("host", "127.0.0.1"), port, _option("name", ""))


func _option(key: String, usual: String) -> String:
	return _options.get(key, usual)
