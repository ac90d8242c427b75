"""Downloading chunks of the ABC dataset."""

import logging
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from urllib.parse import urljoin

import pooch
import requests
import yaml

from spare3d.errors import Spare3dError
from spare3d.paths import parse_local_path

log = logging.getLogger(__name__)
INDEX = "https://deep-geometry.github.io/abc-dataset/data/step_v00.txt"
CHUNKS = 100
TIMEOUT_SECONDS = 60
TERMS = (
    "ABC's models belong to their creators, and Onshape's Terms of Use apply to them, not spare3d's"
    " licence. See https://deep-geometry.github.io/abc-dataset/"
)


def chunk_numbers(typed: str) -> list[int]:
    """From text such as "0-3,7"."""
    numbers: set[int] = set()
    for part in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*-\s*", "-", typed))):
        span = re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", part)
        if not span or not int(span[1]) <= int(span[2] or span[1]) < CHUNKS:
            raise Spare3dError(f"chunks are numbers or ranges from 0 to {CHUNKS - 1}, not {part!r}")
        numbers.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    if not numbers:
        raise Spare3dError("no chunk is named; write them like 0-3,7")
    return sorted(numbers)


def download_abc(
    out: str | PathLike[str],
    chunks: Iterable[int] = (0,),
    *,
    index: str = INDEX,
    progress: bool = False,
) -> list[Path]:
    """Fetch chunks into the folder `out`. One that is there with the right checksum is kept."""
    output_directory = parse_local_path(out, "out")
    log.info(TERMS)
    try:
        lines = (line.split() for line in _text(index).splitlines())
        addresses = {words[1]: words[0] for words in lines if len(words) == 2}
        checksums = yaml.load(_text(urljoin(index, "md5.yml")), yaml.BaseLoader)
        names = [f"abc_{chunk:04d}_step_v00.7z" for chunk in chunks]
        for name in names:
            if name not in addresses or not isinstance(checksums, dict) or name not in checksums:
                raise Spare3dError(f"{index} and its md5.yml do not both list {name}")
        return [
            _fetch(addresses[name], checksums[name], output_directory / name, progress)
            for name in names
        ]
    except (requests.ConnectionError, requests.Timeout) as error:
        raise Spare3dError(f"the download failed: {_describe_connection_error(error)}") from None
    except (requests.RequestException, yaml.YAMLError) as error:
        raise Spare3dError(f"the download failed: {error}") from None


def _describe_connection_error(error: requests.RequestException) -> str:
    """Return the URL and root cause of `error`, whose own message holds reprs from urllib3."""
    cause: BaseException = error
    while cause.__context__:
        cause = cause.__context__
    reason = getattr(cause, "strerror", None) or str(cause)
    return f"{error.request.url}: {reason}" if error.request else reason


def _text(address: str) -> str:
    response = requests.get(address, timeout=TIMEOUT_SECONDS)
    response.raise_for_status()
    return str(response.text)


def _fetch(address: str, md5: str, path: Path, progress: bool) -> Path:
    downloader = pooch.HTTPDownloader(progress, chunk_size=1 << 20, timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(address, f"md5:{md5}", path.name, path.parent, downloader=downloader)
    except ValueError:
        raise Spare3dError(
            f"{path.name} arrived with the wrong checksum, and was not kept"
        ) from None
    return path
