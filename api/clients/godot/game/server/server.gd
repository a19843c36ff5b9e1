extends Node
## The game's server. It alone has Detent's key. It applies the level, hands out player tokens, says
## where the players are, and credits their loot.

const Bags := preload("bags.gd")
const Seat := preload("seat.gd")
const Session := preload("../session.gd")

const _STARTS: Dictionary[String, Vector3] = {"ada": Vector3(-0.8, 0.0, 6.8), "bob": Vector3(1.0, 0.0, 5.6)}
const _TOKEN_TTL_MS := 10 * 60_000
const _FRAMES_A_REPORT := 4

var _session: Session
var _detent: DetentConnection
var _bags: Bags
var _seats: Dictionary[int, Seat] = {}


func _init(session: Session, detent: DetentConnection) -> void:
	_session = session
	_detent = detent


func serve(address: String, port: int, save_path: String) -> void:
	_bags = Bags.new(save_path)
	if not _bags.read():
		_fail("cannot read " + save_path)
		return
	_detent.token = OS.get_environment("DETENT_KEY")
	if not _detent.token:
		_fail("set DETENT_KEY to the key that Detent was started with")
		return
	var applied := await _detent.apply_scene()
	if applied.failed:
		_fail("cannot apply the level: " + applied.text)
		return
	_detent.open()
	var consumer := DetentConsumer.new()
	add_child(consumer)
	consumer.drain(_credit)
	_listen(address, port)


func _physics_process(_delta: float) -> void:
	if Engine.get_physics_frames() % _FRAMES_A_REPORT != 0:
		return
	for peer in _seats:
		var seat := _seats[peer]
		# From the server's own body, so a changed client cannot press through a wall.
		_detent.report_pose(seat.actor, seat.position, seat.position + Seat.EYE, seat.facing)
		_session.show_player.rpc(seat.actor, seat.position, seat.facing)
		if seat.has_lost_its_player():
			_session.correct.rpc_id(peer, seat.position)


func _listen(address: String, port: int) -> void:
	var listener := ENetMultiplayerPeer.new()
	listener.set_bind_ip(address)
	if listener.create_server(port, _STARTS.size()) != OK:
		_fail("cannot listen on %s:%d" % [address, port])
		return
	(multiplayer as SceneMultiplayer).server_relay = false
	multiplayer.multiplayer_peer = listener
	multiplayer.peer_disconnected.connect(_unseat)
	_session.seat_wanted.connect(_seat)
	_session.place_claimed.connect(_take_claim)
	print("The game's server listens on port %d" % listener.host.get_local_port())


# A real game checks the player's login here, and takes the actor's id from that.
func _seat(peer: int, wanted: String) -> void:
	var free := _STARTS.keys()
	for other in _seats:
		free.erase(_seats[other].actor)
	if _seats.has(peer) or free.is_empty():
		return
	var seat := Seat.new()
	seat.actor = wanted if wanted in free else free[0]
	seat.position = _STARTS[seat.actor]
	seat.claim(seat.position, Vector3.FORWARD)
	_seats[peer] = seat
	add_child(seat)
	_session.seat.rpc_id(peer, seat.actor, seat.position, _detent.url)
	_session.tell_bags.rpc_id(peer, _bags.by_actor)
	_keep_token_fresh(peer, seat.actor)


func _keep_token_fresh(peer: int, actor: String) -> void:
	while _seats.has(peer):
		var minted := await _detent.mint_token(actor, _TOKEN_TTL_MS)
		if not minted.failed and _seats.has(peer):
			_session.grant_token.rpc_id(peer, minted.body["token"])
		await _detent.service.pause(1000.0 if minted.failed else _TOKEN_TTL_MS / 2.0)


func _take_claim(peer: int, feet: Vector3, facing: Vector3) -> void:
	if _seats.has(peer):
		_seats[peer].claim(feet, facing)


func _unseat(peer: int) -> void:
	if not _seats.has(peer):
		return
	var actor := _seats[peer].actor
	_seats[peer].queue_free()
	_seats.erase(peer)
	_session.hide_player.rpc(actor)
	await _detent.send({"op": "disconnect", "actor": actor})


func _credit(runs: Array[DetentRun]) -> bool:
	if not _bags.credit(runs):
		return false
	_session.tell_bags.rpc(_bags.by_actor)
	return true


func _fail(cause: String) -> void:
	printerr("The game's server: " + cause)
	get_tree().quit(1)
