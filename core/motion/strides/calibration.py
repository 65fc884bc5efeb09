"""Finds the layer that turns the solver's own stride into a recorded one.

The average body walks steadily, its stride is measured as the clip's was, and what is missing is
added. A few rounds settle the springs, the legs' reach and the couplings between them, with no
formula for any. A style therefore holds what the clip did, whatever the default gait becomes.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ...arrays import Floats, Ints
from ...body import REFERENCE_LEG
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import TAU
from ...math.two_bone_ik import span_at
from ...parameters import PARAMETERS
from ...pose import Pose
from ...styles.profile import GaitProfile, default_profile, limits_of
from ...styles.stride import ENTRIES, Stride, resampled
from ..data.stride_layer import HEEL_TERMS, SWING_TERMS, StrideLayer, heel_terms, swing_terms
from .curves import POINTS, steady_curves

Rehearsal: TypeAlias = Callable[[StrideLayer], tuple[Pose, Floats]]
"""One steady stride from a left landing, at POINTS + 1 moments, and whether each foot is down."""

_ROUNDS, _FOOTFALL_ROUNDS, _SETTLING = 8, 1, 3
_TIMES = np.arange(POINTS) / POINTS
_TARGETS = {
    "sway": ("sway", None), "surge": ("surge", None), "pelvis_height": ("height", None),
    "pelvis_yaw": ("pelvis_yaw", "pelvis"), "pelvis_roll": ("pelvis_roll", "pelvis"),
    "pelvis_pitch": ("pelvis_pitch", "pelvis"), "lean": ("back_pitch", "trunk"),
    "hunch": ("chest_pitch", None), "bend": ("chest_roll", "trunk"), "twist": ("chest_yaw", None),
    "head_yaw": ("head_yaw", None), "head_roll": ("head_roll", None),
    "head_pitch": ("head_pitch", "pelvis"), "arm_turn_forward": ("arm_forward", None),
    "arm_turn_out": ("arm_out", None), "arm_turn_in": ("arm_twist", None),
    "elbow": ("elbow", "forearm"), "wrist": ("wrist", None), "hand_twist": ("hand_twist", None),
    "collar_forward": ("collar_forward", None), "collar_drop": ("collar_drop", None),
    "knee_out": ("knee_out", None),
}  # fmt: skip
"""For each offset: the curve that it corrects, and the spring that it passes through."""
_SPRING_DAMPING, _MOST_BOOST = 0.7, 2.5
_SWINGS = {"ahead": "ankle_ahead", "aside": "ankle_aside", "up": "ankle_up", "pitch": "foot_pitch"}
_SWING_RIDGE = 0.004 * (1 + np.arange(SWING_TERMS)) ** 2
"""Against rough corrections, which the knees would show as jolts."""
_USUAL_SWING = 0.4
"""Seconds. A quicker swing is corrected more smoothly still."""
_MOST_RISE = 0.03
"""Metres by which one round may ask for higher hips, which a straight leg cannot give."""
_HEEL_UP_SAY, _LOCALITY, _LEAST_DROP = 0.3, 40, 0.25
_TOE_GAP, _TOE_DROP = 0.01, 0.15
"""Metres under swinging toes, and that they drop as the sine of the foot's pitch."""
_STRAIGHT_KNEE, _GIVE_PER_FOLD = np.radians(8), 0.14
"""A knee that will fold far must have begun to as its foot leaves, or it snaps."""
_REBOUND = 10.0
_MOST_LIFT, _MOST_UNTILTED = 1.2, 0.35
"""Radians that a heel may rise, and by which it may differ from the clip's."""
_BALL_TO_ANKLE, _LEAST_LEVER = -0.14 + 0.085j, 0.1
"""Metres as ahead + i·up, and the least that a radian of lift is taken to shorten the leg by."""
_HEEL_RIDGE = 0.004
_HALF_WIDTH, _USUAL_LEAD = 0.074, 0.8
_TIPTOE = np.radians(12)
"""A foot that is never flatter than this in its stance walks on its toes."""


