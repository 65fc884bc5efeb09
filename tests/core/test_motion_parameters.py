"""Each parameter, changed alone, moves the joints as its help says, and by a stated amount."""

from functools import cache

import numpy as np
import pytest

from gaitsmith.core import (
    Crouch,
    InputError,
    Jump,
    MoveTo,
    Stage,
    Steer,
    Touch,
    TriangleMesh,
    TurnTo,
    Wait,
)
from gaitsmith.core.parameters import CONTROLS, PARAMETERS
from support import sets
from support.motion import RUNNING, angle_between, shoot


def on(*parts, **more):
    return {"stage": Stage(TriangleMesh(*sets.join(*parts)), 60, **more)}


def beside(*parts):
    return on(sets.floor(), surfaces={"Wall": TriangleMesh(*sets.join(*parts))}) | {
        "touchable": ["Wall"]
    }


COLUMNS = [sets.box(0.5, 0.8, -y - 0.4, -y, 0, 2) for y in (2, 5.5, 9)]
SCENES = {
    "stand": ([Wait(0.2)], {}),
    "walk": ([MoveTo((0, -8, 0))], {}),
    "long walk": ([MoveTo((0, -24, 0))], {}),
    "slow": ([MoveTo((0, -2, 0), speed=0.3)], {}),
    "brisk": ([MoveTo((0, -12, 0), speed=2.0)], {}),
    "run": ([MoveTo((0, -18, 0), run=True)], {}),
    "crouch": ([Crouch(), Wait(0.5)], {}),
    "creep": ([Crouch(), MoveTo((0, -4, 0))], {}),
    "jump": ([Wait(0.2), Jump(), Wait(0.5)], {}),
    "nudge": ([MoveTo((0, -0.1, 0))], {}),
    "glance": ([TurnTo(15)], {}),
    "turn": ([Wait(1), TurnTo(110)], {}),
    "corner": ([MoveTo((0, -4, 0)), MoveTo((4, -4, 0))], {}),
    "swerve": ([Steer(3, 3), Steer(2.5, 3, 110)], {}),
    "touch": ([Wait(0.2), Touch(at=(0.2, -0.42, 1.3)), Wait(1.5)], {}),
    "wall": ([MoveTo((0, -7, 0))], beside(sets.box(0.62, 0.9, -6, -2, 0, 2))),
    "columns": ([MoveTo((0, -11, 0))], beside(*COLUMNS)),
    "home": ([Steer(7, 1.4, to=(0, -3, 0))], {}),
    "home aside": ([Steer(2, 1.4), Steer(2, 1.4, to=(9, -2, 0))], {}),
    "home near": ([Steer(8, 1.4, to=(1.0, -1.2, 0))], {}),
    "home missed": ([Steer(2, 1.4), Steer(8, 1.4, to=(0, -2.3, 0))], {}),
    "board": (
        [MoveTo((0, -5, 0), straight=True)],
        on(sets.floor(), sets.box(-2, 2, -2.55, -2.45, 0, 0.28)),
    ),
    "kerb": ([Wait(0.2)], on(sets.floor(), sets.box(0.02, 1, -1, 1, 0, 0.12))),
    "gutter": (
        [Wait(0.2)],
        on(sets.box(-1, 0.01, -1, 1, -1, 0), sets.box(0.01, 1, -1, 1, -1, -0.12)),
    ),
    "ramp": ([Wait(0.2)], on(sets.strip([(-2, -0.3), (2, 0.3)]))),
    "buried": ([Wait(0.1)], on(sets.floor()) | {"position": (0, 0, -1)}),
    "floating": ([Wait(0.1)], on(sets.floor()) | {"position": (0, 0, 2)}),
}


@cache
def take(scene, name=None, value=None, kind="parameters"):
    beats, more = SCENES[scene]
    values = {"parameters": {"variation": 0}, "controls": {}}
    if name:
        values[kind][name] = value
    try:
        return shoot(beats, **more, **values)
    except InputError:
        return None


