extends SceneTree
## For the benchmark: a player walks and looks about among doors, each of which has a node. It prints
## the main thread's CPU time in a frame, less that of the same walk before the add-on is switched on.

const SPACING = 2.0
# With the margin that the service adds to it, this keeps just over 300 doors in view.
const VIEW = 14.5
const CIRCLE = 20.0
const PACE = 5.0

var level = Node3D.new()
var connection = DetentConnection.new()
var camera = Camera3D.new()
var middle: Vector3
var counts = {"changes": 0, "focuses": 0}
var least_in_view = INF


func _initialize():
	var args = OS.get_cmdline_user_args()
	var seconds = args[2].to_int()
	connection.url = args[0]
	connection.world = "w0"
	connection.actor = "ada"
	connection.opens_on_ready = false
	connection.view_distance = VIEW
	level.add_child(connection)
	level.add_child(camera)
	build(args[1].to_int())
	root.add_child(level)
	await process_frame
	connection.process_mode = Node.PROCESS_MODE_DISABLED
	await walk(1)
	var bare = await walk(seconds / 2.0)

	connection.process_mode = Node.PROCESS_MODE_ALWAYS
	print(JSON.stringify({"circle": {"x": middle.x, "z": middle.z, "radius": CIRCLE, "pace": PACE}}))
	var hand = DetentInteractor.new()
	hand.reports_pose = false
	hand.add_child(DetentPrompt.new())
	camera.add_child(hand)
	connection.open()
	while connection.status != DetentConnection.Status.LIVE:
		await process_frame
	print("ready")
	await walk(3)
	hand.focus_changed.connect(func(_object): counts.focuses += 1)
	connection.mirror.value_changed.connect(func(_object, _previous, first): counts.changes += int(not first))
	least_in_view = INF
	var full = await walk(seconds)
	counts.merge({"us": mean(full) - mean(bare), "p99Us": full[full.size() * 0.99] - mean(bare), "bareUs": mean(bare)})
	counts.p50Us = full[full.size() * 0.5] - bare[bare.size() * 0.5]
	print(JSON.stringify(counts.merged({"inView": least_in_view})))
	quit()


func build(count):
	var side = ceili(sqrt(count))
	var shape = BoxShape3D.new()
	shape.size = Vector3(1, 2, 0.1)
	middle = Vector3(side * SPACING / 2, 1.6, side * SPACING / 2)
	for i in count:
		var body = StaticBody3D.new()
		body.name = "d%d" % i
		body.position = Vector3(i % side * SPACING, 1, floorf(i / float(side)) * SPACING)
		body.add_child(CollisionShape3D.new())
		body.get_child(0).shape = shape
		body.add_child(DetentInteractable.new())
		level.add_child(body)


## The microseconds of each frame, sorted.
func walk(seconds):
	var frames = []
	await process_frame
	var before = cpu_us()
	for _frame in seconds * 60:
		var angle = fmod(Time.get_unix_time_from_system() * PACE / CIRCLE, TAU)
		camera.position = middle + Vector3(cos(angle), 0, sin(angle)) * CIRCLE
		camera.rotation.y = PI - angle + sin(angle * 8)
		least_in_view = minf(least_in_view, connection.mirror.objects.size())
		await physics_frame
		var now = cpu_us()
		frames.append(now - before)
		before = now
	frames.sort()
	return frames


# The kernel brings it up to date when the thread sleeps, which it does after each frame.
func cpu_us():
	return FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ).get_line().get_slice(" ", 0).to_int() / 1000.0


func mean(numbers):
	return numbers.reduce(func(sum, it): return sum + it) / numbers.size()
