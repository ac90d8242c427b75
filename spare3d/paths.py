"""Validation of the paths that users pass to commands and functions."""

import os
import re
from os import PathLike
from pathlib import Path

from spare3d.errors import Spare3dError

# One slash is enough to match, because `Path("s3://bucket")` collapses to "s3:/bucket". fsspec
# chains protocols with "::".
_URL = re.compile(r"\s*(?P<scheme>(?:[\w+.-]+::)*[a-z][\w+.-]+):/{1,2}(?P<rest>.*)", re.I | re.S)


def parse_local_path(value: str | PathLike[str], parameter_name: str) -> Path:
    """Return `value` as a path, or raise an error that names `parameter_name` if it is a URL.

    A local name that resembles a scheme can be written as "./memory:/x". It is returned as an
    absolute path, since `Path` drops the "./" and the result may be parsed again.
    """
    if url := _URL.match(os.fspath(value)):
        raise Spare3dError(
            f"{parameter_name} must be a local path, not the URL {url['scheme']}://{url['rest']}"
        )
    path = Path(value)
    return path.absolute() if _URL.match(str(path)) else path