def mean(curve):
    return lambda t: curve(t)[t.middle].mean()


def spread(curve):
    return lambda t: np.ptp(curve(t)[t.middle])


def most(curve):
    return lambda t: curve(t).max()


def last(curve):
    return lambda t: curve(t)[-1]


def at_steps(curve, moment):
    """At the left foot's steady landings, or at a share of its stays."""

    def measure(t):
        stays = [(one.down, one.up) for one in t.steady_prints if one.side == "L"]
        return np.interp(
            [np.interp(moment, (0, 1), stay) * 60 for stay in stays], np.arange(t.count), curve(t)
        ).mean()

    return measure


def lag(curve, lead=lambda t: t.swing("thigh", "shin")):
    """Radians of a stride by which one curve follows another."""

    def measure(t):
        wave = np.exp(-1j * np.pi * t.cadence * np.arange(t.count) / 60)[t.middle]
        wave *= np.hanning(len(wave))
        one, other = ((c(t)[t.middle] - c(t)[t.middle].mean()) @ wave for c in (curve, lead))
        return np.angle((other / one) ** 2 * np.exp(-0.5j))

    return measure


def knee(t):
    return t.knee()


def elbow(t):
    return t.elbow()


def speed(t):
    return t.speed


def push(t):
    return np.gradient(t.speed)


def height(t):
    return t.hips[:, 2]


def sway(t):
    return t.hips[:, 0]


def toes_up(t):
    return -t.bow("foot.L")


def sole(t):
    return t.gaps().min(axis=1)


def ahead(t):
    return t.hips[:, 1] - t.at["foot.L"][:, 1]


def arm(t):
    return t.swing("upper_arm", "forearm")


def arm_out(t):
    return t.bone("upper_arm", "forearm")[:, 0]


def lean(t):
    return t.bow("spine.2")


def pelvis_yaw(t):
    return t.yaw("hips")


def turning(t):
    return np.gradient(t.yaw("hips"))


def shoulder(t):
    return t.at["upper_arm.L"] - t.at["neck.0"]


def wrist(t):
    return angle_between(t.bone("forearm", "hand"), -t.pose.rotation("hand.L")[:, :, 2])


def head_lead(t):
    return t.yaw("head") - t.yaw("hips")


def chest_lead(t):
    return t.yaw("spine.2") - t.yaw("hips")


def cadence(t):
    return t.cadence


def duty(t):
    return t.motion.contacts[t.middle].mean()


def steps(t):
    return len(t.events("footstep"))


def apex(t):
    return height(t).max()


def before_flight(t):
    return slice(0, t.frame("liftoff"))


def after_flight(t):
    return slice(t.frame("land"), None)


def landing_dip(t):
    return -height(t)[after_flight(t)].min()


def tuck(t):
    return knee(t)[t.frame("liftoff") : t.frame("land")].max()


def side_bend(t):
    return t.tilt("spine.0") - t.tilt("spine.2")


def hand_moves(t):
    return np.flatnonzero(np.linalg.norm(np.diff(t.at["hand.L"], axis=0), axis=1) > 0.002)


def lowest_pass(t):
    return np.median(sole(t)[t.middle][~t.motion.contacts[t.middle, 0]])


def twist(role):
    return lambda t: np.polyfit(pelvis_yaw(t)[t.middle], t.yaw(role)[t.middle], 1)[0]


def miss(x, y):
    return lambda t: np.hypot(*(t.pose.root[-1, :2] - (x, y)))


