@tool
@icon("../editor/icon.svg")
class_name DetentEffect
extends Resource
## Something that follows from an interactable's commit or change, such as opening another door.

@export_enum("committed", "started", "cancelled", "changed", "fired", "spawned", "entered", "left")
var on := "committed"
## A test of this object's value.
@export_enum("always", "equals", "at_least", "at_most") var only_when := "always":
	set(test):
		only_when = test
		notify_property_list_changed()
@export var compared_with := 0
@export_enum(
	"open", "close", "toggle", "lock", "unlock", "enable", "disable", "restock", "set", "add",
	"fire", "remove", "move", "carry", "drop", "cooldown", "add_tag", "remove_tag"
)
var action := "open":
	set(chosen):
		action = chosen
		notify_property_list_changed()
## The id of the object that it acts on. If it is empty, this one.
@export var target := "":
	set(id):
		target = id
		emit_changed()
## Acts on every object with this tag.
@export var target_tag := ""
## The actor's tag.
@export var tag := ""
## The value to set, or how much to add or take.
@export var amount := 0
## Where the target's interactable node goes, in its parent's frame if it has one.
@export var position := Vector3.ZERO
@export_range(0, 10000, 1, "or_greater", "suffix:ms") var duration_ms := 0
@export_range(0, 10000, 1, "or_greater", "suffix:ms") var after_ms := 0
## Any other field of an effect, as JSON: [code]"pick": 3[/code].
@export_multiline var more_fields := "":
	set(text):
		more_fields = text
		emit_changed()


func _validate_property(property: Dictionary) -> void:
	var field: String = property["name"]
	if not uses(field):
		property["usage"] = PROPERTY_USAGE_NO_EDITOR


## Whether a field means anything, given the others.
func uses(field: String) -> bool:
	var is_of_tag := action in ["add_tag", "remove_tag"]
	var needs: Dictionary[String, bool] = {
		"compared_with": only_when != "always",
		"target": not is_of_tag,
		"target_tag": not is_of_tag,
		"tag": is_of_tag,
		"amount": is_of_tag or action in ["set", "add"],
		"position": action == "move",
		"duration_ms": action in ["move", "cooldown"],
	}
	return needs.get(field, true)
