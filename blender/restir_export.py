"""Exports the current frame of a Blender scene for restir: a GLB, and a scene file with what glTF leaves out.

Install it as an add-on (File > Export > restir), or run it:

    blender --background scene.blend --python restir_export.py -- scene.toml
"""

import argparse
import json
import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]
from bpy_extras.io_utils import ExportHelper  # type: ignore[import-not-found]
from mathutils import Matrix, Vector  # type: ignore[import-not-found]

bl_info = {
    "name": "restir scene export",
    "description": "Writes a GLB and a scene file with the lamps, world, camera and exposure",
    "location": "File > Export > restir (.toml)",
    "category": "Import-Export",
    "blender": (5, 0, 0),
}

Table = dict[str, Any]

Y_UP_FROM_Z_UP = Matrix(((1, 0, 0), (0, 0, 1), (0, -1, 0)))
TONE_MAPS = {"AgX": "agx", "Khronos PBR Neutral": "neutral", "Standard": "none", "Raw": "none"}
# Cycles' IES node gives an intensity of the lamp's watts times the file's candela over this.
IES_CANDELA_PER_UNIT = 177.83
# The edge of a glTF spot fades over at least this range of cosines.
NARROWEST_FADE = 0.001


def toml_value(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value + 0.0:.7g}"
    return f"[{', '.join(map(toml_value, value))}]"


def toml_table(header: str, table: Table) -> str:
    return "".join([f"\n{header}\n", *(f"{key} = {toml_value(value)}\n" for key, value in table.items())])


def pose(matrix: Matrix, rest: Matrix) -> Table:
    """The keys that place an object, which a scene file turns by `rest` before it applies them."""
    back = matrix.col[2].xyz.normalized()
    right = matrix.col[1].xyz.cross(back).normalized()
    rotation = Y_UP_FROM_Z_UP @ Matrix((right, back.cross(right), back)).transposed() @ rest.inverted()
    degrees = [round(math.degrees(angle), 4) for angle in rotation.to_euler("XYZ")]
    return {"at": Y_UP_FROM_Z_UP @ matrix.translation, "rotate": degrees}


def source(socket: Any) -> Any:
    """The node that feeds a socket, if any does."""
    return socket.links[0].from_node if socket.is_linked else None


def surface_node(owner: Any) -> Any:
    """The shader of a lamp or a world, if it has one."""
    output = owner.node_tree and owner.node_tree.get_output_node("CYCLES")
    return output and source(output.inputs["Surface"])


def spot_ies(outer_cosine: float, inner_cosine: float) -> bytes:
    """The soft edge of Blender's spot, a smooth step, as a profile. A cone's own edge is glTF's squared ramp."""
    angles = [quarter / 4 for quarter in range(361)]
    ramp = [(math.cos(math.radians(angle)) - outer_cosine) / (inner_cosine - outer_cosine) for angle in angles]
    steps = [share * share * (3 - 2 * share) for share in (min(max(share, 0), 1) for share in ramp)]
    lines = ["IESNA:LM-63-2002", "TILT=NONE", f"1 -1 1 {len(angles)} 1 1 2 0 0 0", "1 1 0"]
    return "\n".join([*lines, *(f"{number:g}" for number in [*angles, 0, *steps]), ""]).encode()


def mirrored_ies(data: bytes) -> bytes:
    """Reverses a profile's horizontal angles, which Cycles counts clockwise and the standard counter-clockwise."""
    header, tilt, body = data.partition(b"TILT=NONE")
    if not tilt:
        return data
    words = body.replace(b",", b" ").split()
    rows, planes = int(words[3]), int(words[4])
    first_angle, first_value = 13 + rows, 13 + rows + planes
    angles = [b"%g" % (360 - float(word)) for word in words[first_angle:first_value]]
    columns = [b" ".join(words[first_value + plane * rows :][:rows]) for plane in range(planes)]
    lines = [b" ".join(words[:first_angle]), b" ".join(reversed(angles)), *reversed(columns)]
    return b"\n".join([header + tilt, *lines, b""])


