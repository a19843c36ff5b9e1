class_name DetentClock
extends RefCounted
## Estimates world time. Local times are those of [method local_ms].

## A manual clock stands still between messages.
var is_manual := false

# World time minus local time. For a manual clock, world time.
var _offset := NAN
var _best_trip_ms := INF


static func local_ms() -> float:
	return Time.get_ticks_usec() / 1000.0


## World time, or NAN before the first sample.
func now(at_ms := local_ms()) -> float:
	return _offset if is_manual else _offset + at_ms


## What is left of a span: 0 if it has no end, and all of it while the time is unknown.
func countdown(start: float, end: float, at_ms := local_ms()) -> float:
	var length := maxf(end - start, 0.0)
	return length if is_nan(_offset) else clampf(end - now(at_ms), 0.0, length)


## Forgets all samples: after a reconnect the world, or the route to it, may be another.
func reset(manual: bool) -> void:
	is_manual = manual
	_offset = NAN
	_best_trip_ms = INF


## Takes a pushed time, which only proves that the world has got at least this far.
func observe(world_ms: float, received_ms: float) -> void:
	var offset := world_ms if is_manual else world_ms - received_ms
	if is_nan(_offset) or offset > _offset:
		_offset = offset


## Takes a round trip. The quickest one wins, until a later one proves that the clocks drifted.
func sample(world_ms: float, sent_ms: float, received_ms: float) -> void:
	if is_manual:
		observe(world_ms, received_ms)
		return
	var least := world_ms - received_ms
	var most := world_ms - sent_ms
	if _offset >= least and _offset <= most and received_ms - sent_ms > _best_trip_ms:
		return
	_offset = (least + most) / 2.0
	_best_trip_ms = received_ms - sent_ms
