extends RefCounted
## Moves, swings and hides an interactable's body. It does no work while nothing changes.

const _QUICKEST_SWING_S := 0.25
const _USUAL_TURNS: Dictionary[String, Vector3] = {
	"door": Vector3(0.0, 90.0, 0.0),
	"lever": Vector3(60.0, 0.0, 0.0),
}

var _node: DetentInteractable
var _body: Node3D
var _part: Node3D
# The body in the interactable's frame, which has no scale.
var _body_offset := Transform3D.IDENTITY
# The part's transform while it is shut.
var _rest := Transform3D.IDENTITY
# How far it has swung, from 0 to 1, and how far it is to swing.
var _share := 0.0
var _goal := 0.0
var _tween: Tween
var _is_hidden := false
# While it is hidden, the collision layers that its parts had.
var _layers: Dictionary[Node, int] = {}


func _init(node: DetentInteractable) -> void:
	_node = node
	_body = node.body()
	_part = node.moving_part if node.moving_part else _body
	if _body:
		_body_offset = node.global_transform.orthonormalized().inverse() * _body.global_transform
		_rest = _part.transform


func show_state(first: bool) -> void:
	var object := _node.object
	if not _node.animates or not _body:
		return
	var is_taken := object.kind == "pickup" and (_node.value & 1 != 0 or object.phase == "disabled")
	_hide(is_taken and _vanishes())
	match object.kind:
		"door", "toggle":
			_swing_to(_node.value & 1, first)
		"lever":
			_swing_to(clampf(_node.value / (_node.positions - 1.0), 0.0, 1.0), first)
		"zone":
			_swing_to(signi(_node.value), first)
		"pickup":
			# One that is only switched off has not been opened.
			_swing_to(1.0 if is_taken and _node.value != 0 else 0.0, first)


## What is out of view stays as it was last seen. Loot is shown only while it is known to be there.
func show_absence(is_gone: bool) -> void:
	if _node.animates and _body and (is_gone or (_node.preset == "pickup" and _vanishes())):
		_hide(true)


## A child goes by its parent's node, and so stays on a door that has swung.
func show_place(parent: DetentInteractable) -> void:
	if not _body:
		return
	var frame := _node.object.transform
	if parent and parent.object:
		frame = parent.global_transform.orthonormalized() * _node.object.local_transform
	var outer := _body.get_parent_node_3d()
	var placed := frame * _body_offset
	if outer and not _body.top_level:
		placed = outer.global_transform.affine_inverse() * placed
	if _part != _body:
		_body.transform = placed
	elif not placed.is_equal_approx(_rest) or _body.transform != _posed():
		_rest = placed
		_body.transform = _posed()


# A pickup with a motion of its own, such as a chest, stays.
func _vanishes() -> bool:
	return not _node.slide and not _node.turn_degrees


func _swing_to(goal: float, at_once: bool) -> void:
	if goal == _goal and not (at_once and _share != goal):
		return
	_goal = goal
	if _tween:
		_tween.kill()
	if at_once:
		_pose(goal)
		return
	var seconds := maxf(_node.travel_ms / 1000.0, _QUICKEST_SWING_S)
	_tween = _node.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	_tween.tween_method(_pose, _share, goal, seconds).set_trans(Tween.TRANS_SINE)


func _pose(share: float) -> void:
	_share = share
	_part.transform = _posed()


func _posed() -> Transform3D:
	if _share == 0.0:
		return _rest
	var turn := _node.turn_degrees
	if _vanishes() and _node.object:
		turn = _USUAL_TURNS.get(_node.object.kind, Vector3.ZERO)
	var axes := _rest.basis.orthonormalized()
	var swing := axes * Basis.from_euler(turn * deg_to_rad(_share)) * axes.inverse()
	return Transform3D(swing * _rest.basis, _rest.origin + axes * (_node.slide * _share))


func _hide(is_hidden: bool) -> void:
	if is_hidden == _is_hidden:
		return
	_is_hidden = is_hidden
	_body.visible = not is_hidden
	if is_hidden:
		for part: Node in _body.find_children("*", "", true, false) + [_body]:
			if part is CollisionObject3D or part is CSGShape3D:
				_layers[part] = part.get(&"collision_layer")
				part.set(&"collision_layer", 0)
		return
	for part: Variant in _layers:
		if is_instance_valid(part):
			var restored: Node = part
			restored.set(&"collision_layer", _layers[restored])
	_layers.clear()
