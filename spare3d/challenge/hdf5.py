"""Reading arrays from a stranger's HDF5 file, and from nowhere else."""

import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from h5py import h5z

from spare3d.arrays import Ints
from spare3d.errors import Spare3dError
from spare3d.formatting import format_shape

CHUNKS_A_ROW = 64
SLACK_BYTES = 2**24  # by which a chunk may exceed its whole dataset
# In the order that h5py applies them. HDF5 would look for a plugin to load for any other.
_FILTERS = (h5z.FILTER_SHUFFLE, h5z.FILTER_DEFLATE, h5z.FILTER_LZF, h5z.FILTER_FLETCHER32)


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    if not path.is_file() or not h5py.is_hdf5(path):
        raise Spare3dError(f"{path} is not an HDF5 file")
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, KeyError, RuntimeError, TypeError, ValueError, zlib.error) as error:
        raise Spare3dError(f"{path} is damaged: {error}") from None


def dataset(file: Any, name: str) -> Any:
    """A dataset whose bytes all lie in the file itself. None of them is read yet."""
    # `name in file` would follow a link.
    if not file.id.links.exists(name.encode()):
        raise Spare3dError(f"{file.filename} has no dataset {name!r}")
    if file.id.links.get_info(name.encode()).type != h5py.h5l.TYPE_HARD:
        raise Spare3dError(f"{file.filename}: {name} is a link, and links are not followed")
    found = file[name]
    if not isinstance(found, h5py.Dataset):
        raise Spare3dError(f"{file.filename}: {name} is not a dataset")
    if found.is_virtual or found.external:
        raise Spare3dError(f"{file.filename}: {name} keeps its data in other files")
    return found


def checked(file: Any, name: str, shape: tuple[int, ...]) -> Ints:
    """The dataset's values, once it is known to cost no more than an array of `shape`."""
    found, place = dataset(file, name), f"{file.filename}: {name}"
    if found.shape != shape:
        actual = format_shape(found.shape or ())
        raise Spare3dError(f"{place} has shape {actual}, not {format_shape(shape)}")
    if found.dtype.kind not in "iu":
        raise Spare3dError(f"{place} has type {found.dtype.name}, not an integer one")
    if found.chunks:
        _require_plain_chunks(found, place)
    return np.asarray(found[()])


def _require_plain_chunks(found: Any, place: str) -> None:
    settings = found.id.get_create_plist()
    filters = [settings.get_filter(i)[0] for i in range(settings.get_nfilters())]
    usual = [code for code in _FILTERS if code in filters]
    if filters != usual or {h5z.FILTER_DEFLATE, h5z.FILTER_LZF} <= set(filters):
        raise Spare3dError(f"{place} uses a filter that is not read; compress with gzip or lzf")
    size = math.prod(found.chunks) * found.dtype.itemsize
    count = math.prod(
        -(-side // step) for side, step in zip(found.shape, found.chunks, strict=True)
    )
    if count * size > 8 * found.nbytes + SLACK_BYTES:
        raise Spare3dError(
            f"{place} has chunks of {format_shape(found.chunks)}, far larger than its data"
        )
    if count > CHUNKS_A_ROW * len(found):
        raise Spare3dError(f"{place} has {count} chunks, and the limit is {CHUNKS_A_ROW} a shape")

    def require_fit(chunk: Any) -> None:
        # HDF5 itself inflates a chunk to its end, however far past its stated size that is.
        fits = chunk.size <= 2 * size + 1024
        if fits and h5z.FILTER_DEFLATE in filters:
            skipped, stored = found.id.read_direct_chunk(chunk.chunk_offset)
            if not skipped >> filters.index(h5z.FILTER_DEFLATE) & 1:
                fits = len(zlib.decompressobj().decompress(stored, size + 1)) == size
        if not fits:
            raise Spare3dError(f"{place} has a chunk that does not unpack to its {size} bytes")

    found.id.chunk_iter(require_fit)
