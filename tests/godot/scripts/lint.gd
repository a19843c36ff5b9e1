extends SceneTree
## Compiles the scripts under each folder that is named, with the analyzer's warnings as errors.
## Those about types do not apply under res://tests.

const WARNINGS = "debug/gdscript/warnings/"
const WARN = 1
const FAIL = 2


func _initialize():
	var settings = ProjectSettings.get_property_list().map(func(it): return it.name)
	settings = settings.filter(func(it): return it.begins_with(WARNINGS) and is_same(ProjectSettings.get(it), WARN))
	for folder in OS.get_cmdline_user_args():
		for setting in settings:
			var is_of_types = setting.contains("/unsafe_") or setting.contains("/untyped_")
			ProjectSettings.set_setting(setting, 0 if is_of_types and folder == "res://tests" else FAIL)
		# The analyzer takes up the settings between frames.
		await process_frame
		await process_frame
		for path in scripts_under(folder):
			var script = ResourceLoader.load(path)
			print(path, " is fit" if script and script.can_instantiate() else " is unfit")
	quit()


func scripts_under(folder):
	var found = []
	for file in DirAccess.get_files_at(folder):
		if file.ends_with(".gd"):
			found.append(folder.path_join(file))
	for inner in DirAccess.get_directories_at(folder):
		found += scripts_under(folder.path_join(inner))
	return found
