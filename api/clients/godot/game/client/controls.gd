extends Node
## Mouse and keys. The interactor reads the E key by itself.

const Player := preload("player.gd")

const _RADIANS_A_PIXEL := 0.0025
const _RADIANS_A_SECOND := 2.2

var _player: Player


func _init(player: Player) -> void:
	_player = player


func _ready() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _process(delta: float) -> void:
	var wish := Vector3(_axis(KEY_A, KEY_D), 0.0, _axis(KEY_W, KEY_S))
	_player.wish = _player.basis * wish.normalized()
	var arrows := Vector2(_axis(KEY_RIGHT, KEY_LEFT), _axis(KEY_DOWN, KEY_UP)) * _RADIANS_A_SECOND * delta
	_player.turn(arrows.x, arrows.y)


func _input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn := (event as InputEventMouseMotion).screen_relative * -_RADIANS_A_PIXEL
		_player.turn(turn.x, turn.y)
	elif event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


static func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))
