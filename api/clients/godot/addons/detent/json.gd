@tool
## Typed reads of parsed JSON. A member that is absent, or of another type, reads as its default.


static func text(from: Dictionary, key: String, usual := "") -> String:
	var member: Variant = from.get(key)
	return member if member is String else usual


static func number(from: Dictionary, key: String, usual := 0.0) -> float:
	var member: Variant = from.get(key)
	return member if member is float or member is int else usual


## Godot parses every number as a float.
static func integer(from: Dictionary, key: String, usual := 0) -> int:
	var member: Variant = from.get(key)
	return member if member is float or member is int else usual


static func flag(from: Dictionary, key: String, usual := false) -> bool:
	var member: Variant = from.get(key)
	return member if member is bool else usual


static func record(from: Dictionary, key: String) -> Dictionary:
	var member: Variant = from.get(key)
	return member if member is Dictionary else {}


static func records(from: Dictionary, key: String) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	var member: Variant = from.get(key)
	if member is Array:
		for item: Variant in member:
			if item is Dictionary:
				found.append(item)
	return found


static func texts(from: Dictionary, key: String) -> PackedStringArray:
	var member: Variant = from.get(key)
	return member if member is Array else []


## Reads a list such as [code][{"tag": "coin", "count": 3}][/code], by its member [param name].
static func counts(from: Dictionary, key: String, name: String) -> Dictionary[String, int]:
	var found: Dictionary[String, int] = {}
	for line in records(from, key):
		found[text(line, name)] = integer(line, "count", 1)
	return found


static func vector(from: Dictionary, key: String) -> Vector3:
	var parts := record(from, key)
	return Vector3(number(parts, "x"), number(parts, "y"), number(parts, "z"))


## Reads the members position and rotation. A child with only points has an origin instead.
static func frame(from: Dictionary) -> Transform3D:
	var found := Transform3D(Basis.IDENTITY, vector(from, "origin" if from.has("origin") else "position"))
	if from.has("rotation"):
		var axis := vector(from, "rotation")
		var turn := Quaternion(axis.x, axis.y, axis.z, number(record(from, "rotation"), "w", 1.0))
		found.basis = Basis(turn.normalized())
	return found


## Empty if the text is not a JSON object. Unlike [method JSON.parse_string], it logs nothing.
static func parse(source: String) -> Dictionary:
	var parser := JSON.new()
	return parser.data if parser.parse(source) == OK and parser.data is Dictionary else {}


## Vectors and quaternions are written as lists, at any depth.
static func write(value: Variant, indent := "") -> String:
	return JSON.stringify(_plain(value), indent, false)


static func _plain(value: Variant) -> Variant:
	if value is Vector3:
		var point: Vector3 = value
		return [snappedf(point.x, 1e-4), snappedf(point.y, 1e-4), snappedf(point.z, 1e-4)]
	if value is Quaternion:
		var turn: Quaternion = value
		return [turn.x, turn.y, turn.z, turn.w].map(snappedf.bind(1e-7))
	if value is Array:
		var items: Array = value
		return items.map(_plain)
	if value is Dictionary:
		var members := {}
		for key: Variant in value:
			members[key] = _plain(value[key])
		return members
	return value
