@tool
class_name DetentAnswer
extends RefCounted
## What a call did, or why it failed. A game's "no" is no failure: its outcome is "refused".

const Json := preload("../json.gd")

const _PASSING_STATUSES: Array[int] = [0, 408, 429, 502, 503, 504]
# These pass only if the service says how long to wait.
const _LASTING_CODES: Array[String] = ["limit_reached", "world_deleted"]

## The whole answer, or the problem document.
var body := {}
var failed := false
## The write may have happened, although the call failed.
var outcome_unknown := false
## The id under which a write can be sent again, within the service's retry window.
var request_id := ""

## Such as "committed", "started", "queued" or "refused". Empty after a failure.
var outcome: String:
	get:
		return Json.text(body, "outcome")
## A refusal's reason, or a failure's code.
var reason: String:
	get:
		return Json.text(body, "code" if failed else "reason")
## The reason in words.
var text: String:
	get:
		var doubt := "The outcome is unknown. " if outcome_unknown else ""
		return doubt + Json.text(body, "detail" if failed else "text")
## A failure's HTTP status, or 0 if no answer came.
var status: int:
	get:
		return Json.integer(body, "status")
var retry_after_ms: int:
	get:
		return Json.integer(body, "retryAfterMs")


## From a socket's reply or a batch's result, either of which may hold an error.
static func of_result(result: Dictionary) -> DetentAnswer:
	var answer := DetentAnswer.new()
	answer.failed = result.get("error") is Dictionary
	answer.body = Json.record(result, "error") if answer.failed else result
	return answer


static func failure(code: String, detail: String, http_status := 0) -> DetentAnswer:
	return of_result({"error": {"status": http_status, "code": code, "detail": detail}})


## Whether the same request may succeed later.
func is_retryable() -> bool:
	if not failed:
		return false
	return retry_after_ms > 0 or (status in _PASSING_STATUSES and reason not in _LASTING_CODES)
