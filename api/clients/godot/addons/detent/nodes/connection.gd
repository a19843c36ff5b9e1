@tool
@icon("../editor/icon.svg")
class_name DetentConnection
extends Node
## Joins a scene to one Detent world. The scene's other Detent nodes find it by themselves.
##
## It keeps a mirror of the world, reconnects by itself, and sends calls. It has no field for a key
## or a token, so that none is saved with a scene: set [member token] in code.

## [param cause] says why it is not live, and may be null.
signal status_changed(status: Status, cause: DetentAnswer)
## An event about a run, such as "started" or "committed".
signal run_told(type: String, run: DetentRun)

enum Status { CLOSED, CONNECTING, LIVE, RECONNECTING }

const Json := preload("../json.gd")
const Service := preload("../net/service.gd")
const Stream := preload("../net/stream.gd")
const Stage := preload("stage.gd")
const Warnings := preload("../editor/warnings.gd")

const GROUP := &"detent_connections"

const _READS: Array[String] = ["get", "list", "get_actor", "get_run", "time", "surface"]
# Under the service's usual limit for a message on a socket.
const _SOCKET_CHARACTERS_MAX := 15_000
# A guest's token lasts an hour, so several renewals in a row may fail.
const _GUEST_RENEWAL_MS := 10 * 60_000

@export var url := "http://127.0.0.1:7770":
	set(address):
		url = address
		update_configuration_warnings()
## If it is empty, the name of the scene's root.
@export var world := ""
## Turn it off if your server hands out a token first, and then call [method open].
@export var opens_on_ready := true
## When you press Play with no token, applies this scene as the world first. An exported game never does.
@export var applies_on_play := true
## Gets and renews a guest's token. The world must have guests on.
@export var joins_as_guest := false
## Follows only what is about this near to the actor. At 0, the world's viewDistance or else everything.
@export_range(0.0, 1000.0, 0.1, "or_greater", "suffix:m") var view_distance := 0.0

@export_group("World")
## Everyone hears of everyone's runs and commits, and not only of their own.
@export var public_runs := false
## Created with the world, so that no commit comes before them.
@export var consumers: PackedStringArray = []
## Static bodies on these layers are walls, for the service and for the focus.
@export_flags_3d_physics var wall_layers := 1
## Any other part of the world document, as JSON: [code]"settings": {"guests": true}[/code].
@export_multiline var more_fields := "":
	set(text):
		more_fields = text
		update_configuration_warnings()

## A player's token or, on a game server, the key. Set it again before it expires.
var token: String:
	get:
		return service.token
	set(given):
		service.token = given.strip_edges()
		var claims := _claims_of(service.token)
		actor = Json.text(claims, "sub", actor)
		is_server = Json.text(claims, "role", "server") == "server"
		_stream.hurry()
## Who presses. A player's token sets it. Otherwise it is random, so that two windows are two players.
var actor := "player-" + _random_id(3)
## With the key, a server's token, or a service that has no key.
var is_server := true
var status := Status.CLOSED
var mirror := DetentMirror.new()
## For other routes, and to tune the retries.
var service := Service.new()
## What the last check found in the world as a whole.
var findings: PackedStringArray = []
var stage := Stage.new(self)

var _stream := Stream.new(service, mirror)
var _openings := 0
var _last_warning := ""
var _renews_at := INF


## The connection that serves a node: the only one, or else the one whose parent is over the node.
static func of(node: Node) -> DetentConnection:
	var all := node.get_tree().get_nodes_in_group(GROUP)
	var nearest: DetentConnection = null
	for found: DetentConnection in all:
		var home := found.get_parent()
		if all.size() > 1 and not home.is_ancestor_of(node):
			continue
		if not nearest or nearest.get_parent().is_ancestor_of(home):
			nearest = found
	return nearest


## Make one yourself to name a press in a cancel before its answer has come.
static func new_request_id() -> String:
	return _random_id(16)


func _init() -> void:
	add_to_group(GROUP)
	add_child(service, false, Node.INTERNAL_MODE_FRONT)
	# A paused game must still answer pings, and a lift must move before its riders do.
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_physics_priority = -100


func _ready() -> void:
	var is_playing := not Engine.is_editor_hint()
	set_process(is_playing)
	set_physics_process(is_playing)
	service.set_process(is_playing)
	if not is_playing:
		return
	_stream.went_live.connect(_report.bind(Status.LIVE, null))
	_stream.interrupted.connect(_take_interruption)
	mirror.event_applied.connect(_take_event)
	stage.follow(mirror)
	if opens_on_ready:
		open.call_deferred()


func _exit_tree() -> void:
	if not Engine.is_editor_hint():
		close()


func _process(_delta: float) -> void:
	var local_ms := DetentClock.local_ms()
	_stream.poll(local_ms)
	if local_ms >= _renews_at:
		_join_as_guest()


func _physics_process(_delta: float) -> void:
	mirror.advance(DetentClock.local_ms())


func _get_configuration_warnings() -> PackedStringArray:
	return Warnings.of_connection(self)


func world_id() -> String:
	return world.strip_edges() if world.strip_edges() else String(level().name)


## The root of the scene that it belongs to.
func level() -> Node:
	return owner if owner else get_parent()


## Starts following the world, with the fields as they are now.
func open() -> void:
	close()
	var opening := _openings
	_report(Status.CONNECTING, null)
	var failures := 0
	while true:
		var answer := await _prepare()
		if opening != _openings:
			return
		if not answer.failed:
			break
		_report(Status.RECONNECTING, answer)
		await service.pause(maxf(service.backoff_ms(failures), answer.retry_after_ms))
		if opening != _openings:
			return
		failures += 1
	var view := "within=%s&actor=%s" % [view_distance, actor.uri_encode()]
	_stream.open(_path(), view if view_distance > 0.0 else "")


