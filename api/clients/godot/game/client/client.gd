extends Node
## One player's game. It gets a token from the game's server, and with that talks to Detent itself.

const Avatar := preload("avatar.gd")
const Bot := preload("bot.gd")
const Controls := preload("controls.gd")
const Hud := preload("hud.gd")
const Player := preload("player.gd")
const Session := preload("../session.gd")

const _FRAMES_A_CLAIM := 2

var _session: Session
var _detent: DetentConnection
var _bot_role: String
var _player: Player
var _hud: Hud = preload("hud.tscn").instantiate()
var _avatars: Dictionary[String, Avatar] = {}


func _init(session: Session, detent: DetentConnection, bot_role: String) -> void:
	_session = session
	_detent = detent
	_bot_role = bot_role


func join(host: String, port: int, wanted_name: String) -> void:
	add_child(_hud)
	_hud.announce("Joining", "Waiting for the game's server at %s:%d. play.sh starts one." % [host, port])
	var link := ENetMultiplayerPeer.new()
	if link.create_client(host, port) != OK:
		_end("There is no host called %s." % host)
		return
	multiplayer.multiplayer_peer = link
	multiplayer.connected_to_server.connect(_session.ask_for_seat.rpc_id.bind(1, wanted_name))
	multiplayer.connection_failed.connect(_end.bind("The game's server did not answer, or is full."))
	multiplayer.server_disconnected.connect(_end.bind("The game's server has gone."))
	_session.seated.connect(_take_seat)
	_session.token_granted.connect(_take_token)
	_session.player_seen.connect(_show_player)
	_session.player_left.connect(_hide_player)
	_session.bags_told.connect(_hud.show_bags)


func _physics_process(_delta: float) -> void:
	if _player and Engine.get_physics_frames() % _FRAMES_A_CLAIM == 0:
		_session.claim_place.rpc_id(1, _player.position, _player.facing())


func _take_seat(actor: String, feet: Vector3, detent_url: String) -> void:
	_detent.url = detent_url
	_detent.actor = actor
	_player = preload("player.tscn").instantiate()
	_player.position = feet
	add_child(_player)
	_session.corrected.connect(_player.set_position)
	_hud.follow(_player.interactor)
	if _bot_role:
		var bot := Bot.new(_player, _bot_role)
		_hud.won.connect(bot.finish)
		add_child(bot)
	else:
		add_child(Controls.new(_player))


func _take_token(token: String) -> void:
	_detent.token = token
	if _detent.status == DetentConnection.Status.CLOSED:
		_detent.open()


func _show_player(actor: String, feet: Vector3, facing: Vector3) -> void:
	if not _player or actor == _detent.actor:
		return
	if not _avatars.has(actor):
		_avatars[actor] = preload("avatar.tscn").instantiate()
		add_child(_avatars[actor])
		_avatars[actor].become(actor, feet, _detent)
	_avatars[actor].head_for(feet, facing)


func _hide_player(actor: String) -> void:
	if _avatars.has(actor):
		_avatars[actor].queue_free()
		_avatars.erase(actor)


func _end(cause: String) -> void:
	set_physics_process(false)
	_detent.close()
	_hud.announce("Disconnected", cause)
	if DisplayServer.get_name() == "headless":
		printerr(cause)
		get_tree().quit(1)
