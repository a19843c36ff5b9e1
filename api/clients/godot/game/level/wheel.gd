extends Node3D
## Turns as far as the hold on an object has got, whoever is holding.

@export var source: DetentInteractable
@export var turns := 0.75

var _run: DetentRun


func _ready() -> void:
	source.run_changed.connect(_take_run)


func _process(delta: float) -> void:
	var share := 1.0 if source.value != 0 else 0.0
	if _run and share == 0.0:
		share = _run.progress(source.connection.mirror.clock)
	rotation.z = lerpf(rotation.z, -TAU * turns * share, 1.0 - exp(-12.0 * delta))


func _take_run(run: DetentRun) -> void:
	if run.stage == "input" or (_run and _run.id == run.id):
		_run = run
