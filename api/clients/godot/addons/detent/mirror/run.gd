class_name DetentRun
extends RefCounted
## One actor's use of one command, as an event or a snapshot tells of it.

const Json := preload("../json.gd")

const _EVENT_TYPES: Array[String] = [
	"queued", "turn", "started", "stage", "committed", "cancelled", "ended", "handed_off"
]

## All of its members, such as payload, approach and restrictions.
var body: Dictionary
## Never used twice.
var id: String
var actor: String
var object: String
var command: String
## "queued", "turn", "approach", "input", "payload", "finishing" or "ended".
var stage: String
## Why it was cancelled.
var reason: String
## Its place in the queue, from 1.
var place: int
## What a commit granted, by item. Show it, and leave the crediting to a [DetentConsumer].
var items: Dictionary[String, int]:
	get:
		return Json.counts(body, "items", "item")


func _init(told: Dictionary) -> void:
	body = told
	id = Json.text(body, "run", Json.text(body, "id"))
	actor = Json.text(body, "actor")
	object = Json.text(body, "object")
	command = Json.text(body, "command")
	stage = Json.text(body, "stage", "ended")
	reason = Json.text(body, "reason")
	place = Json.integer(body, "place")


static func is_told_by(event: Dictionary) -> bool:
	return Json.text(event, "type") in _EVENT_TYPES


## Whether the button must stay down just now.
func is_held() -> bool:
	var has_tapped := Json.integer(body, "taps") >= Json.integer(body, "tapsNeeded")
	return stage == "input" and Json.number(body, "holdMs") > 0.0 and has_tapped


## Whether it is a co-op hold with too few holders.
func lacks_holders() -> bool:
	return stage == "input" and body.has("rate") and Json.number(body, "rate") <= 0.0


## How far its stage has got, from 0 to 1.
func progress(clock: DetentClock) -> float:
	if stage == "input" and body.has("rate"):
		var since := maxf(clock.now() - Json.number(body, "progressAt"), 0.0)
		var held_ms := Json.number(body, "progressMs") + Json.number(body, "rate") * since
		return clampf(held_ms / Json.number(body, "holdMs", 1.0), 0.0, 1.0)
	if stage == "input" and not is_held():
		return Json.number(body, "taps") / Json.number(body, "tapsNeeded", 1.0)
	var start := Json.number(body, "stageStart")
	var end := Json.number(body, "stageEnd")
	return 1.0 - clock.countdown(start, end) / (end - start) if end > start else 0.0