def calibrated(stride: Stride, rehearse: Rehearsal) -> StrideLayer:
    wanted = stride.sampled(POINTS)
    layer = _first_guess(stride, wanted)
    for done in range(_ROUNDS):
        pose, planted = rehearse(layer)
        better = _corrected(layer, wanted, steady_curves(pose), planted[:-1].T)
        # The hips hang on the footfalls and the swings on both, so footfalls are settled first.
        if done < _FOOTFALL_ROUNDS:
            better = replace(better, swings=layer.swings, curves=layer.curves)
        elif done >= _ROUNDS - _SETTLING:
            better = replace(better, heels=layer.heels, footfall=layer.footfall)
        layer = better
    return layer


def _first_guess(stride: Stride, wanted: dict[str, Floats]) -> StrideLayer:
    duty, landing = stride.number("duty")[:, 0], stride.number("right_landing").item()
    parameters, default = stride.parameters, default_profile().values
    runs = stride.gait == "run"
    flattest = np.array([wanted["foot_pitch"][s, stride.stance(s, POINTS)].max() for s in (0, 1)])
    usual = parameters["run_duty_factor" if runs else "duty_factor"]
    rhythm = {
        "rebound": np.array(_REBOUND * (duty.sum() < 1)),
        "step_time": np.array([1, -1]) * (1 - 2 * landing),
        "stance_offset": duty - usual,
    }
    leaving = np.array([wanted["knee"][side, stride.stance(side, POINTS)[-1]] for side in (0, 1)])
    folding = _GIVE_PER_FOLD * wanted["knee"].max(axis=1)
    giving = (
        np.maximum((leaving - _STRAIGHT_KNEE) / 3, folding) - default["toe_off_knee"][:, int(runs)]
    )
    stance = {
        "toe_out": np.degrees(stride.number("toe_out")[:, 0]) - default["toe_out"][:, int(runs)],
        "heel_raise": np.degrees(-flattest) * (flattest < -_TIPTOE) * (not runs),
    }
    return StrideLayer(
        stride,
        {name: np.zeros((len(wanted[target]), POINTS)) for name, (target, _) in _TARGETS.items()},
        dict.fromkeys(_SWINGS, np.zeros((2, 2, SWING_TERMS))),
        _heels(stride, clamp(flattest[:, None].clip(max=0) - wanted["foot_pitch"], 0, _MOST_LIFT)),
        _changed(None, stride, rhythm),
        _changed(None, stride, {"toe_off_knee": np.minimum(giving, 0)}),
        _changed(None, stride, stance),
        np.zeros(2),
    )


def _changed(before: GaitProfile | None, stride: Stride, more: dict[str, Floats]) -> GaitProfile:
    """A difference to the profile, with (sides,) more in the columns of the stride's gait."""
    default, columns = default_profile().values, np.array([1.0, 0, 0])
    columns = 1 - columns if stride.gait == "run" else columns
    values = dict(before.values) if before else {name: 0 * v for name, v in default.items()}
    for name, change in more.items():
        value = default[name] + values[name] + np.multiply.outer(change, columns)
        values[name] = value.clip(*limits_of(name)) - default[name]
    return GaitProfile(values)


def _corrected(
    layer: StrideLayer, wanted: dict[str, Floats], solved: dict[str, Floats], planted: Floats
) -> StrideLayer:
    stride = layer.stride
    rise, wanted = _for_the_knees(stride, wanted, solved, planted)
    errors = {name: wanted[name] - solved[name] for name in wanted if name in solved}
    errors["height"] = np.minimum(rise, _MOST_RISE)
    errors["chest_pitch"] -= errors["back_pitch"]
    errors["chest_roll"] = (errors["chest_roll"] + errors["back_roll"]) / 2
    curves = {
        name: layer.curves[name] + _through_spring(errors[target], target, spring, stride)
        for name, (target, spring) in _TARGETS.items()
    }
    flights = [_flights(down) for down in planted]
    wider, footfall = _footfall_errors(stride, wanted, solved)
    return StrideLayer(
        stride,
        curves,
        {
            name: layer.swings[name] + _swing_error(errors[target], flights, stride)
            for name, target in _SWINGS.items()
        },
        _heels(stride, _heel_error(wanted, solved), layer.heels),
        layer.rhythm,
        _changed(layer.footfall, stride, footfall),
        _changed(layer.stance, stride, {"width_gain": wider}),
        layer.hop_lead + _hop_error(stride, errors["ankle_ahead"]),
    )


