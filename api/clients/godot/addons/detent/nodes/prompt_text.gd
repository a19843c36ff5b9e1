extends RefCounted
## What a prompt says, apart from how it looks. Every text goes through the game's translations.

const Json := preload("../json.gd")

## Why a run was cancelled. The player's own letting go needs no words.
const _CANCELS: Dictionary[String, String] = {
	"out_of_range": "Too far",
	"moved": "Keep still",
	"lost": "No longer available",
	"could_not_reach": "Could not reach",
	"timed_out": "Timed out",
}


static func key_of(action: StringName) -> String:
	if not InputMap.has_action(action) or InputMap.action_get_events(action).is_empty():
		return "?"
	var event := InputMap.action_get_events(action)[0]
	if event is InputEventKey:
		var key := event as InputEventKey
		if key.keycode == KEY_NONE and DisplayServer.get_name() in ["X11", "Wayland", "Windows", "macOS"]:
			return OS.get_keycode_string(DisplayServer.keyboard_get_label_from_physical(key.physical_keycode))
		return key.as_text_keycode() if key.keycode != KEY_NONE else key.as_text_physical_keycode()
	if event is InputEventMouseButton:
		return "M%d" % (event as InputEventMouseButton).button_index
	if event is InputEventJoypadButton:
		var button := (event as InputEventJoypadButton).button_index
		return "ABXY"[button] if button <= JOY_BUTTON_Y else str(button)
	return event.as_text().get_slice(" ", 0)


static func action_of(command: DetentCommand) -> String:
	var verb := _translated(command.prompt)
	return _translated("Hold: %s") % verb if command.pattern == "hold" else verb


static func price_of(command: DetentCommand) -> String:
	var parts: PackedStringArray = []
	for tag in command.cost:
		parts.append("%d %s" % [command.cost[tag], _translated(tag)])
	return " + ".join(parts)


## Where the actor's run stands, or empty if the gauge says it all.
static func state_of(run: DetentRun) -> String:
	if run.stage == "queued":
		return _translated("Place %d in the queue") % run.place
	if run.stage == "turn":
		return _translated("Your turn")
	if run.lacks_holders():
		return _translated("Waiting for another player")
	if run.stage == "input" and run.body.has("holders"):
		return _translated("%d holding") % Json.integer(run.body, "holders")
	if run.stage == "input" and not run.is_held():
		return "%d / %d" % [Json.integer(run.body, "taps"), Json.integer(run.body, "tapsNeeded")]
	return ""


static func refusal_of(answer: DetentAnswer) -> String:
	return _translated("No answer from the server" if answer.failed else answer.text)


static func cancel_of(run: DetentRun) -> String:
	return _translated(_CANCELS[run.reason]) if _CANCELS.has(run.reason) else ""


static func outage_of(status: DetentConnection.Status) -> String:
	if status == DetentConnection.Status.LIVE:
		return ""
	return _translated("Not connected" if status == DetentConnection.Status.CLOSED else "Connecting…")


static func _translated(text: String) -> String:
	return TranslationServer.translate(text)
