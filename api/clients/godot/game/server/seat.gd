extends "../walker.gd"
## The server's body for a player. It walks toward where the player claims to be, but no faster than
## a player can, and never through a wall.

# A little faster than a player, to make up for late packets.
const _CATCHING_UP := 1.25
const _LOST_METERS := 2.0
const _LOST_SECONDS := 1.0

var actor := ""
var facing := Vector3.FORWARD

var _claimed := Vector3.ZERO
var _apart_seconds := 0.0


func _physics_process(delta: float) -> void:
	var gap := _claimed - position
	walk((Vector3(gap.x, 0.0, gap.z) / delta).limit_length(SPEED * _CATCHING_UP), delta)
	_apart_seconds = _apart_seconds + delta if gap.length() > _LOST_METERS else 0.0


func claim(feet: Vector3, view: Vector3) -> void:
	if feet.is_finite() and view.is_finite():
		_claimed = position + (feet - position).limit_length(100.0)
		facing = view.normalized()


## True once for each time that the player must be put back.
func has_lost_its_player() -> bool:
	if _apart_seconds < _LOST_SECONDS:
		return false
	_apart_seconds = 0.0
	return true
