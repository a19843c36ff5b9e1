extends SceneTree
## Takes the steps of the shared vectors. Each line of input names a file of steps, and what they print
## is one line of output. tests/clients/drivers.mjs is the model.

const Json = preload("res://addons/detent/json.gd")

var mirror: DetentMirror
var finder: DetentFocus
var printed = []
var mark = 0


func _initialize():
	var path = OS.read_string_from_stdin().strip_edges()
	while path:
		print(JSON.stringify(run(JSON.parse_string(FileAccess.get_file_as_string(path)))))
		path = OS.read_string_from_stdin().strip_edges()
	quit()


func run(steps):
	mirror = DetentMirror.new()
	mirror.defined.connect(func(it): say(["defined", it.id, it.kind]))
	mirror.value_changed.connect(func(it, previous, first): say(["value", it.id, previous, it.value, "first" if first else "change"]))
	mirror.phase_changed.connect(func(it, previous, first): say(["phase", it.id, previous, it.phase, "first" if first else "change"]))
	mirror.removed.connect(func(it, _cause): say(["removed", it.id]))
	mirror.synced.connect(func(_runs): say(["snapshot"]))
	mirror.event_applied.connect(say_event)
	var all = []
	for step in steps:
		printed = []
		call("do_" + step.do, step)
		all.append(printed)
	return all


func say(words):
	printed.append(" ".join(words.map(func(it): return str(it).trim_suffix(".0") if it is float else str(it))))


func say_event(event):
	say(["event", event.type])
	for list in [["items", "item"], ["cost", "tag"], ["counts", "tag"]]:
		var counts = Json.counts(event, list[0], list[1])
		for name in counts:
			say([list[0], name, counts[name]])
	if event.type == "blocker":
		say(["blocker", event.id])


func do_feed(step):
	mirror.feed(step.message, step.at)


func do_mark(_step):
	mark = mirror.mark


func do_answer(step):
	mirror.apply_answer(step.message, mark)


func do_ask(step):
	say([mirror.time_request(step.at)])


func do_cursor(_step):
	say(["cursor", mirror.cursor if mirror.cursor else "none"])


func do_now(step):
	var now = mirror.clock.now(step.at)
	say(["now", "none" if is_nan(now) else str(now).trim_suffix(".0")])


func do_countdown(step):
	say(["countdown", mirror.countdown(DetentObject.new(step.message), step.at)])


func do_decode(step):
	var it = DetentObject.new(step)
	var door = ["open" if it.is_open() else "closed", "locked" if it.is_locked() else "unlocked"]
	var pickup = ["taken" if it.is_taken() else "there", it.times_taken()]
	say(["door %s %s, lever %d, pickup %s %d" % (door + [it.lever_position()] + pickup)])


func do_begin(_step):
	finder = DetentFocus.new(mirror)
	finder.actor = "ada"


func do_tell(step):
	finder.answer(step.get("message", {}), step.at)


func do_turn(step):
	finder.turn_to(step.page)


func do_question(step):
	var asked = finder.question(step.at)
	var words = ["ask", asked.get("op", "nothing")] + ([asked.object] if asked.has("object") else [])
	say(words + ([asked.point if asked.point else "-", asked.page] if asked.has("page") else []))


func do_look(step):
	var can_see = func(_eye, _point, object): return object.id not in step.get("unseen", [])
	var eye = vector(step.pose.get("eye", step.pose.position))
	mirror.advance(step.at)
	finder.look(eye, vector(step.pose.get("facing", [0, 0, 0])), can_see, step.at)
	var place = (finder.object.id if finder.object else "-") + ("/" + finder.point if finder.point else "")
	var visible = ",".join(finder.visible.map(func(it): return it.id))
	say(["focus", place, "visible", visible if visible else "-"] + (["pending"] if finder.is_pending else []))
	if finder.surface:
		say(["surface", finder.surface.layout])


func do_track(_step):
	pass


func do_where(step):
	mirror.advance(step.at)
	var it = mirror.objects[step.object]
	if not it.has_position:
		say(["where", "nowhere"])
		return
	var turn = it.transform.basis.get_rotation_quaternion()
	var at = it.transform.origin
	say(["where", at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w, it.carrier if it.carrier else "-"])


func vector(parts):
	return Vector3(parts[0], parts[1], parts[2] if parts.size() > 2 else 0)
