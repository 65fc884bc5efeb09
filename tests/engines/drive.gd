# Plays a player's scene in Godot, holds keys, and prints where the character and its feet go.
#   godot --headless --fixed-fps 60 --script drive.gd -- SCENE TOE KEYS...
extends SceneTree


func _initialize() -> void:
	var args := OS.get_cmdline_user_args()
	var stage: Node = load(args[0]).instantiate()
	root.add_child(stage)
	var model: Node3D = stage.get_node("Player/Model")
	var skeleton: Skeleton3D = model.find_children("*", "Skeleton3D")[0]
	var found := {}
	for move in args.slice(2):
		press(move, true)
		found[move] = []
		for frame in 180:
			await process_frame
			var at := model.global_position
			var foot := skeleton.to_global(skeleton.get_bone_global_pose(skeleton.find_bone(args[1])).origin)
			found[move].append([at.x, at.y, at.z, model.rotation.y, foot.x, foot.y, foot.z])
		press(move, false)
	print(JSON.stringify(found))
	quit()


func press(move: String, pressed: bool) -> void:
	for key in move.split("+", false):
		var event := InputEventKey.new()
		event.physical_keycode = OS.find_keycode_from_string(key)
		event.pressed = pressed
		Input.parse_input_event(event)
