"""Cooks something to draw, and reads the pictures that the programs write."""

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

from harness import BIN, run

Pixel = tuple[int, ...]


def cook_sample(folder: Path, name: str, triangles: int) -> Path:
    run(BIN / "vgsamples", folder, "--sample", name, "--triangles", triangles, "--texture-size", 32)
    run(BIN / "vgcook", folder / f"{name}.glb", "-o", folder / f"{name}.vgeo")
    return folder / f"{name}.vgeo"


@dataclass
class Picture:
    width: int
    height: int
    pixels: list[Pixel]


def split_pixels(values: bytes, channels: int) -> list[Pixel]:
    return [tuple(values[start : start + channels]) for start in range(0, len(values), channels)]


def read_ppm(path: Path) -> Picture:
    _, size, _, values = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return Picture(width, height, split_pixels(values, 3))


def read_png(path: Path) -> Picture:
    """Only 8-bit RGB or RGBA, without interlacing."""
    data = path.read_bytes()
    width, height, _, colour_type = struct.unpack_from(">IIBB", data, 16)
    channels = {2: 3, 6: 4}[colour_type]
    packed, at = b"", 8
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8 : at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    filtered, stride = zlib.decompress(packed), width * channels
    values, above = bytearray(), bytearray(channels + stride)
    for start in range(0, len(filtered), stride + 1):
        row = bytearray(channels) + filtered[start + 1 : start + 1 + stride]
        for i in range(channels, len(row)):
            left, up, corner = row[i - channels], above[i], above[i - channels]
            _, _, paeth = min(
                (abs(left + up - corner - near), order, near) for order, near in enumerate((left, up, corner))
            )
            row[i] = (row[i] + (0, left, up, (left + up) // 2, paeth)[filtered[start]]) % 256
        values += row[channels:]
        above = row
    return Picture(width, height, split_pixels(bytes(values), channels))
