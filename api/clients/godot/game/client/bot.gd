extends Node
## Plays the game as a person would: it walks, looks, and presses what its prompt offers. It prints
## each prompt that it sees. The lead does what one player can, and the partner lends a hand.

const Player := preload("player.gd")

const _TURNING := 7.0
const _NEAR_ENOUGH := 0.25
const _FRAMES_BETWEEN_TRIES := 20

var _player: Player
var _role: String
var _gaze := Vector3(0.0, 1.6, 0.0)
var _last_seen := ""


func _init(player: Player, role: String) -> void:
	_player = player
	_role = role


func _ready() -> void:
	_player.interactor.reads_input = false
	await _until(func() -> bool: return _player.interactor.finder.settings.size() > 0)
	if _role == "lead":
		await _lead()
	else:
		await _assist()


func _process(_delta: float) -> void:
	var seen := " | ".join(_player.prompt.lines())
	if seen and seen != _last_seen:
		print("sees: " + seen)
	_last_seen = seen


func _physics_process(delta: float) -> void:
	var toward := _gaze - _player.camera.global_position
	var yaw := angle_difference(_player.rotation.y, atan2(-toward.x, -toward.z))
	var pitch := atan2(toward.y, Vector2(toward.x, toward.z).length()) - _player.camera.rotation.x
	_player.turn(yaw * _TURNING * delta, pitch * _TURNING * delta)


func finish() -> void:
	print("The diamond is in the bag.")


func _lead() -> void:
	var hand := _player.interactor
	await _walk([Vector2(-1.7, 4.6)])
	await _use("Chest", _has_changed.bind("Chest"))
	await _walk([Vector2(1.6, 3.4)])
	await _use("Shop", func() -> bool: return hand.tags.has("keycard") and not hand.run)
	await _walk([Vector2(0.3, 1.7)])
	await _use("Door", _has_changed.bind("Door"))
	await _walk([Vector2(0.2, -1.0), Vector2(2.2, -5.0)])
	await _until(_has_changed.bind("Gate"))
	await _walk([Vector2(4.2, -5.0)])
	await _use("Lever", _has_changed.bind("Lever"))
	await _walk([Vector2(2.2, -5.0), Vector2(0.4, -8.1)])
	await _use("Lift", _has_changed.bind("Lift"))
	_gaze = _place_of("Vault")
	await _until(_is_upstairs)
	await _walk([Vector2(0.4, -10.4), Vector2(0.9, -12.55)])
	await _use("Vault", _has_changed.bind("Vault"))
	await _walk([Vector2(0.0, -14.0), Vector2(0.0, -16.4)])
	await _use("Diamond", _has_changed.bind("Diamond"))


func _assist() -> void:
	await _walk([Vector2(-0.6, 1.7)])
	if not _has_changed("Door"):
		await _aim_at("Door")
		await _player.interactor.press()
	await _walk([Vector2(-1.7, 1.2)])
	_gaze = Vector3(0.5, 1.5, 5.0)
	await _until(_has_changed.bind("Door"))
	await _walk([Vector2(-0.3, 0.9), Vector2(-0.3, -1.0), Vector2(-3.5, -3.5)])
	_gaze = _place_of("Lever")
	await _until(_has_changed.bind("Lever"))
	await _walk([Vector2(-0.7, -6.5), Vector2(-0.7, -8.8)])
	_gaze = Vector3(1.0, 1.5, -5.0)
	await _until(_is_upstairs)
	await _walk([Vector2(-0.7, -10.4), Vector2(-1.2, -13.7)])
	await _use("Vault", _has_changed.bind("Vault"))
	await _walk([Vector2(-0.4, -14.2), Vector2(-0.4, -16.0), Vector2(-1.5, -18.3)])
	_gaze = Vector3(0.0, 4.7, -16.5)


func _walk(route: Array[Vector2]) -> void:
	for stop in route:
		var way := Vector3.ONE
		while way.length() > _NEAR_ENOUGH:
			way = Vector3(stop.x - _player.position.x, 0.0, stop.y - _player.position.z)
			_player.wish = way.normalized()
			_gaze = _player.camera.global_position + way
			await get_tree().physics_frame
	_player.wish = Vector3.ZERO


# It keeps the button down, and presses again whenever it has no run, as after a restart of Detent.
func _use(id: String, is_done: Callable) -> void:
	var hand := _player.interactor
	var next_try := 0
	while not is_done.call():
		_gaze = _place_of(id)
		if Engine.get_physics_frames() >= next_try and _is_offered(id) and not hand.run:
			await hand.press()
			next_try = Engine.get_physics_frames() + _FRAMES_BETWEEN_TRIES
		await get_tree().physics_frame
	hand.release()


func _aim_at(id: String) -> void:
	_gaze = _place_of(id)
	await _until(func() -> bool: return _is_offered(id) or _has_changed(id))


func _until(is_so: Callable) -> void:
	while not is_so.call():
		await get_tree().physics_frame


func _is_offered(id: String) -> bool:
	var hand := _player.interactor
	return hand.focus != null and hand.focus.id == id and hand.finder.surface != null


# As the service says, and not as a guess has it.
func _has_changed(id: String) -> bool:
	var object := _player.interactor.connection.stage.node_of(id).object
	return object != null and object.value != 0


func _is_upstairs() -> bool:
	return _player.position.y > 3.15


func _place_of(id: String) -> Vector3:
	return _player.interactor.connection.stage.node_of(id).global_position
