"""Drawings as a network takes them: two channels of ink, visible and hidden, on zero.

Lines are black or red on white, so the two hold all that RGB does. A plane's blue is ink in both.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from spare3d.arrays import Bytes

INKS = 2
_CONTRAST = 4  # ink is sparse: this brings its spread near one, as initial weights expect


def ink_of(pixels: Bytes) -> Bytes:
    """(S, S, 3) RGB → (INKS, S, S)."""
    red, green, blue = pixels[..., 0], pixels[..., 1], pixels[..., 2]
    return np.stack([255 - red, np.maximum(red, blue) - green])


def pixels_of(ink: Bytes) -> Bytes:
    """(INKS, S, S) → (S, S, 3) RGB."""
    red = 255 - ink[0]
    green = red - np.minimum(ink[1], red)
    return np.stack([red, green, green], axis=-1)


def resized(ink: Tensor, size: int) -> Tensor:
    """(..., INKS, S, S) bytes at another size. Thin lines fade, and never break."""
    if ink.shape[-1] == size:
        return ink
    return scaled(ink.flatten(0, -4).float(), size).round().byte().unflatten(0, ink.shape[:-3])


def scaled(planes: Tensor, size: int) -> Tensor:
    """(B, C, S, S) floats at another size."""
    if planes.shape[-1] == size:
        return planes
    return interpolate(planes, (size, size), mode="bilinear", antialias=True)


def stacked(drawings: Tensor) -> Tensor:
    """(B, D, INKS, S, S) bytes → (B, D × INKS, S, S) floats."""
    channels = drawings.flatten(1, 2).contiguous(memory_format=torch.channels_last)
    return channels * (_CONTRAST / 255)
