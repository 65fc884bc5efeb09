"""Runs the body stage over a window of ticks."""

import numpy as np

from ...arrays import Floats
from ...math.planar import from_planar
from ..data.context import Context
from ..data.curves import table_of
from ..data.footstep import Footstep
from ..data.gait import Gait
from ..data.goals import HandContact
from ..data.timeline import Timeline
from .arm_clearance import thigh_clearance
from .arms import arms_of
from .balance import centre_of_mass
from .carrying import load_offsets
from .hands import hand_targets
from .idle import idle_motion
from .jump import jump_motion
from .knees import Legs, legs_of
from .leg_clearance import detours
from .momentum import reaction
from .offsets import BodyOffset, Offsets
from .pelvis import pelvis_of
from .phase import phase_of
from .playback import play_clips
from .posture import posture
from .reach import raise_heels, reach_offsets
from .sitting import knee_spread, seated_feet, seated_pelvis, sitting_offsets
from .stance import Foot, Stances
from .strides import stride_offsets
from .swing import swinging_feet
from .swing_table import Swings
from .trunk import goal_lean, push_lean, trunk_of

OFFSETS: tuple[BodyOffset, ...] = (
    push_lean,
    idle_motion,
    jump_motion,
    goal_lean,
    reach_offsets,
    sitting_offsets,
    load_offsets,
    stride_offsets,
    posture,
)


def solve_curves(
    context: Context, timeline: Timeline, gait: Gait, footsteps: list[Footstep]
) -> tuple[Floats, list[HandContact]]:
    """(rows, ticks) of every channel, and the touches that happen."""
    stances = Stances(context, timeline, gait, footsteps)
    feet = stances.foot(stances.row, np.minimum(gait.ticks, stances.toe_off[stances.row]))
    phase = phase_of(gait, stances, timeline.trajectory.samples.start)
    shift = centre_of_mass(gait, stances, phase.since_start)
    offsets = Offsets(pelvis_shift=shift)
    for source in OFFSETS:
        offsets.add(**source(context, timeline, gait, phase))
    pelvis = pelvis_of(context, timeline, gait, stances, feet, phase, offsets)
    pelvis = seated_pelvis(timeline, gait, pelvis)
    legs = None
    if not stances.planted.all():
        swings = Swings(context, timeline, gait, stances, pelvis.hip_joints)
        legs = _swing_feet(swings, feet, offsets)
    if (seated := seated_feet(context, timeline, gait, stances, feet)) or legs is None:
        legs = legs_of(context.limbs, gait, feet, pelvis.hip_joints, offsets.knee_out)
    offsets.add(**reaction(gait, phase, pelvis.hip_joints, legs, shift))
    trunk = trunk_of(context, timeline, gait, phase, pelvis, offsets)
    arms = arms_of(context.body, gait, phase, trunk, offsets)
    arms["arm_out"] += thigh_clearance(context.body, pelvis, legs.knees, trunk, arms)
    curves = arms | {
        "heading": gait.travel.heading,
        "hips": pelvis.position.T,
        "root": from_planar(gait.travel.place, pelvis.ground).T,
        "pelvis": pelvis.angles,
        "back": trunk.back,
        "chest": trunk.chest,
        "head": trunk.head,
        "planted": stances.planted,
        "ankle": np.array([feet.place.real, feet.place.imag, feet.height]),
        "ball": from_planar(*stances.balls(stances.row, gait.ticks)).transpose(2, 0, 1),
        "foot_yaw": feet.sole.yaw,
        "foot_slope": feet.sole.slope,
        "foot_bank": feet.sole.bank,
        "foot_pitch": feet.pitch,
        "toe": feet.toe,
        "knee_yaw": legs.knee_yaws + knee_spread(timeline, gait),
        **seated,
        "arm_turn": offsets.arm_turn + np.zeros((3, 2, len(gait.ticks))),
    }
    for name in ("wrist", "hand_twist", "collar_forward", "collar_drop"):
        curves[name] = curves[name] + getattr(offsets, name)
    play_clips(context, timeline, gait, stances, curves)
    raise_heels(context, timeline, gait, curves)
    hands = hand_targets(context, timeline, gait, curves)
    return table_of(curves | hands.curves(), len(gait.ticks)), hands.contacts


def _swing_feet(swings: Swings, feet: Foot, offsets: Offsets) -> Legs:
    """Fill in the ticks on which the feet are in the air, taking each leg round the other."""
    context, gait, planted = swings.context, swings.gait, swings.stances.planted

    def swing(detour: Floats) -> Legs:
        air = swinging_feet(swings, feet, detour)
        for name in ("place", "height", "pitch", "toe"):
            getattr(feet, name)[swings.airborne] = getattr(air, name)
        for channel, part in zip(feet.sole, air.sole, strict=True):
            channel[swings.airborne] = part
        return legs_of(context.limbs, gait, feet, swings.hip_joints, offsets.knee_out)

    legs = swing(np.zeros(planted.shape))
    detour = detours(context, gait, feet, legs, planted)
    return swing(detour) if detour.any() else legs