# name: (scene, another value, a measure, by how much that changes)
# Changes are in the measure's own units: metres, degrees, seconds, frames or counts.
EFFECTS = {
    "walk_speed": ("walk", 1.1, most(speed), -0.3),
    "run_speed": ("run", 3.6, most(speed), +0.6),
    "run_start_speed": ("brisk", 2.2, duty, +0.096),
    "run_transition": ("brisk", 0.2, duty, -0.13),
    "acceleration": ("walk", 3, most(push), +0.025),
    "deceleration": ("walk", 1, most(lambda t: -push(t)), -0.012),
    "speed_easing": ("walk", 0.9, most(lambda t: np.abs(np.diff(push(t)))), -0.00083),
    "step_frequency": ("walk", 2.3, cadence, +0.5),
    "min_step_frequency": ("slow", 2, cadence, +0.54),
    "step_length": ("walk", 0.55, cadence, +0.81),
    "step_width": ("stand", 0.3, last(lambda t: t.at["foot.L"][:, 0]), +0.092),
    "step_height": ("walk", 0.12, lowest_pass, +0.062),
    "duty_factor": ("walk", 0.68, duty, +0.069),
    "walk_landing_lead": ("walk", 0.95, at_steps(ahead, 0), +0.048),
    "lift_fraction": ("walk", 0.1, at_steps(toes_up, 0.8), +17),
    "plant_fraction": ("walk", 0.16, at_steps(toes_up, 0.1), +6.4),
    "heel_lift_angle": ("walk", 30, at_steps(toes_up, 1), +30),
    "heel_strike_angle": ("walk", 8, at_steps(toes_up, 0), -12),
    "stand_knee_bend": ("stand", 20, last(knee), +15),
    "stance_knee_bend": ("walk", 30, at_steps(knee, 0.5), +11),
    "loading_knee_bend": ("walk", 40, at_steps(knee, 0.3), +7),
    "run_step_frequency": ("run", 3.4, cadence, +0.47),
    "run_step_length": ("run", 0.8, cadence, +1),
    "run_duty_factor": ("run", 0.27, duty, -0.072),
    "run_step_height": ("run", 0.3, most(lambda t: t.at["foot.L"][:, 2]), +0.16),
    "run_heel_lift_angle": ("run", 25, at_steps(toes_up, 1), +20),
    "run_heel_strike_angle": ("run", 15, at_steps(toes_up, 0), +13),
    "run_crouch": ("run", 0.15, mean(height), -0.064),
    "run_bounce": ("run", 0.01, spread(height), -0.057),
    "run_landing_lead": ("run", 0.9, at_steps(ahead, 0), +0.098),
    "run_lean": ("run", 20, mean(lean), +11),
    "run_arm_abduction": ("run", 25, mean(arm_out), +0.069),
    "run_elbow_bend": ("run", 60, mean(elbow), -35),
    "run_arm_swing": ("run", 40, spread(arm), +29),
    "run_elbow_swing_bend": ("run", 25, spread(elbow), +26),
    "walk_lean": ("walk", 15, mean(lean), +17),
    "ankle_back": ("stand", 0.08, last(ahead), -0.05),
    "crouch_depth": ("crouch", 0.2, last(height), +0.12),
    "crouch_hip_back": ("crouch", 0.15, last(lambda t: t.hips[:, 1]), +0.09),
    "crouch_pelvis_tilt": ("crouch", 30, last(lambda t: t.bow("hips")), +15),
    "crouch_lean": ("crouch", 35, last(lean), +17),
    "crouch_elbow_bend": ("crouch", 60, last(elbow), +25),
    "crouch_arm_forward": ("crouch", 40, last(arm), +26),
    "crouch_max_speed": ("creep", 0.5, mean(speed), -0.3),
    "crouch_rate": ("crouch", 0.8, most(lambda t: -np.diff(height(t))), -0.0051),
    "gravity": ("jump", 6, apex, +0.33),
    "jump_speed": ("jump", 4, apex, +0.29),
    "jump_crouch": ("jump", 0.22, lambda t: height(t)[before_flight(t)].min(), -0.1),
    "jump_toe_off": ("jump", 50, lambda t: toes_up(t)[t.frame("liftoff")], -18),
    "jump_tuck": ("jump", 0.35, tuck, +8.5),
    "jump_landing_prep": ("jump", 0.4, lambda t: knee(t)[t.frame("land") - 12], -4.6),
    "landing_absorb": ("jump", 0.075, landing_dip, +0.08),
    "max_landing_dip": ("jump", 0.1, landing_dip, -0.06),
    "landing_time": ("jump", 0.9, lambda t: height(t)[t.frame("land") + 30], -0.081),
    "idle_arm_abduction": ("stand", 25, last(arm_out), +0.073),
    "idle_elbow_bend": ("stand", 40, last(elbow), +26),
    "idle_arm_forward": ("stand", 15, last(arm), +19),
    "idle_step_threshold": ("nudge", 0.1, steps, -2),
    "idle_turn_threshold": ("glance", 25, steps, -2),
    "turn_speed": ("turn", 120, most(turning), +0.36),
    "turn_acceleration": ("turn", 60, most(lambda t: np.diff(t.pose.heading, 2)), -0.00089),
    "max_lateral_acceleration": ("swerve", 1, lambda t: t.pose.heading[260], -0.75),
    "max_turn_per_step": ("turn", 30, steps, +1),
    "turn_slowdown": ("swerve", 0.9, lambda t: t.speed[220], -0.48),
    "lateral_shift": ("walk", 0.5, spread(sway), +0.048),
    "lateral_shift_response": ("walk", 8, spread(sway), -0.014),
    "pelvis_rotation": ("walk", 10, spread(pelvis_yaw), +8.4),
    "pelvis_obliquity": ("walk", 8, spread(lambda t: t.tilt("hips")), +8.4),
    "pelvis_tilt": ("walk", 10, mean(lambda t: t.bow("hips")), +6.9),
    "pelvis_tilt_swing": ("walk", 5, spread(lambda t: t.bow("hips")), +3.9),
    "pelvis_frequency": ("walk", 0.8, spread(pelvis_yaw), -3.2),
    "pelvis_damping": ("walk", 1.8, spread(pelvis_yaw), -2.8),
    "spine_counter_rotation": ("walk", 1.2, twist("spine.0"), -0.6),
    "chest_counter_rotation": ("walk", 1.2, twist("spine.2"), -0.59),
    "chest_roll_share": ("walk", 0.9, spread(side_bend), +4.6),
    "lean_per_acceleration": ("walk", 1, lambda t: lean(t)[40], -5),
    "max_lean": ("walk", 1, lambda t: lean(t)[40], -5.8),
    "head_stabilization": ("run", 0.1, spread(lambda t: t.yaw("head")), +8.6),
    "head_turn_lead": ("turn", 0.2, most(head_lead), -19),
    "max_head_turn": ("turn", 10, most(head_lead), -22),
    "chest_turn_lead": ("turn", 0.05, most(chest_lead), -8.8),
    "max_chest_turn": ("turn", 3, most(chest_lead), -7.8),
    "max_turn_lean": ("swerve", 1, lambda t: t.tilt("spine.2")[220:260].mean(), -6.4),
    "trunk_frequency": ("run", 2, lag(lambda t: t.yaw("spine.2")), +1.1),
    "trunk_damping": ("run", 1.8, spread(lambda t: t.yaw("spine.2")), -4.3),
    "trunk_inertia": ("walk", 2, spread(lean), +5.6),
    "arm_abduction": ("walk", 20, mean(arm_out), +0.068),
    "arm_forward": ("walk", 15, mean(arm), +15),
    "elbow_bend": ("walk", 50, mean(elbow), +28),
    "arm_swing": ("walk", 30, spread(arm), +30),
    "elbow_swing_bend": ("walk", 4, spread(elbow), -19),
    "arm_swing_frequency": ("walk", 2, lag(arm), +0.63),
    "arm_swing_damping": ("walk", 1.8, spread(arm), -7.2),
    "arm_inertia": ("walk", 8, lambda t: arm(t)[30], -4.8),
    "shoulder_swing": ("walk", 0.7, spread(lambda t: shoulder(t)[:, 1]), +0.034),
    "shoulder_drop": ("stand", 12, last(lambda t: shoulder(t)[:, 2]), -0.023),
    "shoulder_forward": ("stand", 0.04, last(lambda t: shoulder(t)[:, 1]), -0.04),
    "forearm_frequency": ("walk", 1.8, lag(lambda t: t.swing("forearm", "hand"), arm), +0.44),
    "hand_frequency": ("walk", 1.5, spread(wrist), +8.2),
    "finger_curl": ("stand", 2, last(lambda t: t.pose.finger_curl[:, 0]), +1),
    "finger_frequency": ("walk", 1.5, spread(lambda t: t.pose.finger_curl[:, 0]), +0.26),
    "touch_reach_time": ("touch", 1.3, lambda t: t.times("touch")[0], +0.55),
    "touch_release_time": ("touch", 1.2, lambda t: hand_moves(t)[-1], +28),
    "touch_hold_time": ("touch", 1, lambda t: t.times("release")[0] - t.times("touch")[0], +0.75),
    "touch_max_reach": ("wall", 0.5, lambda t: len(t.events("touch")), -1),
    "touch_cooldown": ("columns", 3, lambda t: len(t.events("touch")), -1),
    "variation": ("long walk", 0, lambda t: np.diff(t.times("footstep")[4:-7]).std(), -0.0042),
    "arrive_radius": ("home", 0.8, miss(0, -3), +0.4),
    "max_walk_turn_angle": ("home aside", 120, lambda t: t.speed[150], +0.48),
    "heading_lock_radius": ("home near", 1.4, lambda t: -t.pose.heading[100], +0.074),
    "stop_tolerance": ("home missed", 1, steps, -4),
    "toe_clearance": ("walk", 0.08, lowest_pass, +0.056),
    "max_extra_step_height": ("board", 0.02, lambda t: t.sink, +0.21),
    "ground_probe_height": ("buried", 0.5, lambda t: t is not None, -1),
    "ground_probe_depth": ("floating", 1, lambda t: t is not None, -1),
    "foot_probe_height": ("kerb", 0.05, last(lambda t: t.at["foot.L"][:, 2]), -0.12),
    "foot_probe_depth": ("gutter", 0.05, last(lambda t: t.at["foot.L"][:, 2]), +0.12),
    "foot_probe_tolerance": ("ramp", 0.08, last(toes_up), -8.5),
    "knee_pole_distance": ("crouch", 2.5, last(lambda t: t.yaw("thigh.L")), -1.7),
}  # fmt: skip


