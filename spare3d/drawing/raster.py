"""A drawing as anti-aliased pixels, and as PNG."""

import struct
from collections.abc import Iterable

import numpy as np
import xxhash
from zlib_ng import zlib_ng

from spare3d.arrays import Bytes, Ints
from spare3d.compiled import kernel
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.styles import PAPER, Style
from spare3d.drawing.styles.style import Stroke
from spare3d.drawing.views import PAGE


@kernel
def _stroke(
    rows: Bytes, segments: Ints, scale: float, width: float, in_red: bool, in_blue: bool
) -> None:
    """Darken green, and red or blue, by the share of a pixel that the nearest segment covers."""
    last_x, last_y = rows.shape[1] // 3 - 1, len(rows) - 1
    reach, fullest = width * scale / 2 + 0.5, min(width * scale, 1.0)
    for i in range(len(segments)):
        x0, y0 = segments[i, 0] * scale - 0.5, segments[i, 1] * scale - 0.5
        dx, dy = segments[i, 2] * scale - 0.5 - x0, segments[i, 3] * scale - 0.5 - y0
        inverse = 1 / (dx * dx + dy * dy)
        left, right = max(min(x0, x0 + dx) - reach, -1.0), min(max(x0, x0 + dx) + reach, last_x)
        top, bottom = max(min(y0, y0 + dy) - reach, -1.0), min(max(y0, y0 + dy) + reach, last_y)
        slope, spread = (dx / dy, reach / (abs(dy) * np.sqrt(inverse))) if dy else (0.0, np.inf)
        for y in range(int(top + 1), int(bottom) + 1):
            middle = x0 + slope * (y - y0)
            for x in range(
                int(max(middle - spread, left) + 1), int(min(middle + spread, right)) + 1
            ):
                t = min(max(((x - x0) * dx + (y - y0) * dy) * inverse, 0.0), 1.0)
                distance = np.sqrt((x - x0 - t * dx) ** 2 + (y - y0 - t * dy) ** 2)
                shade = np.uint8(255.5 - 255 * min(max(reach - distance, 0.0), fullest))
                row, red = np.uint64(y), np.uint64(1 + 3 * x)
                green, blue = red + np.uint64(1), red + np.uint64(2)
                rows[row, green] = min(rows[row, green], shade)
                if in_red:
                    rows[row, red] = min(rows[row, red], shade)
                if in_blue:
                    rows[row, blue] = min(rows[row, blue], shade)


def _scanlines(strokes: Iterable[Stroke], width: int, height: int, scale: float) -> Bytes:
    """(height, 1 + 3 × width) RGB rows, each after the zero byte that PNG wants."""
    rows = np.full((height, 1 + 3 * width), 255, np.uint8)
    rows[:, 0] = 0
    for _, segments, thickness, colour in strokes:
        if len(segments):
            _stroke(rows, segments, scale, float(thickness), colour != "red", colour != "blue")
    return rows


def painted(strokes: Iterable[Stroke], width: int, height: int, scale: float) -> Bytes:
    """(height, width, 3) RGB on white, at `scale` pixels for each of the strokes' units."""
    return _scanlines(strokes, width, height, scale)[:, 1:].copy().reshape(height, width, 3)


def pixels(drawing: Drawing, size: int, style: Style = PAPER) -> Bytes:
    """(size, size, 3) RGB on white."""
    return painted(style.strokes(drawing), size, size, size / (PAGE * UNIT))


def _chunk(body: bytes) -> bytes:
    return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib_ng.crc32(body))


def png(drawing: Drawing, size: int, style: Style = PAPER) -> bytes:
    return _encoded(_scanlines(style.strokes(drawing), size, size, size / (PAGE * UNIT)))


def png_of(image: Bytes) -> bytes:
    """From (height, width, 3) RGB."""
    return _encoded(np.pad(image.reshape(len(image), -1), [(0, 0), (1, 0)]))


def _encoded(rows: Bytes) -> bytes:
    # Image libraries take four times as long. ISA-L is faster still, but its bytes vary by run.
    header = _chunk(b"IHDR" + struct.pack(">IIBBBBB", rows.shape[1] // 3, len(rows), 8, 2, 0, 0, 0))
    image = _chunk(b"IDAT" + zlib_ng.compress(rows.data, 1))
    return b"\x89PNG\r\n\x1a\n" + header + image + _chunk(b"IEND")


def decode_png(image: bytes) -> Bytes:
    """Return the (height, width, 3) RGB pixels of an `image` that `png` or `png_of` wrote.

    Those have one IDAT chunk and no row filters, so this is seven times as fast as Pillow.
    Raises `ValueError` for a corrupt image or any other encoding.
    """
    try:
        width, height, data_length = struct.unpack_from(">16xII9xI", image)
        data = zlib_ng.decompress(image[41 : 41 + data_length])
    except (struct.error, zlib_ng.error) as error:  # type: ignore[misc]  # its stub is wrong
        raise ValueError(f"the PNG is corrupt, or spare3d did not write it: {error}") from None
    rows = np.frombuffer(data, np.uint8).reshape(height, 1 + 3 * width)
    if rows[:, 0].any():
        raise ValueError("the PNG has row filters, so spare3d did not write it")
    return rows[:, 1:].copy().reshape(height, width, 3)


def padded(image: bytes, length: int) -> bytes:
    """A PNG from `png` with a chunk that readers skip, to be 12 bytes longer than `length`."""
    return image[:-12] + _chunk(b"paDd" + bytes(length - len(image))) + image[-12:]


def digest(image: bytes) -> int:
    """64 bits for a PNG from `png`, padded or not. They are equal when the pixels are."""
    return xxhash.xxh3_64_intdigest(image[: 41 + int.from_bytes(image[33:37])])