func close() -> void:
	_openings += 1
	_renews_at = INF
	_stream.close()
	if status != Status.CLOSED:
		_report(Status.CLOSED, null)


## [param fields] are further members of the press, such as command, point and input.
func press(object_id: String, fields := {}) -> DetentAnswer:
	return await send(fields.merged({"op": "press", "object": object_id, "actor": actor}))


## Runs any operation that a batch takes, such as [code]{"op": "remove", "object": "crate"}[/code].
## A write gets a request id and keeps it through every retry, so it happens once.
func send(operation: Dictionary) -> DetentAnswer:
	var is_write := Json.text(operation, "op") not in _READS
	var named := operation.merged({"requestId": new_request_id()}) if is_write else operation
	var answer := await service.retry(_attempt.bind(Json.write(named)), is_write)
	answer.request_id = Json.text(named, "requestId")
	return answer


## One attempt, for what would be out of date before a retry.
func send_once(operation: Dictionary) -> DetentAnswer:
	if Json.text(operation, "op") == "get_world":
		return await request(HTTPClient.METHOD_GET, "")
	return await _attempt(Json.write(operation))


## For a game server: says where an actor is. While the service is away, the pose is dropped.
func report_pose(of_actor: String, feet: Vector3, eye: Vector3, facing: Vector3) -> void:
	if _stream.is_live:
		var pose := {"position": feet, "eye": eye, "facing": facing}
		await send_once({"op": "actor", "actor": of_actor, "pose": pose})


## For a game server: the token is in the answer's body.
func mint_token(for_actor: String, ttl_ms: int) -> DetentAnswer:
	var body := Json.write({"role": "player", "actor": for_actor, "ttlMs": ttl_ms})
	return await service.retry(request.bind(HTTPClient.METHOD_POST, "/tokens", body), false)


## For a game server: exports its scene, and applies that as the world. Call it before [method open],
## while every node is still where it was authored.
func apply_scene() -> DetentAnswer:
	var scene := await DetentExport.of(level())
	if scene.has_errors():
		return DetentAnswer.failure("invalid_scene", "\n".join(scene.report()), 422)
	var answer := await service.retry(_apply.bind(scene.text()), false)
	scene.take_findings(answer)
	for line in scene.report():
		push_warning("Detent: " + line)
	return answer


## One attempt at a route under the world's path.
func request(method: HTTPClient.Method, route: String, body := "", wait_ms := 0) -> DetentAnswer:
	return await service.request(method, _path() + route, body, wait_ms)


# It also takes up the address, which may have been changed since the last call.
func _path() -> String:
	service.url = Service.tidy_url(url)
	return Service.world_path(world_id())


func _apply(document: String) -> DetentAnswer:
	return await request(HTTPClient.METHOD_PUT, "?prune=true", document, Service.DOCUMENT_WAIT_MS)


func _prepare() -> DetentAnswer:
	if joins_as_guest:
		return await _join_as_guest()
	var is_untouched := mirror.objects.is_empty()
	if applies_on_play and is_untouched and not token and OS.has_feature("editor"):
		# So that the status tells at once of a service that is not running.
		var health := await request(HTTPClient.METHOD_GET, "/stats")
		return await apply_scene() if not health.failed or health.status == 404 else health
	return DetentAnswer.new()


func _join_as_guest() -> DetentAnswer:
	_renews_at = DetentClock.local_ms() + _GUEST_RENEWAL_MS
	var answer := await request(HTTPClient.METHOD_POST, "/tokens", "{}")
	if not answer.failed:
		token = Json.text(answer.body, "token")
	return answer


func _attempt(message: String) -> DetentAnswer:
	if _stream.is_live and message.length() < _SOCKET_CHARACTERS_MAX:
		return await _stream.send(message)
	var mark := mirror.mark
	var batch := await request(HTTPClient.METHOD_POST, "/batch", '{"ops":[%s]}' % message)
	if batch.failed:
		return batch
	var results := Json.records(batch.body, "results")
	if results.is_empty():
		return DetentAnswer.failure("bad_answer", "The answer is not Detent's.", 200)
	if status != Status.CLOSED:
		mirror.apply_answer(results[0], mark)
	return DetentAnswer.of_result(results[0])


func _take_interruption(cause: DetentAnswer) -> void:
	_report(Status.CLOSED if cause.reason == "world_deleted" else Status.RECONNECTING, cause)


func _take_event(event: Dictionary) -> void:
	if DetentRun.is_told_by(event):
		run_told.emit(Json.text(event, "type"), DetentRun.new(event))


func _report(next: Status, cause: DetentAnswer) -> void:
	status = next
	var warning := cause.text if cause else ""
	if warning and warning != _last_warning:
		push_warning("Detent: " + warning)
	_last_warning = warning
	status_changed.emit(status, cause)


static func _random_id(bytes: int) -> String:
	return Crypto.new().generate_random_bytes(bytes).hex_encode()


# Only to know whom the token is for. The service checks its signature.
static func _claims_of(jwt: String) -> Dictionary:
	if jwt.get_slice_count(".") != 3 or not jwt.begins_with("ey"):
		return {}
	var claims := jwt.get_slice(".", 1).replace("-", "+").replace("_", "/")
	return Json.parse(Marshalls.base64_to_utf8(claims + "=".repeat(posmod(-claims.length(), 4))))
