extends Node3D
## Turns slowly, to catch the eye.


func _process(delta: float) -> void:
	rotate_y(delta)
