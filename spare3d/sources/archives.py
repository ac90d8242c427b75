"""Members of .7z and .zip archives, and compressed STEP, in memory. No name reaches the disk."""

import gzip
import io
import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from spare3d.errors import Rejected, require_extra
from spare3d.step.text import LFS_POINTER, is_lfs_pointer

DAMAGED, TOO_LARGE = "damaged archive", "over the file size limit"
UNSUPPORTED, LOCKED = "unsupported compression", "archive needs a password"
UTF8_FLAG = 1 << 11  # of a zip member: its name is UTF-8
_DAMAGE: tuple[type[Exception], ...] = (
    EOFError,
    UnicodeDecodeError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
)

Receiver = Callable[[str, bytes | Rejected], None]


class Member(NamedTuple):
    name: str
    size: int
    crc: int | None
    fault: str = ""


class Kind(NamedTuple):
    """A kind of archive. Both functions raise `Rejected` for one that is no use as a whole."""

    members: Callable[[Path], list[Member]]  # from the header alone
    extract: Callable[[Path, Collection[str], Receiver], None]


@contextmanager
def translate_errors(path: Path | None = None, *damage_errors: type[Exception]) -> Iterator[None]:
    """Raise `Rejected` in place of a decompressor's errors, and of `damage_errors`.

    `path` is the archive, if it is to be checked for being a Git LFS pointer.
    """
    try:
        yield
    except NotImplementedError:
        raise Rejected(UNSUPPORTED) from None
    except _DAMAGE + damage_errors:
        pointer = path and path.stat().st_size < 1024 and is_lfs_pointer(path.read_bytes())
        raise Rejected(LFS_POINTER if pointer else DAMAGED) from None


def _7z_members(path: Path) -> list[Member]:
    require_extra("reading a .7z archive", "step", "py7zr")
    from spare3d.sources.sevenzip import list_members

    return list_members(path)


def _7z_extract(path: Path, requested: Collection[str], receive: Receiver) -> None:
    require_extra("reading a .7z archive", "step", "py7zr")
    from spare3d.sources.sevenzip import extract_members

    extract_members(path, requested, receive)


def _decode_member_name(member: zipfile.ZipInfo) -> str:
    """Return the name of `member`, as UTF-8 if its bytes are valid in that encoding.

    Info-ZIP and macOS store UTF-8 without setting its flag, and `zipfile` then decodes CP437.
    """
    if member.flag_bits & UTF8_FLAG:
        return member.filename
    try:
        return member.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return member.filename


def _zip_members(path: Path) -> list[Member]:
    with translate_errors(path), zipfile.ZipFile(path) as archive:
        return [
            Member(_decode_member_name(each), each.file_size, each.CRC)
            for each in archive.infolist()
            if not each.is_dir()
        ]


def _zip_extract(path: Path, wanted: Collection[str], receive: Receiver) -> None:
    with translate_errors(), zipfile.ZipFile(path) as archive:
        first = {_decode_member_name(each): each for each in reversed(archive.infolist())}
        for name in wanted:
            try:
                content: bytes | Rejected = _zipped(archive, first[name])
            except Rejected as rejection:
                content = rejection
            receive(name, content)


def _zipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise Rejected(LOCKED)
    # Python unpacks the other methods with no bound on their size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Rejected(UNSUPPORTED)
    if member.header_offset < 0:
        raise Rejected(DAMAGED)
    with translate_errors(), archive.open(member) as file:
        return file.read(member.file_size)


KINDS = {".7z": Kind(_7z_members, _7z_extract), ".zip": Kind(_zip_members, _zip_extract)}


def unpacked(content: bytes, most_bytes: int) -> bytes:
    """A STEP file's text. Exporters write .stpZ as either gzip or zip, so the bytes decide."""
    with translate_errors():
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(most_bytes + 1)
        elif content.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            largest = max(archive.infolist(), key=lambda each: each.file_size, default=None)
            if largest and largest.file_size > most_bytes:
                raise Rejected(TOO_LARGE)
            content = _zipped(archive, largest) if largest else b""
    if len(content) > most_bytes:
        raise Rejected(TOO_LARGE)
    return content
