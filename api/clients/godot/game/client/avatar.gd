extends Node3D
## The other player, as the game's server says it stands. It raises its hands while it has a run.

const _COLORS: Dictionary[String, Color] = {"ada": Color(0.3, 0.7, 0.95), "bob": Color(1.0, 0.5, 0.16)}
const _EASING := 12.0
const _HANDS_RAISED := Vector3(0.0, 0.38, -0.42)

var _actor := ""
var _feet := Vector3.ZERO
var _facing := Vector3.FORWARD
var _is_busy := false

@onready var _figure: Node3D = $Figure
@onready var _head: Node3D = $Figure/Head
@onready var _hands: Node3D = $Figure/Hands


func _process(delta: float) -> void:
	var share := 1.0 - exp(-_EASING * delta)
	position = position.lerp(_feet, share)
	rotation.y = lerp_angle(rotation.y, atan2(-_facing.x, -_facing.z), share)
	_head.rotation.x = lerpf(_head.rotation.x, asin(_facing.y) * 0.7, share)
	_hands.position = _hands.position.lerp(_HANDS_RAISED if _is_busy else Vector3.ZERO, share)
	_figure.position.y = sin(Time.get_ticks_msec() / 400.0) * 0.025


func become(actor: String, feet: Vector3, detent: DetentConnection) -> void:
	_actor = actor
	position = feet
	($Name as Label3D).text = actor.capitalize()
	(($Figure/Trunk as MeshInstance3D).material_override as StandardMaterial3D).albedo_color = _COLORS[actor]
	detent.run_told.connect(_take_run)


func head_for(feet: Vector3, facing: Vector3) -> void:
	_feet = feet
	_facing = facing


func _take_run(_type: String, run: DetentRun) -> void:
	if run.actor == _actor:
		_is_busy = run.stage in ["input", "payload"]
