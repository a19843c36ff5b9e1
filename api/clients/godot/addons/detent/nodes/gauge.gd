extends Control
## A key's cap, in a ring that fills.

const _SIDE := 44.0
const _RING_WIDTH := 4.0

var key := "":
	set(name_of_key):
		key = name_of_key
		queue_redraw()
var color := Color.WHITE:
	set(chosen):
		color = chosen
		queue_redraw()
var progress := 0.0:
	set(share):
		if share != progress:
			progress = share
			queue_redraw()


func _init() -> void:
	custom_minimum_size = Vector2(_SIDE, _SIDE)
	size_flags_vertical = Control.SIZE_SHRINK_CENTER
	mouse_filter = Control.MOUSE_FILTER_IGNORE


func _draw() -> void:
	var center := size / 2.0
	var radius := (_SIDE - _RING_WIDTH) / 2.0
	draw_arc(center, radius, 0.0, TAU, 32, Color(color, 0.25), _RING_WIDTH, true)
	if progress > 0.0:
		draw_arc(center, radius, -PI / 2.0, TAU * progress - PI / 2.0, 32, color, _RING_WIDTH, true)
	var font := get_theme_default_font()
	var font_size := clampi(floori(54.0 / maxi(key.length(), 1)), 9, 20)
	var baseline := center.y + (font.get_ascent(font_size) - font.get_descent(font_size)) / 2.0
	draw_string(font, Vector2(0.0, baseline), key, HORIZONTAL_ALIGNMENT_CENTER, size.x, font_size, color)
