extends RefCounted
## Finds the places near an eye. A place lies in a cell that is at least twice as wide as the
## distance from which it shows. So a search looks at eight cells of each size in use, and a far
## marker widens no other's search.

const Place := preload("place.gd")
const Subject := preload("subject.gd")

## A marker that is visible stays so until it is this many times its range away.
const MARKER_SLACK := 1.1

const _CORNERS: Array[Vector4i] = [
	Vector4i(0, 0, 0, 0), Vector4i(1, 0, 0, 0), Vector4i(0, 1, 0, 0), Vector4i(1, 1, 0, 0),
	Vector4i(0, 0, 1, 0), Vector4i(1, 0, 1, 0), Vector4i(0, 1, 1, 0), Vector4i(1, 1, 1, 0),
]

## The profile's.
var radius: float

var _cells: Dictionary[Vector4i, Array] = {}
# By level, the furthest from which any of its places shows.
var _reaches: Dictionary[int, float] = {}


func _init(usual_radius: float) -> void:
	radius = usual_radius


## Adds an object, or follows it to where it is now.
func put(subject: Subject) -> void:
	var object := subject.object
	# Only the game knows where a carrier is.
	if object.carrier or object.kind == "zone":
		remove(subject)
		return
	var reach := subject.marker_range * MARKER_SLACK if subject.marker_range else radius
	var level := ceili(log(reach / radius) / log(2.0))
	var size := _size_of(level)
	_reaches[level] = maxf(reach, _reaches[level] if _reaches.has(level) else 0.0)
	for place in subject.places:
		place.position = object.transform * place.offset
		var cell := _cell_of(place.position / size, level)
		if cell != place.cell:
			_take_out(place)
			place.cell = cell
			if not _cells.has(cell):
				_cells[cell] = []
			_cells[cell].append(place)


func remove(subject: Subject) -> void:
	for place in subject.places:
		_take_out(place)


## Each object that could show from the eye, some that could not, and some twice.
func search(eye: Vector3) -> Array[Subject]:
	var found: Array[Subject] = []
	for level in _reaches:
		var first := _cell_of(eye / _size_of(level) - Vector3(0.5, 0.5, 0.5), level)
		var limit := pow(_reaches[level] * 1.001, 2.0)
		for corner in _CORNERS:
			if not _cells.has(first + corner):
				continue
			for place: Place in _cells[first + corner]:
				if eye.distance_squared_to(place.position) <= limit:
					found.append(place.subject)
	return found


func _take_out(place: Place) -> void:
	if _cells.has(place.cell):
		_cells[place.cell].erase(place)
		if _cells[place.cell].is_empty():
			_cells.erase(place.cell)
	place.cell = Vector4i.MAX


func _size_of(level: int) -> float:
	return radius * 2.002 * pow(2.0, level)


static func _cell_of(scaled: Vector3, level: int) -> Vector4i:
	return Vector4i(floori(scaled.x), floori(scaled.y), floori(scaled.z), level)
