class_name DetentFocus
extends RefCounted
## One actor's focus, worked out over a mirror in every frame. It does no I/O: send what
## [method question] gives, and pass the result to [method answer].

const Json := preload("../json.gd")
const Grid := preload("grid.gd")
const Place := preload("place.gd")
const Ranker := preload("ranker.gd")
const Subject := preload("subject.gd")

# So that a busy object cannot spend the player's rate.
const _QUESTION_GAP_MS := 100.0
const _AFTER_FAILURE_MS := 1000.0
const _STRIDE_METERS := 0.6

var actor := ""
## The world's, once they have come. Nothing is found until then.
var settings := {}

## What the actor would use.
var object: DetentObject
var point := ""
## Where that is.
var position := Vector3.ZERO
## The focus's, once the service has answered.
var surface: DetentSurface
## The objects that are worth a marker, nearest first.
var visible: Array[DetentObject] = []
## Some lines of sight are left for the next frame.
var is_pending := false

var _ranker := Ranker.new()
var _subjects: Dictionary[String, Subject] = {}
var _grid: Grid
var _near: Array[Place] = []
var _sifted_at := Vector3.INF
var _stride := 0.0
var _page := 1
# Counts the events that can outdate every surface.
var _era := 0
var _needs_settings := true
var _lacking_detail: Array[Subject] = []
# A place in range that only a new surface could bring forward.
var _doubted: Place
# Takes the answer to the question that is out.
var _awaiting := Callable()
var _quiet_until := -INF


func _init(mirror: DetentMirror) -> void:
	for id in mirror.objects:
		_define(mirror.objects[id])
	mirror.defined.connect(_define)
	mirror.placed.connect(_follow)
	mirror.phase_changed.connect(_sift_again_for.unbind(2))
	mirror.removed.connect(_remove)
	mirror.synced.connect(_doubt_settings.unbind(1))
	mirror.event_applied.connect(_take_event)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for id in _subjects:
			_subjects[id].release()


## Call it in every frame. [param can_see] takes the eye, a position and a [DetentObject], which
## itself must not stop the ray. It is called at most twice.
func look(eye: Vector3, facing: Vector3, can_see: Callable, local_ms: float) -> void:
	_ranker.now = local_ms
	if not _grid:
		return
	var before := _ranker.focus
	if _ranker.begin(eye, facing, _grid) or eye.distance_to(_sifted_at) > _stride:
		_sift(eye)
	_doubted = null
	for place in _near:
		if eye.distance_to(place.position) <= place.subject.reach:
			_judge(place)
	_ranker.choose(can_see)
	var chosen := _ranker.focus
	if chosen != before:
		surface = null
		_page = 1
	object = chosen.subject.object if chosen else null
	point = chosen.point if chosen else ""
	position = chosen.position if chosen else Vector3.ZERO
	is_pending = _ranker.is_pending


## Of the focus's surface, from 1. A new focus starts at the first.
func turn_to(page: int) -> void:
	_page = maxi(page, 1)
	_era += 1


## The operation to send now, or an empty one. There is no other until it has been answered.
func question(local_ms: float) -> Dictionary:
	if _awaiting.is_valid() or local_ms < _quiet_until:
		return {}
	var next := _next_question()
	if next:
		_quiet_until = local_ms + _QUESTION_GAP_MS
	return next


## [param body] is the service's answer, or its problem if the call failed.
func answer(body: Dictionary, local_ms: float) -> void:
	var take := _awaiting
	_awaiting = Callable()
	if not (body.has("settings") or body.has("surface") or body.has("object")):
		_needs_settings = _needs_settings or take == _take_settings
		_quiet_until = local_ms + _AFTER_FAILURE_MS
	elif take.is_valid():
		take.call(body, local_ms)


# Most frames then go through only the few places that one stride could bring within reach.
func _sift(eye: Vector3) -> void:
	_sifted_at = eye
	visible.clear()
	_near.clear()
	for candidate in _ranker.candidates:
		var subject := candidate.subject
		if subject.is_gone or subject.object.carrier or subject.object.phase == "disabled":
			continue
		visible.append(subject.object)
		for place in subject.places:
			if eye.distance_to(place.position) <= subject.reach + _stride * 1.01 and not subject.is_for_touch:
				_near.append(place)


func _sift_again_for(changed: DetentObject) -> void:
	if _subjects.has(changed.id) and _ranker.has_kept(_subjects[changed.id]):
		_sifted_at = Vector3.INF


# What a surface said stands until the next one comes, so that the prompt does not flicker. Only a
# rival whose state has changed is taken at face value again.
func _judge(place: Place) -> void:
	_ranker.locate(place)
	var judged := place.subject.object
	var heard := place.heard
	if heard and heard.has_command and heard.serial != judged.serial and place != _ranker.focus:
		heard = null
		place.heard = null
	var has_command := heard.has_command if heard else place.is_listed
	place.is_usable = heard.is_usable if heard else _seems_usable(judged)
	place.priority = heard.priority if heard else place.listed_priority
	if has_command:
		_ranker.contenders.append(place)
	if (heard.is_usable if heard else has_command) or not _is_outdated(place):
		return
	# The one that has waited longest goes first, so that each gets its turn.
	var rival := _doubted
	if not rival or (rival.heard and (not heard or heard.expires_at < rival.heard.expires_at)):
		_doubted = place


