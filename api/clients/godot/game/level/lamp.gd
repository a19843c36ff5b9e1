extends GeometryInstance3D
## Takes another material while an object's value is not 0.

@export var source: DetentInteractable
@export var lit: Material


func _ready() -> void:
	source.value_changed.connect(_show.unbind(2))


func _show(value: int) -> void:
	material_override = lit if value != 0 else null