@contextmanager
def viewport_as_rendered(view_layer: Any) -> Iterator[None]:
    """Shows just what renders, for a while: scripts and the glTF exporter can evaluate only the viewport."""
    with ExitStack() as undo:

        def hide(item: Any, hidden: bool) -> None:
            if item.hide_viewport != hidden:
                undo.callback(setattr, item, "hide_viewport", not hidden)
                item.hide_viewport = hidden

        for item in [*bpy.data.collections, *bpy.data.objects]:
            hide(item, item.hide_render)
        layers = list(view_layer.layer_collection.children)
        for layer in layers:
            hide(layer, False)
            layers.extend(layer.children)
        view_layer.update()
        for item in list(view_layer.objects):
            if item.hide_get():
                undo.callback(item.hide_set, True)
                item.hide_set(False)
        yield


class Export:
    """Writes a scene file and the files that it names. Whatever could not be carried over is listed in `notes`."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.scene = bpy.context.scene
        self.notes: list[str] = []
        self.ies_files: dict[bytes, str] = {}

    def write(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        tables = [("[render]", self.render()), ("[environment]", self.environment())]
        with viewport_as_rendered(bpy.context.view_layer):
            graph = bpy.context.evaluated_depsgraph_get()
            if self.scene.camera and self.scene.camera.type == "CAMERA":
                tables.append(("[[camera]]", self.camera(self.scene.camera.evaluated_get(graph))))
            for instance in graph.object_instances:
                if instance.object.type == "LIGHT" and min(map(abs, instance.matrix_world.to_scale())) > 0:
                    tables.append(("[[light]]", self.light(instance.object, instance.matrix_world)))
            tables.append(("[[model]]", self.model()))
        # Written last, so that a viewer that watches it finds the other files complete.
        text = "version = 1\n" + "".join(toml_table(header, table) for header, table in tables)
        self.path.write_text(text, encoding="utf-8")

    def note(self, item: Any, message: str) -> None:
        if (note := f"{item.name!r}: {message}") not in self.notes:
            self.notes.append(note)

    def model(self) -> Table:
        path = self.path.with_suffix(".glb")
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            use_active_scene=True,
            use_visible=True,
            use_renderable=True,
            export_apply=True,
            export_gn_mesh=True,
            export_current_frame=True,
            export_rest_position_armature=False,
            export_animations=False,
            export_cameras=False,
            export_lights=False,
        )
        return {"file": path.name}

    def render(self) -> Table:
        render, view = self.scene.render, self.scene.view_settings
        if view.view_transform not in TONE_MAPS:
            self.note(self.scene, f"AgX stands in for the view transform {view.view_transform!r}")
        sides = (render.resolution_x, render.resolution_y)
        return {
            "size": [max(1, side * render.resolution_percentage // 100) for side in sides],
            "exposure": view.exposure + math.log2(max(self.scene.cycles.film_exposure, 1e-6)),
            "tone_map": TONE_MAPS.get(view.view_transform, "agx"),
            "transparent": render.film_transparent,
        }

    def camera(self, item: Any) -> Table:
        lens = item.data
        if lens.type not in ("PERSP", "ORTHO") or lens.shift_x or lens.shift_y or lens.dof.use_dof:
            self.note(item, "panoramas, lens shift and depth of field are left out")
        top_right, _, bottom_left, _ = lens.view_frame(scene=self.scene)
        size = top_right - bottom_left
        fov = 2 * math.degrees(math.atan2(size.y / 2, -top_right.z))
        return {
            "name": item.name,
            **pose(item.matrix_world, Matrix.Identity(3)),
            **({"height": size.y * item.matrix_world.col[1].length} if lens.type == "ORTHO" else {"fov": fov}),
            "aspect_ratio": size.x / size.y,
            "near": lens.clip_start,
            "far": lens.clip_end,
        }

    def light(self, item: Any, matrix: Matrix) -> Table:
        """Lamps keep Blender's balance against emission: a radiance of 1 there is 1 cd/m² here."""
        lamp = item.data
        watts = lamp.energy * 2**lamp.exposure * (1 if lamp.normalize else lamp.area(matrix_world=matrix))
        color = Vector(lamp.color) * Vector(lamp.temperature_color if lamp.use_temperature else (1, 1, 1))
        table = {"name": item.name, **pose(matrix, Y_UP_FROM_Z_UP), "color": color}
        if watts < 0:
            self.note(item, "a negative lamp is switched off")
            watts = 0
        if lamp.type == "SUN":
            table |= {"type": "sun", "angle": min(math.degrees(lamp.angle), 180), "intensity": watts}
        elif lamp.type == "AREA":
            table |= self.panel(item, matrix, watts)
        else:
            table |= {"type": lamp.type.lower(), "radius": lamp.shadow_soft_size, "intensity": watts / (4 * math.pi)}
        if lamp.type == "SPOT":
            table |= self.cone(lamp)
            if max(map(abs, matrix.to_scale())) > 1.001 * min(map(abs, matrix.to_scale())):
                self.note(item, "a spot's cone is not stretched by its scale")
        if not lamp.use_shadow:
            self.note(item, "every lamp casts shadows")
        if shader := lamp.use_nodes and surface_node(lamp):
            self.apply_shader(item, matrix, shader, table)
        return table

    def cone(self, lamp: Any) -> Table:
        edge = math.cos(lamp.spot_size / 2)
        fade = (1 - edge) * lamp.spot_blend
        if fade > NARROWEST_FADE:
            # The cone only bounds the profile.
            outer, table = edge - NARROWEST_FADE, {"ies": self.ies_file(spot_ies(edge, edge + fade))}
        else:
            # A smooth step loses half of the light within it, and a squared ramp two thirds.
            outer, table = edge + fade / 2 - NARROWEST_FADE * 2 / 3, {}
        angle = 2 * math.degrees(math.acos(max(outer, 0)))
        return {"angle": angle, "inner_angle": angle, **table}

    def panel(self, item: Any, matrix: Matrix, watts: float) -> Table:
        lamp = item.data
        if lamp.spread < math.pi - 1e-3:
            self.note(item, "an area lamp's spread is always 180°")
        width = max(lamp.size * matrix.col[0].length, 1e-4)
        height = max((lamp.size if lamp.shape in ("SQUARE", "DISK") else lamp.size_y) * matrix.col[1].length, 1e-4)
        if lamp.shape in ("DISK", "ELLIPSE"):
            if math.isclose(width, height, rel_tol=1e-3):
                return {"type": "disc", "radius": width / 2, "intensity": watts / (math.pi * width / 2) ** 2}
            self.note(item, "an ellipse becomes a rectangle of the same area")
            width, height = (side * math.sqrt(math.pi) / 2 for side in (width, height))
        return {"type": "rectangle", "size": [width, height], "intensity": watts / (math.pi * width * height)}

    def apply_shader(self, item: Any, matrix: Matrix, shader: Any, table: Table) -> None:
        """Follows an Emission node, and an IES node that feeds its strength."""
        if shader.type != "EMISSION":
            self.note(item, "its nodes are left out")
            return
        color, strength = shader.inputs["Color"], shader.inputs["Strength"]
        node = source(strength)
        if node and node.type == "TEX_IES" and table["type"] == "point":
            # Cycles puts the 0° plane at the lamp's -Y.
            table |= pose(matrix @ Matrix.Rotation(-math.pi / 2, 4, "Z"), Y_UP_FROM_Z_UP)
            table["ies"] = self.node_ies(node)
            table["intensity"] *= 4 * math.pi / IES_CANDELA_PER_UNIT
            strength = node.inputs["Strength"]
        if color.is_linked or strength.is_linked:
            self.note(item, "the nodes that feed its emission are left out")
        table["color"] = table["color"] * Vector(color.default_value[:3])
        table["intensity"] *= max(strength.default_value, 0)

    def node_ies(self, node: Any) -> str:
        if node.mode == "INTERNAL" and node.ies:
            data = node.ies.as_string().encode()
        else:
            data = Path(bpy.path.abspath(node.filepath, library=node.id_data.library)).read_bytes()
        try:
            return self.ies_file(mirrored_ies(data))
        except (IndexError, ValueError) as error:
            raise RuntimeError(f"{node.filepath or node.name}: not a valid IES profile") from error

    def ies_file(self, data: bytes) -> str:
        if data not in self.ies_files:
            self.ies_files[data] = f"{self.path.stem}.lamp{len(self.ies_files)}.ies"
            self.path.with_name(self.ies_files[data]).write_bytes(data)
        return self.ies_files[data]

    def environment(self) -> Table:
        shader = self.scene.world and surface_node(self.scene.world)
        if not shader:
            return {"map": "none"}
        if shader.type != "BACKGROUND" or any(socket.is_linked for socket in shader.inputs):
            return {"map": self.bake_world()}
        color, strength = (shader.inputs[name].default_value for name in ("Color", "Strength"))
        return {"color": color[:3], "intensity": strength} if strength * max(color[:3]) > 0 else {"map": "none"}

    def bake_world(self) -> str:
        """Renders the world to a panorama, which serves for pictures, mappings and procedural skies alike."""
        path, world = self.path.with_suffix(".world.exr"), self.scene.world
        pictures = [node.image for node in world.node_tree.nodes if node.type == "TEX_ENVIRONMENT" and node.image]
        width = min(max([1024, *(picture.size[0] for picture in pictures)]), 4096) if pictures else 2048
        scene, lens = bpy.data.scenes.new("restir"), bpy.data.cameras.new("restir")
        camera = bpy.data.objects.new("restir", lens)
        try:
            lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
            camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
            scene.collection.objects.link(camera)
            scene.camera, scene.world, scene.frame_current = camera, world, self.scene.frame_current
            render, cycles = scene.render, scene.cycles
            render.engine, render.filepath = "CYCLES", str(path)
            render.resolution_x, render.resolution_y = width, width // 2
            render.image_settings.file_format, render.image_settings.color_mode = "OPEN_EXR", "RGB"
            render.image_settings.color_depth = "32"
            cycles.samples, cycles.use_denoising, cycles.pixel_filter_type = 4, False, "BOX"
            bpy.ops.render.render(scene=scene.name)
            bpy.data.images["Render Result"].save_render(str(path), scene=scene)
        finally:
            bpy.data.batch_remove([scene, camera, lens])
        return path.name


