#!/usr/bin/env python3
"""Makes the textures, sky and IES profile beside this script. Needs numpy and Pillow."""

import math
import random
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Field = NDArray[np.float64]

FOLDER = Path(__file__).parent
SIZE = 256


def noise(seed: int, feature_texels: float, shape: tuple[int, int] = (SIZE, SIZE)) -> Field:
    """Smooth noise of unit variance that repeats at its edges."""
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=shape))
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.fftfreq(shape[1]))
    field = np.fft.ifft2(spectrum * np.exp(-((frequency * feature_texels) ** 2))).real
    return np.asarray((field - field.mean()) / field.std())


def save(name: str, channels: Field) -> None:
    picture = Image.fromarray(np.round(channels.clip(0, 1) * 255).astype(np.uint8))
    picture.save(FOLDER / name, optimize=True, quality=90, subsampling=0)


def save_normals(name: str, height_texels: Field) -> None:
    down, right = ((np.roll(height_texels, -1, axis) - np.roll(height_texels, 1, axis)) / 2 for axis in (0, 1))
    normals = np.dstack([-right, down, np.ones_like(down)])
    save(name, normals / np.linalg.norm(normals, axis=2, keepdims=True) / 2 + 0.5)


def masonry(name: str, columns: int, rows: int, stones: list[list[float]], mortar: list[float]) -> None:
    """Blocks in a running bond, as a colour texture and a normal map."""
    y, x = np.mgrid[:SIZE, :SIZE] + 0.5
    row, down = np.divmod((y + 0.5 * noise(1, 14)) % SIZE, SIZE / rows)
    column, across = np.divmod((x + 0.5 * noise(2, 14) + row * SIZE / columns / 2) % SIZE, SIZE / columns)
    inset = np.minimum(np.minimum(across, SIZE / columns - across), np.minimum(down, SIZE / rows - down))
    rng, block = np.random.default_rng(3), (row * columns + column).astype(int)
    colors = rng.choice(stones, rows * columns) * rng.uniform(0.85, 1.1, (rows * columns, 1))
    face = (inset - 0.7).clip(0, 1)[..., None]
    grain = 1 + 0.035 * noise(4, 4) + 0.04 * noise(5, 30)
    save(f"{name}.jpg", (colors[block] * face + np.array(mortar) * (1 - face)) * grain[..., None])
    save_normals(f"{name}_normal.jpg", 1.6 * np.tanh(inset / 2.2) + 0.16 * noise(6, 12))


def leaves() -> None:
    """A spray of leaves. Its clear texels are green too, so that filtering leaves no dark fringe."""
    scale, rng = 4 * SIZE, random.Random(7)
    color, alpha = Image.new("RGB", (scale, scale), (72, 112, 44)), Image.new("L", (scale, scale))
    for index in range(46):
        angle, reach = index * 2.4, 0.3 * math.sqrt(index / 46)
        heading = complex(math.cos(angle), math.sin(angle))
        stem = 0.5 + 0.5j + reach * heading
        blade = heading * complex(1, rng.uniform(-0.7, 0.7)) * rng.uniform(0.12, 0.155)
        shade = rng.uniform(0.75, 1.3)
        for side in (1, -1):
            edge = [
                stem + blade * complex(t / 12, side * 0.24 * math.sin(math.pi * (t / 12) ** 0.8)) for t in range(13)
            ]
            outline = [(point.real * scale, point.imag * scale) for point in edge]
            green = tuple(round(channel * shade * (1 + 0.08 * side)) for channel in (72, 116, 44))
            ImageDraw.Draw(color).polygon(outline, fill=green)
            ImageDraw.Draw(alpha).polygon(outline, fill=255)
    picture = color.reduce(4)
    picture.putalpha(alpha.reduce(4))
    picture.quantize(64).save(FOLDER / "leaves.png", optimize=True)


def glows() -> None:
    """Emission textures: a lit room between curtains, and ribbed paper round a flame."""
    down, across = (np.mgrid[:64, :64] + 0.5) / 64
    room = 0.45 + 0.55 * np.exp(-((across - 0.5) ** 2 + (down - 0.25) ** 2) / 0.14)
    curtain = np.abs(across - 0.5) > 0.12 + 0.26 * np.sin(np.minimum(down / 0.7, 1) * np.pi / 2)
    folds = (0.68 + 0.1 * np.sin(across * 75))[..., None] * [1, 0.84, 0.7]
    save("window.png", room[..., None] ** np.array([0.8, 1, 1.2]) * np.where(curtain[..., None], folds, 1))
    paper = (0.3 + 0.7 * np.exp(-(((down - 0.52) / 0.3) ** 2))) * (1 - 0.25 * np.cos(down * np.pi * 10) ** 8)
    save("lantern.png", paper[..., None] ** np.array([0.7, 1.2, 1.6]))


def dusk() -> None:
    """A sky after sunset, with an afterglow toward -Z and a moon behind the viewer, as flat RGBE."""
    height, width = 64, 128
    y, x = np.mgrid[:height, :width] + 0.5
    elevation, azimuth = 90 - 180 * y / height, 360 * x / width - 180
    stops = [-90, -3, 0, 12, 35, 90]
    colors = np.array([[2, 2, 2], [3, 3, 4], [34, 30, 44], [20, 25, 50], [8, 14, 38], [4, 8, 26]]) / 100
    sky = np.dstack([np.interp(elevation, stops, channel) for channel in colors.T])
    glow = np.exp(-(((azimuth + 95) / 50) ** 2) - np.abs(elevation) / 10) * (elevation > 0)
    moon = np.exp(-((azimuth - 140) ** 2 + (elevation - 42) ** 2) / 4)
    sky += glow[..., None] * [2.0, 0.65, 0.08] + moon[..., None] * [100, 120, 160]
    _, exponent = np.frexp(sky.max(axis=2, keepdims=True))
    texels = np.dstack([np.ldexp(sky, 8 - exponent), exponent + 128]).astype(np.uint8)
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n"
    (FOLDER / "dusk.hdr").write_bytes(header.encode() + texels.tobytes())


def downlight() -> None:
    """A narrow beam inside two rings, which draws scallops on a wall."""
    angles = np.arange(0, 91, 2)
    lobes = [(0, 17, 420), (34, 4, 130), (48, 3, 55), (0, 48, 45)]
    candela = np.sum([peak * np.exp(-(((angles - middle) / spread) ** 2)) for middle, spread, peak in lobes], axis=0)
    lines = ["IESNA:LM-63-2002", "[TEST] Computed, not measured", "[LUMINAIRE] Ringed downlight", "TILT=NONE"]
    lines += [f"1 -1 1 {len(angles)} 1 1 2 0 0 0", "1 1 5", " ".join(map(str, angles)), "0"]
    lines += [" ".join(f"{value:.1f}" for value in candela * np.cos(np.radians(angles)) ** 0.5)]
    (FOLDER / "downlight.ies").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    masonry("bricks", 4, 12, [[0.66, 0.4, 0.3], [0.6, 0.35, 0.28], [0.7, 0.48, 0.36]], [0.62, 0.59, 0.54])
    masonry("paving", 4, 6, [[0.6, 0.58, 0.55], [0.54, 0.53, 0.52], [0.62, 0.58, 0.52]], [0.25, 0.24, 0.21])
    save_normals("ripples_normal.jpg", 1.1 * noise(8, 40) + 0.25 * noise(9, 16))
    leaves()
    glows()
    dusk()
    downlight()