func _seems_usable(judged: DetentObject) -> bool:
	var is_locked := judged.kind == "door" and judged.is_locked()
	return judged.phase == "idle" and not is_locked and not (judged.kind == "pickup" and judged.is_taken())


func _is_outdated(place: Place) -> bool:
	var heard := place.heard
	if not heard or heard.serial != place.subject.object.serial:
		return true
	return heard.era != _era or heard.expires_at <= _ranker.now


func _next_question() -> Dictionary:
	if _needs_settings:
		_needs_settings = false
		_awaiting = _take_settings
		return {"op": "get_world"}
	var chosen := _ranker.focus
	if chosen and not chosen.subject.is_gone and (not surface or _is_outdated(chosen)):
		return _ask_for_surface(chosen, _page)
	if _lacking_detail:
		# To the back, so that one which always fails holds up no other.
		var subject: Subject = _lacking_detail.pop_front()
		_lacking_detail.append(subject)
		_awaiting = _take_detail.bind(subject, subject.object)
		return {"op": "get", "object": subject.object.id}
	if _doubted and not _doubted.subject.is_gone and _is_outdated(_doubted):
		return _ask_for_surface(_doubted, 1)
	return {}


func _ask_for_surface(place: Place, page: int) -> Dictionary:
	var asked := place.subject.object
	var heard := Place.Hearsay.new()
	heard.serial = asked.serial
	heard.era = _era
	_awaiting = _take_surface.bind(place, asked, page, heard)
	return {"op": "surface", "object": asked.id, "actor": actor, "point": place.point, "page": page}


func _take_settings(body: Dictionary, _local_ms: float) -> void:
	settings = Json.record(body, "settings")
	var meter := Json.number(settings, "unitsPerMeter", 100.0)
	_stride = _STRIDE_METERS * meter
	_ranker.tune(Json.record(settings, "detection"), meter)
	if _grid and _grid.radius == _ranker.radius:
		return
	var earlier := _grid
	_grid = Grid.new(_ranker.radius)
	for id in _subjects:
		if earlier:
			earlier.remove(_subjects[id])
		_grid.put(_subjects[id])


func _take_detail(body: Dictionary, _local_ms: float, subject: Subject, asked: DetentObject) -> void:
	if subject.object == asked and not subject.is_gone:
		_describe(subject, Json.record(body, "object"))


func _take_surface(
	body: Dictionary, local_ms: float, place: Place, asked: DetentObject, page: int, heard: Place.Hearsay
) -> void:
	if place.subject.object != asked:
		return
	var told := DetentSurface.new(Json.record(body, "surface"))
	heard.expires_at = local_ms + told.valid_ms
	_read_standing(place, told, heard)
	place.heard = heard
	if place == _ranker.focus and page == _page:
		surface = told


# A point's surface also has the object's general commands, which do not rank there. What the actor
# is in the middle of using counts as usable, so that the focus stays on it.
func _read_standing(place: Place, told: DetentSurface, heard: Place.Hearsay) -> void:
	var best: DetentCommand = null
	for command in told.commands:
		if not best and (place.index < 0 or command.point == place.point):
			best = command
	if told.page > 1 or (not best and told.has_more):
		heard.has_command = place.heard.has_command if place.heard else place.is_listed
		heard.is_usable = heard.has_command and place.is_usable
		heard.priority = place.priority
	elif best:
		var is_in_use := best.reason == "actor_busy" and told.busy_with == place.subject.object.id
		heard.has_command = true
		heard.is_usable = best.is_usable or is_in_use
		heard.priority = best.priority


# A snapshot may stand for a missed "world" event.
func _doubt_settings() -> void:
	_needs_settings = true


func _take_event(event: Dictionary) -> void:
	var is_of_world := Json.text(event, "type") == "world"
	_needs_settings = _needs_settings or is_of_world
	if is_of_world or (actor and Json.text(event, "actor") == actor):
		_era += 1


func _define(defined: DetentObject) -> void:
	if not _subjects.has(defined.id):
		_subjects[defined.id] = Subject.new()
	_subjects[defined.id].object = defined
	_describe(_subjects[defined.id], defined.entry)


func _describe(subject: Subject, description: Dictionary) -> void:
	if _grid:
		_grid.remove(subject)
	subject.describe(description)
	_follow(subject.object)
	_lacking_detail.erase(subject)
	if Json.flag(description, "detail"):
		_lacking_detail.append(subject)


func _follow(moved: DetentObject) -> void:
	if _grid and _subjects.has(moved.id):
		_grid.put(_subjects[moved.id])
		_sift_again_for(moved)


func _remove(gone: DetentObject, _cause: String) -> void:
	var subject: Subject = _subjects.get(gone.id)
	if not subject:
		return
	if _grid:
		_grid.remove(subject)
	_sift_again_for(gone)
	subject.release()
	_subjects.erase(gone.id)
	_lacking_detail.erase(subject)
