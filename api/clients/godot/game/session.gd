extends Node
## All that the game's server and its players say to each other. Presses are not among it: a player
## sends those straight to Detent, under its own token.

signal seat_wanted(peer: int, actor: String)
signal place_claimed(peer: int, feet: Vector3, facing: Vector3)

signal seated(actor: String, feet: Vector3, detent_url: String)
signal token_granted(token: String)
signal corrected(feet: Vector3)
signal player_seen(actor: String, feet: Vector3, facing: Vector3)
signal player_left(actor: String)
signal bags_told(bags: Dictionary)


@rpc("any_peer", "reliable")
func ask_for_seat(actor: String) -> void:
	seat_wanted.emit(multiplayer.get_remote_sender_id(), actor)


@rpc("any_peer", "unreliable_ordered")
func claim_place(feet: Vector3, facing: Vector3) -> void:
	place_claimed.emit(multiplayer.get_remote_sender_id(), feet, facing)


@rpc("authority", "reliable")
func seat(actor: String, feet: Vector3, detent_url: String) -> void:
	seated.emit(actor, feet, detent_url)


@rpc("authority", "reliable")
func grant_token(token: String) -> void:
	token_granted.emit(token)


@rpc("authority", "reliable")
func correct(feet: Vector3) -> void:
	corrected.emit(feet)


@rpc("authority", "unreliable_ordered")
func show_player(actor: String, feet: Vector3, facing: Vector3) -> void:
	player_seen.emit(actor, feet, facing)


@rpc("authority", "reliable")
func hide_player(actor: String) -> void:
	player_left.emit(actor)


@rpc("authority", "reliable")
func tell_bags(bags: Dictionary) -> void:
	bags_told.emit(bags)
