import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from spare3d.drawing.raster import decode_png, padded, png_of

IMAGES = arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(3)))
GRADIENT = np.arange(192, dtype=np.uint8).reshape(8, 8, 3)


@given(IMAGES)
def test_decode_png_agrees_with_pillow(pixels):
    encoded = png_of(pixels)
    for image in (encoded, padded(encoded, len(encoded) + 5)):
        decoded = decode_png(image)
        assert decoded.flags.writeable
        assert np.array_equal(decoded, pixels)
        assert np.array_equal(decoded, Image.open(io.BytesIO(image)))


@pytest.mark.parametrize("length", [0, 20, 60])
def test_decode_png_rejects_a_truncated_image(length):
    with pytest.raises(ValueError, match="corrupt"):
        decode_png(png_of(GRADIENT)[:length])


def test_decode_png_rejects_row_filters():
    Image.fromarray(GRADIENT).save(buffer := io.BytesIO(), "PNG")
    with pytest.raises(ValueError, match="row filters"):
        decode_png(buffer.getvalue())
