extends RefCounted
## The players' loot. A file stands in for your database. Godot cannot sync one to disk, so it
## survives a crash of the server, but perhaps not of the machine.

## By actor, the count of each item.
var by_actor := {}

var _path: String
# The set of the runs that are in the bags.
var _runs := {}


func _init(path: String) -> void:
	_path = path


## False if there is a file, but it is not ours.
func read() -> bool:
	if not FileAccess.file_exists(_path):
		return true
	var parsed: Variant = JSON.parse_string(FileAccess.get_file_as_string(_path))
	var saved: Dictionary = parsed if parsed is Dictionary else {}
	by_actor = saved.get("bags", {})
	_runs = saved.get("runs", {})
	return saved.has("runs")


## The items and their runs' ids are saved in one step, so a run that comes again is passed over.
func credit(runs: Array[DetentRun]) -> bool:
	for run in runs:
		if _runs.has(run.id):
			continue
		_runs[run.id] = true
		var bag: Dictionary = by_actor.get_or_add(run.actor, {})
		for item in run.items:
			bag[item] = bag.get(item, 0) + run.items[item]
	var draft := FileAccess.open(_path + ".new", FileAccess.WRITE)
	var text := JSON.stringify({"bags": by_actor, "runs": _runs})
	if not draft or not draft.store_string(text):
		return false
	draft.close()
	# A full disk shows only when the buffer is written out.
	var is_whole := FileAccess.get_file_as_string(_path + ".new") == text
	return is_whole and DirAccess.rename_absolute(_path + ".new", _path) == OK
