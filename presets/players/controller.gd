# Arrows or WASD move, Shift runs and R sprints, F holds the facing, and Space jumps.
extends CharacterBody3D

@export var root_bone := "root"
## Metres a second of each gait, from the slowest.
@export var speeds := PackedFloat32Array()
## Seconds of each clip of the blend space. The first is the idle.
@export var durations := PackedFloat32Array()
@export var acceleration := 7.0
@export var turn_speed := 9.0
## Seconds into jump_start at which the feet leave, and metres a second upwards then.
@export var liftoff := 0.15
@export var jump_speed := 3.0

var wanted := Vector3.ZERO
var state := "ground"

@onready var tree: AnimationTree = get_node("AnimationTree")
@onready var model: Node3D = get_node("Model")
@onready var space: AnimationNodeBlendSpace2D = tree.tree_root.get_node("ground")


func _ready() -> void:
	var skeleton := model.find_children("*", "Skeleton3D")[0]
	tree.root_motion_track = NodePath("%s:%s" % [model.get_path_to(skeleton), root_bone])
	enter("ground")


func _physics_process(delta: float) -> void:
	var input := Vector3(axis(KEY_A, KEY_D) + axis(KEY_LEFT, KEY_RIGHT), 0, 0)
	input.z = axis(KEY_W, KEY_S) + axis(KEY_UP, KEY_DOWN)
	var gait := 2 if held(KEY_R) else int(held(KEY_SHIFT))
	var speed := speeds[mini(gait, speeds.size() - 1)]
	wanted = wanted.move_toward(input.normalized() * speed, acceleration * delta)
	if input and not held(KEY_F):
		var heading := atan2(input.x, input.z)
		model.rotation.y = rotate_toward(model.rotation.y, heading, turn_speed * delta)
	var own := wanted * model.basis
	tree["parameters/ground/blend_position"] = Vector2(own.x, own.z)
	tree["parameters/pace/scale"] = strides_a_second(Vector2(own.x, own.z))
	velocity = Vector3(wanted.x, velocity.y - 9.81 * delta, wanted.z)
	if tree.tree_root.has_node("jump_start"):
		jump()
	move_and_slide()


## The pace at which the blended stride covers the ground that the body does.
func strides_a_second(at: Vector2) -> float:
	for triangle in space.get_triangle_count():
		var points := [0, 1, 2].map(func(n): return space.get_triangle_point(triangle, n))
		var corners := points.map(func(n): return space.get_blend_point_position(n))
		var flat := corners.map(func(corner): return Vector3(corner.x, corner.y, 0))
		var nudged := Vector3(at.x, at.y, 0) * 0.999
		var weights := Geometry3D.get_triangle_barycentric_coords(nudged, flat[0], flat[1], flat[2])
		if at and weights[weights.min_axis_index()] > -0.001:
			var stride := Vector2.ZERO
			for n in 3:
				stride += weights[n] * corners[n] * durations[points[n]]
			return at.length() / stride.length()
	return tree["parameters/pace/scale"] if at else 1.0


func jump() -> void:
	var playing := "parameters/%s/current_" % state
	var over: bool = tree[playing + "position"] > tree[playing + "length"] - 0.02
	if state == "ground" and held(KEY_SPACE):
		enter("jump_start")
	elif state == "jump_start" and is_on_floor() and absf(tree[playing + "position"] - liftoff) < 0.02:
		velocity.y = jump_speed
	elif state == "jump_start" and over:
		enter("jump_air")
	elif state == "jump_air" and is_on_floor():
		enter("jump_land")
	elif state == "jump_land" and (over or wanted):
		enter("ground")


func enter(next: String) -> void:
	state = next
	tree["parameters/state/transition_request"] = next


func axis(less: Key, more: Key) -> float:
	return float(held(more)) - float(held(less))


func held(key: Key) -> bool:
	return Input.is_physical_key_pressed(key)
