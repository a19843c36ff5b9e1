@tool
## Turns what is set in the inspector into the fields of a world document. A field that is at its
## default is left out, so that a preset's own value stands.

# By property: the field's name, and its default.
const _PLAIN: Dictionary[String, Array] = {
	"title": ["name", ""],
	"prompt": ["prompt", "Interact"],
	"starts_enabled": ["enabled", true],
	"starts_open": ["open", false],
	"starts_locked": ["locked", false],
	"auto_close_ms": ["autoCloseMs", 0],
	"travel_ms": ["travelMs", 0],
	"positions": ["positions", 2],
	"initial": ["initial", 0],
	"step": ["step", 1],
	"once_taken": ["mode", "respawn"],
	"respawn_ms": ["respawnMs", 10000],
	"binding": ["binding", "interact"],
	"reach": ["range", 2.5],
	"hold_ms": ["holdMs", 0],
	"taps": ["taps", 1],
	"cooldown_ms": ["cooldownMs", 0],
	"claim": ["claim", "exclusive"],
	"denied_text": ["deniedText", ""],
	"item": ["item", ""],
	"touch": ["touch", false],
}


## All but its place.
static func of_interactable(node: DetentInteractable) -> Dictionary:
	var fields := {"id": node.object_id(), "preset": node.preset.strip_edges()}
	for property in _PLAIN:
		var value: Variant = node.get(property)
		if value is String:
			value = str(value).strip_edges()
		if node.uses(property) and value != _PLAIN[property][1]:
			fields[_PLAIN[property][0]] = value
	if node.holders > 1:
		fields["coop"] = {"min": node.holders}
	if node.requires_tag.strip_edges():
		fields["requires"] = {"tag": node.requires_tag.strip_edges()}
	if node.tags:
		fields["tags"] = Array(node.tags).map(func(tag: String) -> String: return tag.strip_edges())
	if node.area_size:
		fields["area"] = {"size": node.area_size.abs()}
	var cost := []
	for tag in node.cost:
		cost.append({"tag": tag.strip_edges(), "count": node.cost[tag]})
	if cost:
		fields["cost"] = cost
	var effects := []
	for tag in node.gives:
		effects.append({"do": "add_tag", "tag": tag.strip_edges(), "amount": node.gives[tag]})
	for effect in node.effects:
		if effect:
			effects.append(_of_effect(effect))
	if effects:
		fields["effects"] = effects
	return with_more(fields, node.more_fields)


## Adds the fields that were typed as JSON. Records are merged, and lists are joined.
static func with_more(fields: Dictionary, typed: String) -> Dictionary:
	var parser := JSON.new()
	if typed.strip_edges() and parser.parse(_braced(typed)) == OK:
		var more: Dictionary = parser.data
		_merge(fields, more)
	return fields


## What is wrong with fields that were typed as JSON, if anything.
static func fault_in(typed: String) -> String:
	var parser := JSON.new()
	if parser.parse(_braced(typed)) == OK:
		return ""
	return "More Fields is not JSON, at line %d: %s." % [parser.get_error_line() + 1, parser.get_error_message()]


static func _braced(typed: String) -> String:
	return typed if typed.strip_edges().begins_with("{") else "{%s}" % typed


static func _merge(fields: Dictionary, more: Dictionary) -> void:
	for key: String in more:
		if fields.get(key) is Dictionary and more[key] is Dictionary:
			var inner: Dictionary = fields[key]
			var more_inner: Dictionary = more[key]
			_merge(inner, more_inner)
		elif fields.get(key) is Array and more[key] is Array:
			fields[key] += more[key]
		else:
			fields[key] = more[key]


static func _of_effect(effect: DetentEffect) -> Dictionary:
	var fields := {"on": effect.on, "do": effect.action}
	if effect.uses("compared_with"):
		fields["when"] = {effect.only_when.to_camel_case(): effect.compared_with}
	for property: String in ["target", "target_tag", "tag"]:
		var text := str(effect.get(property)).strip_edges()
		if effect.uses(property) and text:
			fields[property.to_camel_case()] = text
	if effect.uses("amount") and effect.amount != 0:
		fields["value" if effect.action == "set" else "amount"] = effect.amount
	if effect.uses("position"):
		fields["position"] = effect.position
	if effect.uses("duration_ms"):
		fields["durationMs" if effect.action == "move" else "ms"] = effect.duration_ms
	if effect.after_ms > 0:
		fields["afterMs"] = effect.after_ms
	return with_more(fields, effect.more_fields)