def test_every_parameter_has_its_effect_stated():
    assert len(PARAMETERS) == 119
    assert set(EFFECTS) == set(PARAMETERS)


@pytest.mark.parametrize("name", EFFECTS)
def test_a_parameter_does_what_its_help_says(name):
    scene, value, measure, change = EFFECTS[name]
    usual = take(scene, name, 1) if name == "variation" else take(scene)
    before, after = float(measure(usual)), float(measure(take(scene, name, value)))
    assert after - before == pytest.approx(change, rel=0.2)


CONTROL_EFFECTS = {
    "pace": mean(speed),
    "tempo": cadence,
    "stride": lambda t: mean(speed)(t) / t.cadence,
    "lift": lowest_pass,
    "knees": mean(knee),
    "sway": spread(pelvis_yaw),
    "arms": spread(arm),
    "lean": mean(lean),
    "looseness": spread(wrist),
    "agility": most(push),
}
OTHER_CONTROLS = {"restlessness", "individuality", *(n for n, it in CONTROLS.items() if it.gait)}
"""These are tested in test_motion_moments.py and test_styles.py."""


@pytest.mark.parametrize("name", sorted(set(CONTROLS) - OTHER_CONTROLS))
def test_a_control_works_both_ways_and_is_safe_at_its_ends(name):
    low, high = (take("walk", name, end, "controls") for end in (-1, 1))
    measure = CONTROL_EFFECTS[name]
    assert measure(low) < measure(take("walk")) < measure(high)
    for end in (-1, 1):
        for scene in ("corner", "run"):
            take(scene, name, end, "controls").assert_clean(**RUNNING)
