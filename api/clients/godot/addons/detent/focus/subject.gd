extends RefCounted
## An object, as the focus knows it.

const Json := preload("../json.gd")
const Place := preload("place.gd")

var object: DetentObject
var places: Array[Place] = []
var reach := 0.0
var marker_range := 0.0
var focus_bias := 0.0
var needs_sight := true
var is_for_touch := false
var is_gone := false
## The last gather that met it, and the last that kept it.
var met_in := 0
var kept_in := -1


## A place that stays keeps its identity, so that a redefinition does not move the focus.
## [param description] is the entry, or what "get" gave in its place.
func describe(description: Dictionary) -> void:
	reach = Json.number(description, "range")
	marker_range = Json.number(description, "markerRange")
	focus_bias = Json.number(description, "focusBias")
	needs_sight = Json.flag(description, "lineOfSight", true)
	is_for_touch = Json.flag(description, "touch")
	var points := Json.records(description, "points")
	var into_frame := Json.frame(description).inverse() if points else Transform3D.IDENTITY
	var earlier := places
	places = []
	for index in range(-1 if description.has("position") else 0, points.size()):
		var place := _place_among(earlier, index)
		var source := description if index < 0 else points[index]
		place.point = "" if index < 0 else Json.text(source, "id")
		place.offset = Vector3.ZERO if index < 0 else into_frame * Json.vector(source, "position")
		place.is_listed = source.has("priority") or not (points or description.has("detail"))
		place.listed_priority = Json.integer(source, "priority")
		place.heard = null
		places.append(place)


## It and its places hold each other, so they are freed only after this.
func release() -> void:
	is_gone = true
	places = []


func _place_among(earlier: Array[Place], index: int) -> Place:
	for place in earlier:
		if place.index == index:
			return place
	var place := Place.new()
	place.subject = self
	place.index = index
	return place
