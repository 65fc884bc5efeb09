"""Control rigs of several makes, built round the mannequin's skeleton."""

import bpy
from mathutils import Matrix, Vector

from gaitsmith.addon.rigs import read_rig
from gaitsmith.models.mannequin import add_mannequin

TRAITS = (
    *(
        "no_pole",
        "reverse_foot",
        "stretchy",
        "bendy",
        "ik_arms",
        "child_of",
        "hinge",
        "loose_deform",
    ),
    *("position_only", "half_follow", "hand_made", "ponytail"),
)


def control_rig(*traits, padding=0):
    """The armature, and its deform bones by role. Controls are C_, and mechanism M_, plus a role.

    Unless `hand_made`, every deform bone copies a control or mechanism bone, and each limb has a
    switch `ik` on its first control.
    """
    assert set(traits) <= set(TRAITS)
    obj = add_mannequin(bpy.context.scene)
    rig = read_rig(obj)
    obj.children[0].data = obj.children[0].data.copy()
    builder = _Builder(obj, rig, traits)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    builder.add_bones(padding)
    bpy.ops.object.mode_set(mode="OBJECT")
    builder.add_constraints()
    bpy.context.view_layer.update()
    return obj, dict(rig.roles)


class _Builder:
    def __init__(self, obj, rig, traits):
        self.obj, self.roles, self.parents, self.traits = obj, rig.roles, rig.body.parents, traits
        self.later, self.hidden = [], []
        self.limbs = [
            [f"{part}.{side}" for part in parts]
            for parts in (("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand"))
            for side in "LR"
        ]

    def bone(self, name, like, parent, shift=(0, 0, 0)):
        bones = self.obj.data.edit_bones
        made, like = bones.new(name), bones[like]
        made.head, made.tail = like.head + Vector(shift), like.tail + Vector(shift)
        made.roll, made.parent, made.use_deform = like.roll, bones.get(parent or ""), False
        self.hidden += [name] * name.startswith("M_")
        return made

    def constrain(self, owner, kind, target, **settings):
        self.later.append((owner, kind, target, settings))

    def add_bones(self, padding):
        roles, bones = self.roles, self.obj.data.edit_bones
        root = self.bone("C_root", roles["hips"], None)
        root.head, root.tail, root.roll = (0, 0, 0), (0, 0.3, 0), 0
        if "hand_made" in self.traits:
            bones[roles["hips"]].parent = root
            for limb in self.limbs[:2]:
                self.add_ik(limb, roles[limb[1]], roles[limb[2]])
            return
        for role, parent in self.parents.items():
            self.add_control(role, f"C_{parent or 'root'}")
        for limb in self.limbs:
            above = f"C_{self.parents[limb[0]]}"
            for role in limb:
                above = self.bone(f"M_{role}", roles[role], above).name
                self.constrain(f"C_{role}", "COPY_TRANSFORMS", above, switch=limb[0])
            self.add_ik(limb, f"M_{limb[1]}", above)
        if "ponytail" in self.traits:
            self.add_ponytail()
        for number in range(padding):
            self.bone(f"M_pad{number}", roles["head"], "C_head", (0, 0, number / 1e4))
            self.constrain(f"M_pad{number}", "DAMPED_TRACK", "C_hips")
        # Fingers are their own controls, so they must not make this look like a hand-made rig.
        for number in range(8):
            self.bone(f"M_spare{number}", roles["head"], "C_head")

    def add_control(self, role, parent):
        deform = self.obj.data.edit_bones[self.roles[role]]
        if role == "head" and {"hinge", "half_follow"} & set(self.traits):
            parent = self.bone("M_hinge", deform.name, parent).name
            share = 0.3 if "half_follow" in self.traits else 1
            self.bone("M_level", deform.name, "C_root")
            self.constrain(parent, "COPY_ROTATION", "M_level", influence=share)
        self.bone(f"C_{role}", deform.name, parent)
        self.constrain(deform.name, "COPY_TRANSFORMS", f"C_{role}")
        if "loose_deform" in self.traits:
            deform.use_connect, deform.parent = False, None
        if "bendy" in self.traits:
            deform.bbone_segments = 4

    def add_ponytail(self):
        control, deform = "C_head", self.roles["head"]
        for number in range(4):
            head = Vector((0, 0.13 + 0.03 * number, 1.75 - 0.1 * number))
            made = [
                self.bone(f"{prefix}ponytail{number}", deform, parent)
                for prefix, parent in (("C_", control), ("", deform))
            ]
            for bone in made:
                bone.head, bone.tail, bone.roll = head, head + Vector((0, 0.03, -0.1)), 0
            control, deform, made[1].use_deform = made[0].name, made[1].name, True
            self.constrain(deform, "COPY_TRANSFORMS", control)
            skin = self.obj.children[0]
            skin.data.vertices.add(1)
            skin.data.vertices[-1].co = head
            skin.vertex_groups.new(name=deform).add([len(skin.data.vertices) - 1], 1, "REPLACE")

    def add_ik(self, limb, lower, end):
        """A target, and a pole unless `no_pole`, for the chain that ends in `lower`."""
        top, middle, last = limb
        is_leg, traits = top.startswith("thigh"), self.traits
        parent = None if "child_of" in traits else "C_root"
        target = control = self.bone(f"C_ik_{last}", self.roles[last], parent).name
        if "child_of" in traits:
            self.constrain(control, "CHILD_OF", "C_root" if is_leg else "C_hips")
        if "reverse_foot" in traits and is_leg:
            heel = self.bone(f"C_heel.{top[-1]}", control, control, (0, 0.05, -0.08))
            ball = self.bone(f"C_ball.{top[-1]}", self.roles[f"toe.{top[-1]}"], heel.name)
            target = self.bone(f"M_ankle.{top[-1]}", control, ball.name).name
        settings = {"chain_count": 2, "use_stretch": "stretchy" in traits}
        if "no_pole" not in traits:
            parent = control if "reverse_foot" in traits else "C_root"
            away = (0, -0.6 if is_leg else 0.5, 0)
            settings["pole"] = self.bone(f"C_pole_{middle}", self.roles[middle], parent, away).name
        self.constrain(lower, "IK", target, **settings)
        if "position_only" not in traits:
            self.constrain(end, "COPY_ROTATION", target)

    def add_constraints(self):
        obj, bones = self.obj, self.obj.pose.bones
        for owner, kind, target, settings in self.later:
            made = bones[owner].constraints.new(kind)
            made.target, made.subtarget = obj, target
            if kind == "CHILD_OF":
                made.inverse_matrix = (
                    obj.matrix_world @ bones[target].bone.matrix_local
                ).inverted()
                made.set_inverse_pending = False
            if switch := settings.pop("switch", None):
                self.add_switch(made, switch)
            if pole := settings.pop("pole", None):
                made.pole_target, made.pole_subtarget = obj, pole
                made.pole_angle = _pole_angle(bones[owner].bone, bones[pole].bone)
            for name, value in settings.items():
                setattr(made, name, value)
            if settings.get("use_stretch"):
                bones[owner].ik_stretch = bones[owner].parent.ik_stretch = 0.1
        mechanism = obj.data.collections.new("Mechanism")
        mechanism.is_visible = False
        copied = [] if "hand_made" in self.traits else self.roles.values()
        for name in (*self.hidden, *copied):
            for collection in obj.data.bones[name].collections[:]:
                collection.unassign(obj.data.bones[name])
            mechanism.assign(obj.data.bones[name])

    def add_switch(self, constraint, top):
        holder = self.obj.pose.bones[f"C_{top}"]
        holder["ik"] = float(top.startswith("thigh") or "ik_arms" in self.traits)
        driver = constraint.driver_add("influence").driver
        variable = driver.variables.new()
        variable.targets[0].id, variable.targets[0].data_path = (
            self.obj,
            holder.path_from_id('["ik"]'),
        )
        driver.expression = variable.name


def _pole_angle(lower, pole):
    """The one that leaves the chain as it is at rest."""
    upper = lower.parent
    line = (lower.tail_local - upper.head_local).normalized()
    side, out = Matrix(upper.matrix_local).col[0].xyz, pole.head_local - upper.head_local
    side, out = (vector - vector.project(line) for vector in (side, out))
    return side.angle(out) * (1 if out.cross(side).dot(line) > 0 else -1)
