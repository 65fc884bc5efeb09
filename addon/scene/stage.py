"""Everything that some shots need from a scene."""

from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.shot import Shot
from ...core.stage import Stage
from ...core.terrain.ground import Plane, Surface
from ...models.units import metres_per_unit
from ..keys.prop_moves import prop_action
from .animation import last_key, may_move, read_places
from .belonging import armatures_of, cutters, widgets
from .curves import read_curve
from .geometry import Piece, keep, mesh_of, read_pieces
from .movers import carriers, split_movers
from .names import Named, revealed
from .props import baked_props, read_prop
from .targets import aimed_at_cast, with_targets

_LEVEL = Plane()


def read_stage(
    scene: bpy.types.Scene,
    characters: Collection[bpy.types.Object],
    ground: Sequence[str] | None = None,
    shots: Iterable[Shot] = (),
    frames: tuple[int, int] | None = None,
    *,
    cast: Container[bpy.types.Object] = (),
) -> Stage:
    """Read the set, and the curves, tracks and surfaces that the shots name.

    `ground` names objects or collections; by default it is all that is visible and belongs to no
    armature. `frames` are the first and the least last one; by default the scene's. The grounds
    that come back are the same objects, with their indexes, until their geometry changes. The
    bodies of a `cast` get no tracks, as those come from solving it.
    """
    named = Named(scene)
    named.add_ground(ground or ())
    for shot in shots:
        named.add_shot(aimed_at_cast(scene, shot, cast))
    named.add_doors()
    named.props |= {obj.name: obj for obj in baked_props(scene)}
    named.tracks = {name: obj for name, obj in named.tracks.items() if obj not in cast}
    layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    with revealed(scene, layer, named.hidden(layer)):
        with bpy.context.temp_override(scene=scene, view_layer=layer):
            graph = bpy.context.evaluated_depsgraph_get()
        choice = _Choice(named, characters)
        pieces = read_pieces(graph, choice.wants)
        curves = _curves(named, graph)
        choice.check(pieces)
        if named.problems:
            raise InputError(*dict.fromkeys(named.problems))
        first, last = frames or (scene.frame_start, scene.frame_end)
        rigged = {name: obj for name, obj in named.tracks.items() if any(armatures_of(obj))}
        plain = {name: obj for name, obj in named.tracks.items() if name not in rigged}
        tracked = [*plain.values(), *named.curves.values()]
        props, solved = {}, {obj.name for obj in characters}
        for name, obj in named.props.items():
            if own := [piece for piece in pieces if choice.props.get(piece.owner) == name]:
                solid = any(choice.is_ground(piece.owner, piece.source) for piece in own)
                prop = read_prop(scene, graph, obj, own, (first, last), solved)
                props[name] = replace(prop, solid=solid)
        fixed = [piece for piece in pieces if piece.owner not in choice.props]
        now, places = _places(scene, graph, fixed, tracked, (first, last))
    walked = [piece for piece in fixed if choice.is_ground(piece.owner, piece.source)]
    still, movers = split_movers(walked, now, places)
    stage = Stage(
        ground=mesh_of(still) if walked else _LEVEL,
        fps=scene.render.fps / scene.render.fps_base,
        first_frame=first,
        unit_scale=metres_per_unit(scene),
        curves={n: _as_first_placed(curves[n], o, now, places) for n, o in named.curves.items()},
        tracks={n: places.get(o, now[o][None])[:, :3, 3].copy() for n, o in plain.items()},
        surfaces={
            name: _at_first_frame(_within(pieces, members), now, places)
            for name, members in named.surfaces.items()
        },
        movers=tuple(movers),
        props=props,
    )
    loose = [*(mover.ground for mover in movers), *(prop.mesh for prop in props.values())]
    keep(pieces, [stage.ground, *stage.surfaces.values(), *loose])
    return with_targets(stage, scene, rigged, last)


