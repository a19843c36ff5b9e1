@tool
extends Node
## One Detent service over HTTP: its address, the credentials, and how to retry.

signal _ticked

const Json := preload("../json.gd")

const TIMEOUT_MS := 10_000
const DOCUMENT_WAIT_MS := 60_000
# A body this long takes over a millisecond to parse, so a worker thread does it.
const _LONG_BODY_BYTES := 32 * 1024

var url := ""
var token := ""
## Keep it under the service's retry window.
var retry_for_ms := 30_000.0
var first_backoff_ms := 200.0
var longest_backoff_ms := 5000.0

var _tick_at := INF


static func world_path(world: String) -> String:
	return "/v1/worlds/" + world.uri_encode()


## An address as people type it: with spaces around it, a last slash, or a scheme in capitals or none.
static func tidy_url(typed: String) -> String:
	var address := typed.strip_edges().rstrip("/")
	if not address.contains("://"):
		return "http://" + address
	return address.get_slice("://", 0).to_lower() + address.substr(address.find("://"))


func _init() -> void:
	# Calls end with the scene, since Godot leaks one that is still waiting when its node is freed.
	tree_exited.connect(_ticked.emit)


func _process(_delta: float) -> void:
	if Time.get_ticks_msec() >= _tick_at:
		_tick_at = INF
		_ticked.emit()


func headers() -> PackedStringArray:
	return ["Authorization: Bearer " + token] if token else []


## Half of the wait is random, so that clients that lost the service together come back apart.
func backoff_ms(failures: int) -> float:
	return minf(first_backoff_ms * pow(2.0, failures), longest_backoff_ms) * randf_range(0.5, 1.0)


## Unlike a timer's, this wait ignores the game's time scale, and ends with the node.
func pause(wait_ms: float) -> void:
	var until := Time.get_ticks_msec() + wait_ms
	while Time.get_ticks_msec() < until:
		await _tick_by(until)
		if not is_inside_tree():
			return


## Calls [param attempt], which gives a [DetentAnswer], again while its failure may pass.
func retry(attempt: Callable, is_write: bool) -> DetentAnswer:
	var steady_start := Time.get_ticks_msec()
	var wall_start := Time.get_unix_time_from_system()
	# The steady clock may stand still while the machine sleeps, and the wall clock may be set back.
	var has_time := func(for_ms: float) -> bool:
		var wall_ms := (Time.get_unix_time_from_system() - wall_start) * 1000.0
		return maxf(Time.get_ticks_msec() - steady_start, wall_ms) + for_ms < retry_for_ms
	var is_in_doubt := false
	var failures := 0
	var answer: DetentAnswer = await attempt.call()
	while answer.failed:
		is_in_doubt = is_in_doubt or (is_write and (answer.status < 400 or answer.status >= 500))
		answer.outcome_unknown = is_in_doubt
		var wait_ms := maxf(answer.retry_after_ms, backoff_ms(failures))
		if not answer.is_retryable() or not has_time.call(wait_ms) or not is_inside_tree():
			break
		await pause(wait_ms)
		# After a long sleep the receipt may be gone, and the write would happen twice.
		if not has_time.call(0.0):
			break
		failures += 1
		answer = await attempt.call()
	return answer


## One attempt. The service may hold it for [param wait_ms] beyond the timeout.
func request(method: HTTPClient.Method, path: String, body := "", wait_ms := 0) -> DetentAnswer:
	if not is_inside_tree():
		return DetentAnswer.failure("no_connection", "The node is not in the tree.", 400)
	var http := HTTPRequest.new()
	http.max_redirects = 0
	http.download_chunk_size = 1024 * 1024
	var heard := []
	http.request_completed.connect(
		func(result: int, status: int, _headers: PackedStringArray, bytes: PackedByteArray) -> void:
			heard.assign([status if result == HTTPRequest.RESULT_SUCCESS else 0, bytes])
			_tick_at = 0.0
	)
	add_child(http)
	var error := http.request(url + path, headers(), method, body)
	var deadline := Time.get_ticks_msec() + TIMEOUT_MS + wait_ms
	while error == OK and heard.is_empty() and is_inside_tree() and Time.get_ticks_msec() < deadline:
		await _tick_by(deadline)
	http.queue_free()
	if error == ERR_INVALID_PARAMETER:
		return DetentAnswer.failure("bad_url", '"%s" is not an http or https address.' % url, 400)
	if heard.is_empty() or heard[0] == 0:
		return DetentAnswer.failure("no_answer", "No answer from %s." % url)
	var heard_status: int = heard[0]
	var heard_bytes: PackedByteArray = heard[1]
	return _answer_of(heard_status, await _parse(heard_bytes))


# Every waiter wakes at each tick, and asks for the next one that it needs. Most frames have none.
func _tick_by(ticks_ms: float) -> Signal:
	_tick_at = minf(_tick_at, ticks_ms)
	return _ticked


func _parse(bytes: PackedByteArray) -> Dictionary:
	if bytes.size() < _LONG_BODY_BYTES:
		return Json.parse(bytes.get_string_from_utf8())
	var parser := JSON.new()
	var task := WorkerThreadPool.add_task(parser.parse.bind(bytes.get_string_from_utf8()))
	while not WorkerThreadPool.is_task_completed(task):
		await _tick_by(0.0)
	WorkerThreadPool.wait_for_task_completion(task)
	return parser.data if parser.data is Dictionary else {}


static func _answer_of(status: int, body: Dictionary) -> DetentAnswer:
	if status < 300 and not body.is_empty():
		return DetentAnswer.of_result(body)
	if body.has("code"):
		return DetentAnswer.of_result({"error": body.merged({"status": status}, true)})
	# A proxy's error page, most likely. Its status still says whether to retry.
	return DetentAnswer.failure("bad_answer", "The answer (HTTP %d) is not Detent's." % status, status)
