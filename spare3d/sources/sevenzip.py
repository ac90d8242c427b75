"""Members of .7z archives, in memory. Importing this needs py7zr, from the `step` extra."""

import io
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import py7zr
from py7zr.exceptions import ArchiveError, PasswordRequired, UnsupportedCompressionMethodError
from py7zr.helpers import get_sanitized_output_path
from py7zr.io import WriterFactory

from spare3d.errors import Rejected
from spare3d.sources.archives import LOCKED, UNSUPPORTED, Member, Receiver, translate_errors

SIP = 8192  # packed bytes that py7zr is given at a time


@contextmanager
def _translate_7z_errors(path: Path | None = None) -> Iterator[None]:
    """Raise `Rejected` in place of py7zr's errors on the archive at `path`."""
    with translate_errors(path, ArchiveError):
        try:
            yield
        except PasswordRequired:
            raise Rejected(LOCKED) from None
        except UnsupportedCompressionMethodError:
            raise Rejected(UNSUPPORTED) from None


class _Sipped(io.BufferedReader):
    """py7zr asks for a megabyte more at every member, needed or not, and so hoards the archive."""

    sipping = False

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(min(size or 0, SIP) if self.sipping else size)


def _key(member: str) -> str | None:
    """The name under which py7zr hands a member over, or None for one that it refuses."""
    try:
        return str(get_sanitized_output_path(member, None).as_posix())
    except ArchiveError:
        return None


class _Buffer(io.BytesIO):
    def __init__(self, done: Callable[[bytes], None]) -> None:
        super().__init__()
        self._done = done

    def __del__(self) -> None:
        """Unlike a file's, this must not close: half a member is not to be handed on."""

    def close(self) -> None:
        if not self.closed:
            content = self.getvalue()
            super().close()
            self._done(content)


class _Buffers(WriterFactory):
    """Hands each member on as soon as it is whole."""

    def __init__(self, files: Any, requested: Collection[str], receive: Receiver) -> None:
        self._waiting = {_key(file.filename): file for file in files if file.filename in requested}
        self._receive = receive
        self._block: Any = None

    def create(self, filename: str) -> _Buffer:  # type: ignore[override]
        def done(content: bytes) -> None:
            if file := self._waiting.pop(filename, None):
                self._move_to(file.folder or self._block)
                self._receive(file.filename, content)

        return _Buffer(done)

    def _move_to(self, block: Any) -> None:
        if self._block and self._block is not block:
            self._block.decompressor = None  # py7zr would keep each solid block's dictionary
        self._block = block


def list_members(path: Path) -> list[Member]:
    with _translate_7z_errors(path), py7zr.SevenZipFile(path) as archive:
        return [
            Member(m.filename, m.uncompressed, m.crc32, "" if _key(m.filename) else "unsafe name")
            for m in archive.list()
            if not m.is_directory
        ]


def extract_members(path: Path, requested: Collection[str], receive: Receiver) -> None:
    # Given a file rather than a name, py7zr reads in one pass on one thread.
    with (
        _translate_7z_errors(),
        _Sipped(io.FileIO(path)) as file,
        py7zr.SevenZipFile(file) as archive,
    ):
        file.sipping = True
        archive.extract(targets=set(requested), factory=_Buffers(archive.files, requested, receive))
