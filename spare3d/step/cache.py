"""Each STEP file's mesh, or its reason for being skipped, kept by content.

Entries appear whole, so runs can share a cache. One that fails its checksum counts as absent.
"""

import json
import os
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from spare3d.files import atomically, json_digest, write_json
from spare3d.paths import parse_local_path
from spare3d.primitives.mesh import Mesh

MESHER = 11  # raise it whenever the same file would get another entry


def default_cache() -> Path:
    named = os.environ.get("SPARE3D_CACHE")
    if not named:
        return user_cache_path("spare3d")
    return parse_local_path(named, "SPARE3D_CACHE").expanduser()


@dataclass(frozen=True)
class MeshCache:
    folder: Path
    fineness: float
    format: int = 2

    def _path(self, sha256: str) -> Path:
        variant = json_digest([MESHER, self.fineness, self.format])[:8]
        return self.folder / f"meshes-{variant}" / sha256[:2] / f"{sha256}.npz"

    def has(self, sha256: str) -> bool:
        return self._path(sha256).exists()

    def load(self, sha256: str) -> tuple[dict[str, Any], Mesh | None] | None:
        try:
            with self._path(sha256).open("rb") as file, np.load(file) as entry:
                mesh = Mesh(*(entry[name] for name in Mesh._fields)) if len(entry) > 1 else None
                return json.loads(entry["facts"].tobytes()), mesh
        except (OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile):
            return None

    def store(self, sha256: str, facts: dict[str, Any], mesh: Mesh | None) -> None:
        arrays: dict[str, Any] = mesh._asdict() if mesh else {}
        with atomically(self._path(sha256)) as temporary, temporary.open("wb") as file:
            np.savez(file, facts=np.frombuffer(json.dumps(facts).encode(), np.uint8), **arrays)

    def _index(self, archive: str) -> Path:
        return self.folder / "archives" / json_digest([MESHER, Path(archive).name])[:16]

    def known_hashes(self, archive: str) -> dict[str, str]:
        """From a member's name, size and CRC to its hash, which spares decompressing it again."""
        hashes: dict[str, str] = {}
        for path in self._index(archive).glob("*.json"):
            with suppress(OSError, ValueError, TypeError):
                stored = json.loads(path.read_bytes())
                hashes.update(stored if path.stem == json_digest(stored) else ())
        return hashes

    def remember_hashes(self, archive: str, hashes: dict[str, str]) -> None:
        """In a file of their own, since other nodes may be reading the same archive."""
        write_json(self._index(archive) / f"{json_digest(hashes)}.json", hashes)