def _for_the_knees(
    stride: Stride, wanted: dict[str, Floats], solved: dict[str, Floats], planted: Floats
) -> tuple[Floats, dict[str, Floats]]:
    """The (1, POINTS) rise of the hips, and the wanted curves with feet to go with it.

    The eye reads the angles of the legs. A clip's heights were for other feet and another floor,
    so the hips go where the flat feet give the knees their bend, and the other feet follow.
    """
    ahead = solved["ankle_ahead"] - solved["surge"]
    soon = np.where(planted, ahead, wanted["ankle_ahead"] - wanted["surge"])
    longer = _drop(wanted["knee"], soon) - _drop(solved["knee"], ahead)
    # A centimetre is more degrees to a straight knee, and a rising heel can make up its own.
    say = planted * lerp(1.0, _HEEL_UP_SAY, smoothstep(-solved["foot_pitch"], 0.05, 0.3))
    say = say / np.maximum(wanted["knee"], _STRAIGHT_KNEE)
    near = np.exp(_LOCALITY * (np.cos(TAU * (_TIMES[:, None] - _TIMES)) - 1)) + 1e-9
    plain = wanted["height"] - solved["height"]
    by_leg = longer + _heel_rise(stride, wanted) - _heel_rise(stride, solved)
    rise = plain + ((by_leg - plain) * say).sum(axis=0) @ near / (say.sum(axis=0) @ near)
    up = solved["ankle_up"] + np.where(planted, rise, np.minimum(rise, _MOST_RISE)) - longer
    # Toes that would scrape are lifted, or the knee would have to fold to clear them.
    steepest = np.arcsin(((up - _TOE_GAP) / _TOE_DROP).clip(0, 1))
    pitch = np.where(planted, wanted["foot_pitch"], np.maximum(wanted["foot_pitch"], -steepest))
    return rise, wanted | {"ankle_up": np.where(planted, up, up.clip(0)), "foot_pitch": pitch}


def _heel_rise(stride: Stride, curves: dict[str, Floats]) -> Floats:
    """(2, POINTS) metres that each ankle has risen since it was lowest in its stance."""
    rises = np.zeros((2, POINTS))
    for (_, side), stance in _stances(stride).items():
        up = curves["ankle_up"][side, stance]
        rises[side, stance] = up - np.minimum.accumulate(up)
    return rises


def _stances(stride: Stride) -> dict[tuple[int, int], Ints]:
    """The samples for which a foot is down, by whether it is a hop and by side."""
    found = {(hop, side): stride.stance(side, POINTS, bool(hop)) for hop, side in np.ndindex(2, 2)}
    return {key: stance for key, stance in found.items() if len(stance)}


def _heel_error(wanted: dict[str, Floats], solved: dict[str, Floats]) -> Floats:
    """(2, POINTS) radians of heel lift that give a planted knee its bend."""
    lift, behind = -solved["foot_pitch"], solved["surge"] - solved["ankle_ahead"]
    # The ankle rolls up and forward about the ball, and both bring it nearer to the hip.
    rolled = _BALL_TO_ANKLE * np.exp(-1j * lift)
    lever = -rolled.real + rolled.imag * behind / _drop(solved["knee"], behind)
    by_knee = (wanted["ankle_up"] - solved["ankle_up"]) / np.maximum(lever, _LEAST_LEVER)
    own = solved["foot_pitch"] - wanted["foot_pitch"]
    return np.asarray(by_knee.clip(own - _MOST_UNTILTED, own + 1.5 * _MOST_UNTILTED))


def _heels(stride: Stride, more: Floats, before: Floats | None = None) -> Floats:
    """(2, sides, HEEL_TERMS) with (2, POINTS) more radians of lift."""
    weights = np.zeros((2, 2, HEEL_TERMS)) if before is None else before.copy()
    # The curve's own start is level, so two zeros stand before the weights.
    bends = np.diff(np.eye(HEEL_TERMS + 2), 2, axis=0)[:, 2:]
    for (hop, side), stance in _stances(stride).items():
        terms = heel_terms((np.arange(len(stance)) + 0.5) / len(stance))
        seconds = len(stance) / POINTS * stride.number("seconds").item()
        rows = np.vstack([terms / np.sqrt(len(stance)), _HEEL_RIDGE / seconds**2 * bends])
        lifts = clamp(terms @ weights[hop, side] + more[side, stance], 0, _MOST_LIFT)
        goal = np.append(lifts / np.sqrt(len(stance)), np.zeros(len(bends)))
        free, solution = np.ones(HEEL_TERMS, bool), np.zeros(HEEL_TERMS)
        for _ in range(HEEL_TERMS):
            solution[:] = 0
            solution[free] = np.linalg.lstsq(rows[:, free], goal, rcond=None)[0]
            if solution.min() >= 0:
                break
            free[solution.argmin()] = False
        weights[hop, side] = solution.clip(0)
    return weights


