extends RefCounted
## Chooses a focus among places, step for step as the service does. The vectors hold it to that.

const Json := preload("../json.gd")
const Grid := preload("grid.gd")
const Place := preload("place.gd")
const Subject := preload("subject.gd")

const _TRACES_A_FRAME := 2
const _USUAL_RADIUS_METERS := 5.0
# So that a point exactly on the cone's edge is inside, although a Vector3 has only 32-bit floats.
const _EDGE_MARGIN := 2e-7

enum Sight { CLEAR, BLOCKED, UNTRACED }

var now := NAN
var radius := 0.0
## The nearest place of each object that the last gather kept, nearest first.
var candidates: Array[Place] = []
## The places that are located, in range, and have a command to show.
var contenders: Array[Place] = []
var focus: Place
## Traces ran out before the choice was certain.
var is_pending := false

var _eye := Vector3.ZERO
var _facing := Vector3.ZERO
var _gathers := 0
var _gathered_at := -INF
var _focused_at := NAN
var _lost_sight_at := INF
# Since when frames have been ending with traces still to do.
var _sweep_start := INF
var _traces := 0

var _units_per_meter := 1.0
var _cosine_min := 0.0
var _max_candidates := 0
var _gather_ms := 0.0
var _los_grace_ms := 0.0
var _min_hold_ms := 0.0
var _switch_margin := 0.0
var _is_weighted := false
var _distance_weight := 0.0
var _view_weight := 0.0


func tune(profile: Dictionary, units_per_meter: float) -> void:
	_units_per_meter = units_per_meter
	radius = Json.number(profile, "radius", _USUAL_RADIUS_METERS * units_per_meter)
	_cosine_min = cos(deg_to_rad(Json.number(profile, "coneDegrees", 120.0)) / 2.0) - _EDGE_MARGIN
	_max_candidates = Json.integer(profile, "maxCandidates", 16)
	_gather_ms = Json.number(profile, "gatherMs", 100.0)
	_los_grace_ms = Json.number(profile, "losGraceMs", 150.0)
	_min_hold_ms = Json.number(profile, "minHoldMs", 150.0)
	_switch_margin = Json.number(profile, "switchMargin", 0.01)
	_is_weighted = Json.text(profile, "ranking") == "weighted"
	_distance_weight = Json.number(profile, "distanceWeight", 0.05)
	_view_weight = Json.number(profile, "viewWeight", 1.0)
	_gathered_at = -INF


## Starts a frame at [member now]. True if it gathered, since the last gather was no longer fresh.
func begin(eye: Vector3, facing: Vector3, grid: Grid) -> bool:
	_eye = eye
	_facing = facing.normalized()
	contenders.clear()
	if now - _gathered_at < _gather_ms:
		return false
	_gathered_at = now
	_gathers += 1
	candidates.clear()
	for subject in grid.search(eye):
		if subject.met_in != _gathers and subject.object.phase != "disabled":
			_consider(subject)
	candidates.sort_custom(_is_nearer)
	candidates.resize(mini(candidates.size(), _max_candidates))
	for place in candidates:
		place.subject.kept_in = _gathers
	return true


func has_kept(subject: Subject) -> bool:
	return subject.kept_in == _gathers


func locate(place: Place) -> void:
	var toward := place.position - _eye
	place.distance = toward.length()
	place.cosine = minf(_facing.dot(toward) / place.distance, 1.0) if _facing and toward else 1.0
	place.aim = place.cosine
	if _is_weighted:
		var meters := place.distance / _units_per_meter
		place.aim = _view_weight * place.cosine - _distance_weight * meters + place.subject.focus_bias


func choose(can_see: Callable) -> void:
	_traces = 0
	is_pending = false
	if contenders.size() > 1:
		contenders.sort_custom(_ranks_higher)
	var chosen := _pick(can_see)
	if chosen != focus:
		focus = chosen
		_focused_at = now
		_lost_sight_at = INF
	_sweep_start = minf(_sweep_start, now) if is_pending else INF


func _consider(subject: Subject) -> void:
	subject.met_in = _gathers
	var slack := Grid.MARKER_SLACK if subject.kept_in == _gathers - 1 else 1.0
	var limit := subject.marker_range * slack if subject.marker_range else radius
	var best: Place = null
	for place in subject.places:
		locate(place)
		var shows := place.distance <= limit and place.cosine >= _cosine_min
		if shows and (not best or place.distance < best.distance):
			best = place
	if best:
		candidates.append(best)


func _is_nearer(a: Place, b: Place) -> bool:
	if a.distance != b.distance:
		return a.distance < b.distance
	return a.index < b.index if a.subject == b.subject else a.subject.object.id < b.subject.object.id


func _ranks_higher(a: Place, b: Place) -> bool:
	var standing := _by_standing(a, b)
	if standing != 0:
		return standing < 0
	return _is_nearer(a, b) if a.aim == b.aim else a.aim > b.aim


# The keys on which a rival takes the focus without waiting. Negative if `a` is ahead.
func _by_standing(a: Place, b: Place) -> int:
	if a.is_usable != b.is_usable:
		return -1 if a.is_usable else 1
	return 0 if _is_weighted else b.priority - a.priority


func _pick(can_see: Callable) -> Place:
	var current := focus if focus and contenders.has(focus) else null
	var is_clear := current != null and _look(current, can_see) == Sight.CLEAR
	_lost_sight_at = minf(_lost_sight_at, now) if current and not is_clear else INF
	var rival: Place = null
	for place in contenders:
		if place == current and is_clear:
			break
		var sight := Sight.BLOCKED if place == current else _look(place, can_see)
		if sight != Sight.BLOCKED:
			is_pending = sight == Sight.UNTRACED
			rival = null if is_pending else place
			break
	if not current or now - _lost_sight_at >= _los_grace_ms:
		return rival
	if rival and (_by_standing(rival, current) < 0 or (is_clear and _has_earned_focus(rival))):
		return rival
	return current


# While some traces are pending, what was found blocked stays so, or a slow game would trace the
# same two for ever.
func _look(place: Place, can_see: Callable) -> Sight:
	if not place.subject.needs_sight or not can_see.is_valid():
		return Sight.CLEAR
	var is_swept := place != focus and not place.is_clear and place.traced_at >= _sweep_start
	if now - place.traced_at >= _gather_ms and not is_swept:
		if _traces == _TRACES_A_FRAME:
			return Sight.UNTRACED
		_traces += 1
		place.is_clear = can_see.call(_eye, place.position, place.subject.object)
		place.traced_at = now
	return Sight.CLEAR if place.is_clear else Sight.BLOCKED


# With no facing every aim is equal, and the lead is then in metres.
func _has_earned_focus(rival: Place) -> bool:
	var lead := rival.aim - focus.aim
	if not _is_weighted and not _facing:
		lead = (focus.distance - rival.distance) / _units_per_meter
	return lead >= _switch_margin and now - _focused_at >= _min_hold_ms