class ExportRestir(bpy.types.Operator, ExportHelper):  # type: ignore[misc]
    """Write a GLB and a scene file for restir."""

    bl_idname = "export_scene.restir"
    bl_label = "Export for restir"
    filename_ext = ".toml"

    def execute(self, _context: Any) -> set[str]:
        export = Export(Path(self.filepath))
        try:
            export.write()
        except (OSError, RuntimeError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for note in export.notes:
            self.report({"WARNING"}, note)
        return {"FINISHED"}


def draw_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(ExportRestir.bl_idname, text="restir (.toml)")


def register() -> None:
    bpy.utils.register_class(ExportRestir)
    bpy.types.TOPBAR_MT_file_export.append(draw_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(draw_menu)
    bpy.utils.unregister_class(ExportRestir)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, help="the scene file to write; the other files go beside it")
    parser.add_argument("--blend", type=Path, help="the file to open, when run by Python with the bpy package")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else sys.argv[1:])
    if options.output.suffix.lower() != ".toml":
        parser.error("the output's name must end in .toml")
    if not options.blend and not bpy.data.filepath:
        parser.error("no .blend file is open: name one with --blend")
    try:
        if options.blend:
            bpy.ops.wm.open_mainfile(filepath=str(options.blend.resolve()))
        export = Export(options.output)
        export.write()
    except (OSError, RuntimeError) as error:
        sys.exit(f"error: {error}")
    for note in export.notes:
        print(f"note: {note}", file=sys.stderr)


if __name__ == "__main__":
    main()
