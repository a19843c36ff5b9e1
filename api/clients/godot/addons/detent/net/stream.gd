extends RefCounted
## Keeps a mirror in step over a WebSocket, which also carries operations while it is live.
## It reconnects with back-off, and resumes at the mirror's cursor.

signal went_live
## With the reason "world_deleted" it has stopped. After any other it tries again.
signal interrupted(cause: DetentAnswer)

const Json := preload("../json.gd")
const Service := preload("service.gd")

# Godot's default of 64 KiB holds four messages, and a snapshot comes much faster than that.
const _INBOUND_BYTES := 4 * 1024 * 1024
const _READING_US_A_FRAME := 1000
const _WORLD_DELETED := 4004
const _CLOSINGS: Dictionary[int, Array] = {
	1012: ["restarting", "The service is restarting."],
	4001: ["token_expired", "The token expired, or was revoked."],
	_WORLD_DELETED: ["world_deleted", "The world was deleted."],
	4008: ["fell_behind", "The game fell too far behind."],
}

var is_live := false
var heartbeat_ms := 10_000.0

var _service: Service
var _mirror: DetentMirror
var _path := ""
var _filter := ""
var _socket: WebSocketPeer
# Replies come in the order of the requests.
var _awaited: Array[Reply] = []
# Counts hang-ups, so that what was awaited before one can tell that it is too late.
var _era := 0
var _failures := 0
var _is_greeted := false
var _has_heard := false
var _beat_at := INF
var _connect_at := INF


class Reply:
	signal came(answer: DetentAnswer)


func _init(service: Service, mirror: DetentMirror) -> void:
	_service = service
	_mirror = mirror


## [param filter] is a query with no question mark.
func open(path: String, filter: String) -> void:
	close()
	# A cursor is good only with the filter that it came from.
	if path != _path or filter != _filter:
		_mirror.cursor = ""
	_path = path
	_filter = filter
	_failures = 0
	_connect_at = 0.0


func close() -> void:
	_era += 1
	is_live = false
	_connect_at = INF
	if _socket:
		_socket.close()
		_socket = null
	var unanswered := _awaited
	_awaited = []
	for reply in unanswered:
		reply.came.emit(_disconnection(0))


## Cuts a back-off short.
func hurry() -> void:
	if _connect_at < INF:
		_connect_at = 0.0


## One attempt at an operation. The stream must be live.
func send(message: String) -> DetentAnswer:
	if _socket.get_ready_state() != WebSocketPeer.STATE_OPEN or _socket.send_text(message) != OK:
		return _disconnection(0)
	var reply := Reply.new()
	_awaited.append(reply)
	return await reply.came


func poll(local_ms: float) -> void:
	if local_ms >= _connect_at:
		_connect(local_ms)
	var socket := _socket
	if not socket:
		return
	# What is still unread stays in the kernel, which slows the service down and loses nothing.
	if socket.get_available_packet_count() == 0:
		socket.poll()
	var until := Time.get_ticks_usec() + _READING_US_A_FRAME
	while socket == _socket and socket.get_available_packet_count() > 0:
		_receive(Json.parse(socket.get_packet().get_string_from_utf8()), local_ms)
		if Time.get_ticks_usec() > until:
			return
	if socket != _socket:
		return
	if socket.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		_lose(socket.get_close_code())
	elif local_ms >= _beat_at:
		_beat(local_ms)


func _connect(local_ms: float) -> void:
	_connect_at = INF
	_is_greeted = false
	_has_heard = false
	_beat_at = local_ms + heartbeat_ms
	_socket = WebSocketPeer.new()
	_socket.inbound_buffer_size = _INBOUND_BYTES
	_socket.max_queued_packets = _INBOUND_BYTES >> 6
	_socket.supported_protocols = ["detent.v1.json"]
	var query: PackedStringArray = [_filter] if _filter else []
	if _mirror.cursor:
		query.append("after=" + _mirror.cursor.uri_encode())
	# A browser cannot set a handshake's headers.
	if not OS.has_feature("web"):
		_socket.handshake_headers = _service.headers()
	elif _service.token:
		query.append("token=" + _service.token.uri_encode())
	var address := "ws%s%s/stream?%s" % [_service.url.trim_prefix("http"), _path, "&".join(query)]
	if _socket.connect_to_url(address) != OK:
		_lose(0)


func _receive(message: Dictionary, local_ms: float) -> void:
	if message.is_empty():
		# Going on would skip what the message held. The cursor is still before it.
		_lose(0)
		return
	var era := _era
	_is_greeted = true
	_has_heard = true
	_mirror.feed(message, local_ms)
	if era != _era:
		return
	if Json.text(message, "type") == "reply" and not _awaited.is_empty():
		var reply: Reply = _awaited.pop_front()
		reply.came.emit(DetentAnswer.of_result(message))
	elif not is_live and _mirror.cursor:
		is_live = true
		_failures = 0
		# Not sooner: a reply that waits behind a snapshot would set the clock ahead.
		_ask_time()
		went_live.emit()


# Godot answers pings unseen, so only an unanswered request reveals a dead link.
func _beat(local_ms: float) -> void:
	if not _has_heard:
		_lose(0)
		return
	_has_heard = false
	_beat_at = local_ms + heartbeat_ms
	_ask_time()


func _ask_time() -> void:
	await send(_mirror.time_request(DetentClock.local_ms()))


func _lose(close_code: int) -> void:
	var era := _era + 1
	close()
	var cause := _disconnection(close_code)
	if not _is_greeted and close_code != _WORLD_DELETED:
		# Godot hides the status of a failed handshake, so ask a route that takes the same filter.
		var probe := await _service.request(HTTPClient.METHOD_GET, _path + "/events?" + _filter)
		if probe.failed:
			cause = probe
	if era != _era:
		return
	# A later world with this id is another match.
	if close_code != _WORLD_DELETED:
		var wait_ms := maxf(_service.backoff_ms(_failures), cause.retry_after_ms)
		_connect_at = DetentClock.local_ms() + wait_ms
		_failures += 1
	interrupted.emit(cause)


static func _disconnection(close_code: int) -> DetentAnswer:
	var words: PackedStringArray = _CLOSINGS.get(close_code, ["disconnected", "The connection was lost."])
	return DetentAnswer.failure(words[0], words[1])
