class_name DetentSurface
extends RefCounted
## What an actor can do with an object, as the service decides it.

const Json := preload("../json.gd")

## Those on this page, best first.
var commands: Array[DetentCommand] = []
var page: int
var pages: int
var has_more: bool
## A press that sends it is refused if the commands have changed.
var layout: String
var valid_ms: float
## The object of the actor's run, if it has one.
var busy_with: String


func _init(body: Dictionary) -> void:
	for listed in Json.records(body, "commands"):
		commands.append(DetentCommand.new(listed))
	page = Json.integer(body, "page", 1)
	pages = Json.integer(body, "pages", 1)
	has_more = Json.flag(body, "more")
	layout = Json.text(body, "layout")
	valid_ms = Json.number(body, "validMs", INF)
	busy_with = Json.text(Json.record(body, "run"), "object")
