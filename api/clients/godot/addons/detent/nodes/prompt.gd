@tool
@icon("../editor/icon.svg")
class_name DetentPrompt
extends Control
## Draws an interactor's prompt over its focus, and a dot on each object that is near.
##
## It shows the key, a hold's gauge, the price, the place in a queue, and why a press is refused.
## It takes its font from the theme. For a look of your own, read the same from the interactor.

const Json := preload("../json.gd")
const Gauge := preload("gauge.gd")
const Words := preload("prompt_text.gd")

const _COMPLAINT_MS := 1800.0
const _SHAKE_MS := 300.0
const _DOT_SIDE := 14.0
const _CARD_OFFSET := Vector2(0.0, 28.0)

## If it is empty, the one that this node is under.
@export var interactor: DetentInteractor:
	set(chosen):
		interactor = chosen
		update_configuration_warnings()
@export var shows_markers := true
@export var accent := Color(0.45, 0.92, 1.0)
@export var price_color := Color(1.0, 0.82, 0.35)
@export var refusal_color := Color(1.0, 0.45, 0.4)
@export var background := Color(0.04, 0.05, 0.08, 0.86)

var _card := PanelContainer.new()
var _title := _new_label(14)
var _list := VBoxContainer.new()
var _note := _new_label(16)
var _banner := _new_label(18)
var _rows: Array[Row] = []
var _dot := GradientTexture2D.new()
var _has_dots := false
var _is_stale := true
var _complaint := ""
var _complained_at := -INF


class Row:
	extends HBoxContainer
	var gauge := Gauge.new()
	var action := DetentPrompt._new_label(20)
	var price := DetentPrompt._new_label(18)

	func _init() -> void:
		add_theme_constant_override(&"separation", 12)
		mouse_filter = Control.MOUSE_FILTER_IGNORE
		for part: Control in [gauge, action, price]:
			add_child(part)


func _init() -> void:
	mouse_filter = Control.MOUSE_FILTER_IGNORE
	var column := VBoxContainer.new()
	for part: Control in [_title, _list, _note]:
		column.add_child(part)
	_card.add_child(column)
	for part: Control in [_card, column, _list]:
		part.mouse_filter = Control.MOUSE_FILTER_IGNORE
	for part: Control in [_card, _banner]:
		part.hide()
		add_child(part)


func _ready() -> void:
	if Engine.is_editor_hint():
		set_process(false)
		return
	set_anchors_and_offsets_preset(Control.PRESET_FULL_RECT)
	_dress()
	if not interactor:
		interactor = get_parent() as DetentInteractor
	if not interactor:
		push_warning("Detent: put %s under a DetentInteractor, or set its interactor." % get_path())
		set_process(false)
		return
	interactor.changed.connect(func() -> void: _is_stale = true)
	interactor.focus_changed.connect(_complain.bind("").unbind(1))
	interactor.refused.connect(func(answer: DetentAnswer) -> void: _complain(Words.refusal_of(answer)))
	interactor.cancelled.connect(func(run: DetentRun) -> void: _complain(Words.cancel_of(run)))


func _process(_delta: float) -> void:
	if not is_instance_valid(interactor) or not interactor.finder:
		return
	var since_complaint := DetentClock.local_ms() - _complained_at
	if _complaint and since_complaint > _COMPLAINT_MS:
		_complain("")
	if _is_stale:
		_is_stale = false
		_write()
	if _has_dots or (shows_markers and interactor.finder.visible):
		queue_redraw()
	var camera := get_viewport().get_camera_3d()
	if not _card.visible or not camera:
		return
	if interactor.commands:
		_rows[interactor.selected].gauge.progress = interactor.progress()
	var shake := sin(since_complaint * 0.06) * 6.0 * maxf(1.0 - since_complaint / _SHAKE_MS, 0.0)
	var top := _on_screen(camera) + _CARD_OFFSET + Vector2(shake if _complaint else 0.0, 0.0)
	var corner := top - Vector2(_card.size.x / 2.0, 0.0)
	_card.position = corner.min(size - _card.size).max(Vector2.ZERO).round()


func _draw() -> void:
	_has_dots = false
	var camera := get_viewport().get_camera_3d()
	if not shows_markers or not camera or not is_instance_valid(interactor) or not interactor.finder:
		return
	var finder := interactor.finder
	for object in finder.visible:
		var is_focus := object == finder.object
		var at := finder.position if is_focus else object.transform.origin
		if (is_focus or object.has_position) and not camera.is_position_behind(at):
			var side := Vector2.ONE * (_DOT_SIDE * 1.5 if is_focus else _DOT_SIDE)
			var color := accent if is_focus else Color(1.0, 1.0, 1.0, 0.6)
			draw_texture_rect(_dot, Rect2(camera.unproject_position(at) - side / 2.0, side), false, color)
			_has_dots = true