def _drop(knee: Floats, ahead: Floats) -> Floats:
    """Metres from a hip down to an ankle that is some way ahead of it."""
    span = span_at(REFERENCE_LEG / 2, REFERENCE_LEG / 2, knee)
    return np.asarray(np.sqrt(np.maximum(span**2 - ahead**2, _LEAST_DROP**2)))


def _through_spring(error: Floats, target: str, spring: str | None, stride: Stride) -> Floats:
    """The drive that makes up an error, with no more harmonics than the stride holds."""
    error = resampled(resampled(error, ENTRIES[target].samples or 1), POINTS)
    if spring is None:
        return error
    natural = PARAMETERS[f"{spring}_frequency"].default or 1.0
    ratio = np.arange(POINTS // 2 + 1) / stride.number("seconds").item() / natural
    inverse = 1 - ratio**2 + 2j * _SPRING_DAMPING * ratio
    inverse *= np.minimum(1, _MOST_BOOST / np.abs(inverse))
    return np.fft.irfft(np.fft.rfft(error) * inverse, POINTS)


def _hop_error(stride: Stride, ahead: Floats) -> Floats:
    landings = np.vstack([[0.0], stride.number("right_landing")])
    middles = landings + stride.number("hop_at") + stride.number("hop_duty") / 2
    errors: Floats = np.take_along_axis(ahead, (middles * POINTS).astype(int) % POINTS, 1)[:, 0]
    return errors / stride.length


def _swing_error(error: Floats, flights: list[list[Ints]], stride: Stride) -> Floats:
    """(2, sides, SWING_TERMS) that make up most of an error: in a swing, and in a hop."""
    weights = np.zeros((2, 2, SWING_TERMS))
    for side, own in enumerate(error):
        for kind, air in enumerate(flights[side][:2]):
            share = (np.arange(len(air)) + 0.5) / len(air)
            # The ends belong to the stances, so what is wrong there is let go gently.
            ends = own[air[0]] * (1 - share) ** 3 + own[air[-1]] * share**3
            terms, seconds = swing_terms(share), len(air) / POINTS * stride.number("seconds").item()
            ridge = _SWING_RIDGE * max(_USUAL_SWING / seconds, 1.0) ** 4
            normal = terms.T @ terms / len(air) + np.diag(ridge)
            weights[kind, side] = np.linalg.solve(normal, terms.T @ (own[air] - ends) / len(air))
    return weights


def _flights(planted: Floats) -> list[Ints]:
    """The samples of each stretch for which a foot is in the air, the longest first."""
    order = np.roll(np.arange(POINTS), -int(planted.argmax()))
    edges = np.flatnonzero(np.diff(planted[order], append=True))
    found = [order[start + 1 : end + 1] for start, end in edges.reshape(-1, 2)]
    return sorted(found, key=len, reverse=True)


def _footfall_errors(
    stride: Stride, wanted: dict[str, Floats], solved: dict[str, Floats]
) -> tuple[Floats, dict[str, Floats]]:
    """(sides,) changes to the profile: to the width of the steps, and to the footfall."""
    fitted, prefix = stride.solver_parameters, "run_" * (stride.gait == "run")
    duty = stride.number("duty")[:, 0]

    def measures(curves: dict[str, Floats]) -> Floats:
        rows = []
        for side in (0, 1):
            stance = stride.stance(side, POINTS)
            pitch, middle = curves["foot_pitch"][side], stance[len(stance) // 4 : -len(stance) // 3]
            flat = np.median(pitch[middle])
            places = (curves[name][side, stance].mean() for name in ("ankle_ahead", "ankle_aside"))
            rows.append([*places, pitch[stance[0]] - flat])
        return np.transpose(rows)

    ahead, aside, strike = measures(wanted) - measures(solved)
    return aside / _HALF_WIDTH, {
        "lead_gain": ahead / (stride.length / 2 * duty * _USUAL_LEAD),
        "heel_strike_gain": strike / fitted[f"{prefix}heel_strike_angle"],
    }
