class_name DetentCommand
extends RefCounted
## One line of a prompt: a thing that can be done with an object, and whether this actor can.

const Json := preload("../json.gd")

## All of its members, such as icon and public.
var body: Dictionary
var id: String
var prompt: String
## The input action that presses it.
var binding: String
var point: String
var priority: int
## "press", "hold" or "taps".
var pattern: String
var hold_ms: float
## The price, by tag.
var cost: Dictionary[String, int]
var needs_code: bool
var is_usable: bool
## The refusal that a press would get, and the same in words.
var reason: String
var text: String


func _init(listed: Dictionary) -> void:
	body = listed
	id = Json.text(body, "id")
	prompt = Json.text(body, "prompt", "Interact")
	binding = Json.text(body, "binding", "interact")
	point = Json.text(body, "point")
	priority = Json.integer(body, "priority")
	pattern = Json.text(body, "pattern")
	hold_ms = Json.number(body, "holdMs")
	cost = Json.counts(body, "cost", "tag")
	needs_code = Json.flag(body, "needsInput")
	is_usable = Json.flag(body, "usable", true)
	reason = Json.text(body, "reason")
	text = Json.text(body, "text")