class _Choice:
    """Which meshes are walked on or touched."""

    def __init__(self, named: Named, characters: Collection[bpy.types.Object]) -> None:
        self._named, self._characters = named, set(characters)
        self._ground = set().union(*named.ground.values())
        self._touched = set().union(*named.surfaces.values())
        self.props = named.prop_parts()
        self._tools = widgets() | cutters(named.scene.objects) | named.followed
        self._verdicts: dict[Any, bool] = {}

    def wants(self, owner: bpy.types.Object, source: bpy.types.Object) -> bool:
        return owner in self._touched or owner in self.props or self.is_ground(owner, source)

    def is_ground(self, owner: bpy.types.Object, source: bpy.types.Object) -> bool:
        if self._ground and owner not in self._ground:
            return False
        return self._is_set(owner) and (source == owner or self._is_set(source))

    def _is_set(self, obj: bpy.types.Object) -> bool:
        if obj not in self._verdicts:
            if obj in self._ground and obj in self._named.singled_out:
                self._verdicts[obj] = self._characters.isdisjoint(armatures_of(obj))
            else:
                self._verdicts[obj] = obj not in self._tools and not any(armatures_of(obj))
        return self._verdicts[obj]

    def check(self, pieces: Sequence[Piece]) -> None:
        """Note each name that turned out to have no faces."""
        walked = {piece.owner for piece in pieces if self.is_ground(piece.owner, piece.source)}
        self._named.problems += (
            [
                f"Ground '{name}' has no faces other than a character's. Name the set's meshes."
                for name, members in self._named.ground.items()
                if walked.isdisjoint(members)
            ]
            + [
                f"The surface to touch '{name}' has no faces. Name a mesh."
                for name, members in self._named.surfaces.items()
                if not _within(pieces, members)
            ]
            + [
                f"'{name}' has no faces to take hold of. Name a mesh, or the parent of some."
                for name, obj in self._named.props.items()
                if not prop_action(obj) and all(self.props.get(one.owner) != name for one in pieces)
            ]
        )


def _within(pieces: Sequence[Piece], members: Collection[Any]) -> list[Piece]:
    return [piece for piece in pieces if piece.owner in members]


def _curves(named: Named, graph: bpy.types.Depsgraph) -> dict[str, Floats]:
    curves = {}
    for name, obj in named.curves.items():
        try:
            curves[name] = read_curve(obj, graph)
        except InputError as error:
            named.problems += error.problems
    return curves


def _places(
    scene: bpy.types.Scene,
    graph: bpy.types.Depsgraph,
    pieces: Sequence[Piece],
    tracked: Sequence[bpy.types.Object],
    frames: tuple[int, int],
) -> tuple[dict[Any, Floats], dict[Any, Floats]]:
    """Present matrices where they will be needed, and every frame's for what may move."""
    chains = [*map(carriers, pieces), *([obj] for obj in tracked)]
    moving = {obj for obj in set().union(*chains) if may_move(obj)}
    needed = {obj for chain in chains if not moving.isdisjoint(chain) for obj in chain}
    now = {
        obj: np.array(obj.evaluated_get(graph).matrix_world, float) for obj in {*needed, *tracked}
    }
    span = range(frames[0], last_key(moving, max(frames)) + 1)
    return now, read_places(scene, graph, moving, span)


def _as_first_placed(
    line: Floats, obj: bpy.types.Object, now: dict[Any, Floats], places: dict[Any, Floats]
) -> Floats:
    if obj not in places:
        return line
    local = (line - now[obj][:3, 3]) @ np.linalg.pinv(now[obj][:3, :3]).T
    placed: Floats = local @ places[obj][0, :3, :3].T + places[obj][0, :3, 3]
    return placed


def _at_first_frame(
    pieces: Sequence[Piece], now: dict[Any, Floats], places: dict[Any, Floats]
) -> Surface:
    return mesh_of(split_movers(pieces, now, {o: path[:1] for o, path in places.items()})[0])
