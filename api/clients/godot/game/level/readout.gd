extends Label3D
## Shows an object's value in place of the %d in its text.

@export var source: DetentInteractable

@onready var _pattern := text


func _ready() -> void:
	text = ""
	source.value_changed.connect(_show.unbind(2))


func _show(value: int) -> void:
	text = _pattern % value