func _get_configuration_warnings() -> PackedStringArray:
	if interactor or get_parent() is DetentInteractor:
		return []
	return ["Put it under a DetentInteractor, or set its Interactor."]


## All that it shows just now, for a screen reader or a test.
func lines() -> PackedStringArray:
	var shown: PackedStringArray = [_banner.text]
	if _card.visible:
		shown.append(_title.text)
		for row in _rows.slice(0, interactor.commands.size()) as Array[Row]:
			shown.append(("[%s] %s %s" % [row.gauge.key, row.action.text, row.price.text]).strip_edges())
		shown.append(_note.text)
	return Array(shown).filter(func(line: String) -> bool: return not line.is_empty())


# A run whose object is no longer the focus, such as a place in a queue, stays in the middle.
func _on_screen(camera: Camera3D) -> Vector2:
	var finder := interactor.finder
	if finder.object and not camera.is_position_behind(finder.position):
		return camera.unproject_position(finder.position)
	return size / 2.0


func _complain(text: String) -> void:
	_complaint = text
	_complained_at = DetentClock.local_ms()
	_is_stale = true


func _write() -> void:
	var commands := interactor.commands
	_set_text(_banner, Words.outage_of(interactor.connection.status), refusal_color)
	_set_text(_title, _title_text(), Color(1.0, 1.0, 1.0, 0.6))
	while _rows.size() < commands.size():
		_rows.append(Row.new())
		_list.add_child(_rows[-1])
	for index in _rows.size():
		_rows[index].visible = index < commands.size()
		if index < commands.size():
			_write_row(_rows[index], commands[index], index == interactor.selected)
	_list.visible = not commands.is_empty()
	var command := commands[interactor.selected] if commands else null
	if _complaint:
		_set_text(_note, _complaint, refusal_color)
	elif interactor.run:
		_set_text(_note, Words.state_of(interactor.run), accent)
	else:
		_set_text(_note, tr(command.text) if command and not interactor.can_use(command) else "", refusal_color)
	_card.visible = _list.visible or _note.visible
	_card.reset_size()


func _title_text() -> String:
	if not interactor.focus:
		return ""
	var text := tr(Json.text(interactor.focus.entry, "name"))
	var surface := interactor.finder.surface
	if surface and (surface.pages > 1 or surface.commands.size() > 1):
		var page := " %d/%d" % [surface.page, surface.pages] if surface.pages > 1 else ""
		text += "  [%s]%s" % [Words.key_of(DetentInteractor.NEXT_ACTION), page]
	return text.strip_edges()


func _write_row(row: Row, command: DetentCommand, is_selected: bool) -> void:
	var is_open := interactor.can_use(command) or interactor.run != null
	row.modulate.a = 1.0 if is_selected else 0.5
	row.gauge.key = Words.key_of(command.binding)
	row.gauge.color = accent if is_open else Color.GRAY
	if not is_selected:
		row.gauge.progress = 0.0
	_set_text(row.action, Words.action_of(command), Color.WHITE if is_open else Color.GRAY)
	_set_text(row.price, Words.price_of(command), price_color)


func _dress() -> void:
	var style := StyleBoxFlat.new()
	style.bg_color = background
	style.set_corner_radius_all(10)
	style.set_content_margin_all(10.0)
	style.content_margin_left = 14.0
	style.content_margin_right = 18.0
	_card.add_theme_stylebox_override(&"panel", style)
	_banner.add_theme_stylebox_override(&"normal", style)
	_banner.set_anchors_and_offsets_preset(Control.PRESET_CENTER_TOP, Control.PRESET_MODE_MINSIZE, 90)
	_banner.grow_horizontal = Control.GROW_DIRECTION_BOTH
	_dot.fill = GradientTexture2D.FILL_RADIAL
	_dot.fill_from = Vector2(0.5, 0.5)
	_dot.fill_to = Vector2(1.0, 0.5)
	_dot.gradient = Gradient.new()
	_dot.gradient.offsets = [0.45, 0.6, 1.0]
	_dot.gradient.colors = [Color.WHITE, Color(0.0, 0.0, 0.0, 0.5), Color(0.0, 0.0, 0.0, 0.0)]


static func _set_text(label: Label, text: String, color: Color) -> void:
	label.text = text
	label.visible = not text.is_empty()
	label.self_modulate = color


static func _new_label(font_size: int) -> Label:
	var label := Label.new()
	label.add_theme_font_size_override(&"font_size", font_size)
	label.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	return label
