"""Materials that look alike in the solid viewport, in renders and in exports."""

import bpy

Colour = tuple[float, float, float]
"""Linear RGB."""


def material(name: str, colour: Colour, roughness: float = 0.5) -> bpy.types.Material:
    """The file's material of this name, made if it is not there."""
    made = bpy.data.materials.get(name)
    if made is None:
        made = bpy.data.materials.new(name)
        made.diffuse_color, made.roughness = (*colour, 1.0), roughness
        if made.node_tree is None:
            made.use_nodes = True
        shader = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        shader.inputs["Base Color"].default_value = made.diffuse_color
        shader.inputs["Roughness"].default_value = roughness
    return made
