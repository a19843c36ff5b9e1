@tool
extends RefCounted
## Turns collision shapes into blockers. Equal shapes share a mesh.

## By id.
var meshes: Dictionary[String, Dictionary] = {}

var _mesh_ids: Dictionary[Shape3D, String] = {}


## A node's static shapes on these layers, as pairs of a [Shape3D] and its transform in the world.
static func shapes_of(node: Node, layers: int) -> Array[Array]:
	var found: Array[Array] = []
	if node is StaticBody3D and (node as StaticBody3D).collision_layer & layers:
		var body := node as StaticBody3D
		for holder in body.get_shape_owners():
			var frame := body.global_transform * body.shape_owner_get_transform(holder)
			for index in 0 if body.is_shape_owner_disabled(holder) else body.shape_owner_get_shape_count(holder):
				found.append([body.shape_owner_get_shape(holder, index), frame])
	elif node is CSGShape3D:
		var solid := node as CSGShape3D
		if solid.is_root_shape() and solid.use_collision and solid.collision_layer & layers:
			found.append([_shape_of_solid(solid), solid.global_transform])
	elif node is GridMap and (node as GridMap).collision_layer & layers:
		found = _shapes_of_tiles(node as GridMap)
	return found


## The fields that give a blocker its form. Empty if the shape has no faces.
func blocker_of(shape: Shape3D, frame: Transform3D) -> Dictionary:
	var scale := frame.basis.get_scale()
	var turn := frame.basis.get_rotation_quaternion()
	var blocker := {"center": frame.origin}
	if not frame.basis.is_equal_approx(Basis(turn) * Basis.from_scale(scale)):
		# A blocker cannot be skewed, so such a shape gets a mesh of its own.
		blocker["mesh"] = _add_mesh(Transform3D(frame.basis, Vector3.ZERO) * _faces_of(shape))
		return blocker if blocker["mesh"] else {}
	if not turn.is_equal_approx(Quaternion.IDENTITY):
		blocker["rotation"] = turn
	if shape is BoxShape3D:
		blocker["size"] = ((shape as BoxShape3D).size * scale).abs()
		return blocker
	if not _mesh_ids.has(shape):
		_mesh_ids[shape] = _add_mesh(_faces_of(shape))
	blocker["mesh"] = _mesh_ids[shape]
	if not scale.is_equal_approx(Vector3.ONE):
		blocker["scale"] = scale
	return blocker if blocker["mesh"] else {}


func _add_mesh(faces: PackedVector3Array) -> String:
	if faces.is_empty():
		return ""
	var indices: Dictionary[Vector3, int] = {}
	var vertices := PackedFloat64Array()
	var triangles := PackedInt32Array()
	for corner in faces:
		if not indices.has(corner):
			indices[corner] = indices.size()
			for axis in 3:
				vertices.append(snappedf(corner[axis], 1e-4))
		triangles.append(indices[corner])
	var hasher := HashingContext.new()
	hasher.start(HashingContext.HASH_SHA256)
	hasher.update(faces.to_byte_array())
	var id := hasher.finish().hex_encode().left(16)
	meshes[id] = {"id": id, "vertices": vertices, "triangles": triangles}
	return id


static func _faces_of(shape: Shape3D) -> PackedVector3Array:
	if shape is ConcavePolygonShape3D:
		return (shape as ConcavePolygonShape3D).get_faces()
	return shape.get_debug_mesh().get_faces()


static func _shape_of_solid(solid: CSGShape3D) -> Shape3D:
	var is_carved := solid.get_children().any(func(child: Node) -> bool: return child is CSGShape3D)
	if solid is not CSGBox3D or is_carved:
		return solid.bake_collision_shape()
	var box := BoxShape3D.new()
	box.size = (solid as CSGBox3D).size
	return box


static func _shapes_of_tiles(map: GridMap) -> Array[Array]:
	var found: Array[Array] = []
	for cell in map.get_used_cells() if map.mesh_library else [] as Array[Vector3i]:
		var basis := map.get_cell_item_basis(cell).scaled(Vector3.ONE * map.cell_scale)
		var frame := map.global_transform * Transform3D(basis, map.map_to_local(cell))
		var parts := map.mesh_library.get_item_shapes(map.get_cell_item(cell))
		for index in range(0, parts.size(), 2):
			var offset: Transform3D = parts[index + 1]
			found.append([parts[index], frame * offset])
	return found
