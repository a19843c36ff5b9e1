extends RefCounted
## An object's own position, or one of its points.

const Subject := preload("subject.gd")

var subject: Subject
## Among the points, or -1 for the object itself.
var index := -1
var point := ""
## In its object's frame, and in the world.
var offset := Vector3.ZERO
var position := Vector3.ZERO
var cell := Vector4i.MAX
## The entry tells of a command here, and this is the best one's priority.
var is_listed := false
var listed_priority := 0

# How it stands in this frame.
var distance := INF
var cosine := NAN
## The cosine, or the weighted score.
var aim := NAN
var priority := 0
var is_usable := false

# The last trace.
var traced_at := -INF
var is_clear := false

var heard: Hearsay


## What the last surface said, and what that was true of.
class Hearsay:
	var has_command := false
	var is_usable := false
	var priority := 0
	var serial := 0
	var era := 0
	var expires_at := INF
