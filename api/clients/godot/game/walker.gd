extends CharacterBody3D
## A body that walks and rides lifts. A player has one, and the server has its own for that player.

const SPEED := 4.5
const EYE := Vector3(0.0, 1.6, 0.0)

const _GRAVITY := 18.0

var _ground: Node3D
var _ground_was_at := Vector3.ZERO


func _init() -> void:
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.35
	capsule.height = 1.75
	var collider := CollisionShape3D.new()
	collider.shape = capsule
	collider.position.y = capsule.height / 2.0
	add_child(collider)
	collision_layer = 0b010
	collision_mask = 0b101
	floor_snap_length = 0.2


## Call it in each physics frame. Only the level part of [param pace] counts.
func walk(pace: Vector3, delta: float) -> void:
	# A lift goes by the world's clock, so after a slow frame it has gone further than physics can push.
	if _ground:
		_ground.force_update_transform()
		global_position += _ground.global_position - _ground_was_at
	velocity = Vector3(pace.x, velocity.y - _GRAVITY * delta, pace.z)
	move_and_slide()
	var ray := PhysicsRayQueryParameters3D.create(global_position + EYE, global_position - EYE * 0.1, 1)
	_ground = get_world_3d().direct_space_state.intersect_ray(ray).get("collider")
	if _ground:
		_ground_was_at = _ground.global_position
