extends "../walker.gd"
## The local player. The controls, or a bot, say where it goes and looks.

const _ACCELERATION := 45.0
const _STEEPEST_VIEW := 1.45

## In the world, and at most 1 long.
var wish := Vector3.ZERO

@onready var camera: Camera3D = $Camera
@onready var interactor: DetentInteractor = $Camera/DetentInteractor
@onready var prompt: DetentPrompt = $Camera/DetentInteractor/DetentPrompt


func _physics_process(delta: float) -> void:
	var pace := Vector3(velocity.x, 0.0, velocity.z)
	walk(pace.move_toward(wish * SPEED, _ACCELERATION * delta), delta)


func turn(yaw: float, pitch: float) -> void:
	rotation.y += yaw
	camera.rotation.x = clampf(camera.rotation.x + pitch, -_STEEPEST_VIEW, _STEEPEST_VIEW)


func facing() -> Vector3:
	return -camera.global_basis.z
