@icon("../editor/icon.svg")
class_name DetentConsumer
extends Node
## For a game server: hands over each commit that has items or a cost, until it is credited.
##
## The service keeps them through any crash, so one may come twice. Record each run's id together
## with what you credit for it, and pass over an id that you have recorded.

const Json := preload("../json.gd")

const _WAIT_MS := 30_000

## List it among the connection's consumers too, so that it exists before the first commit.
@export var consumer := "inventory"


## Runs until the node is freed. [param credit] takes an [code]Array[DetentRun][/code], and may
## await. It returns true once they are saved. After anything else, they come again.
func drain(credit: Callable) -> void:
	var connection := DetentConnection.of(self)
	var route := "/consumers/" + consumer.uri_encode()
	var failures := 0
	while is_inside_tree():
		var answer := await _drain_once(connection, route, credit)
		if answer.reason == "unknown_consumer":
			answer = await connection.request(HTTPClient.METHOD_PUT, route, "{}")
		if not answer.failed or not is_inside_tree():
			failures = 0
			continue
		if failures == 0:
			push_warning('Detent: the consumer "%s" will try again. %s' % [consumer, answer.text])
		await connection.service.pause(connection.service.backoff_ms(failures))
		failures += 1


func _drain_once(connection: DetentConnection, route: String, credit: Callable) -> DetentAnswer:
	var query := "?limit=100&waitMs=%d" % _WAIT_MS
	var backlog := await connection.request(HTTPClient.METHOD_GET, route + query, "", _WAIT_MS)
	var runs: Array[DetentRun] = []
	for event in Json.records(backlog.body, "events"):
		runs.append(DetentRun.new(event))
	if runs.is_empty():
		return backlog
	if not is_same(await credit.call(runs), true):
		return DetentAnswer.failure("not_credited", "The game did not credit the runs.")
	var position := Json.write({"cursor": Json.text(backlog.body, "cursor")})
	return await connection.request(HTTPClient.METHOD_PUT, route, position)
