"""The check for the challenge extra.

The public functions call it, then import the modules that need the extra. So they can be
imported, and their documentation read, in a core installation.
"""

from spare3d.errors import require_extra


def require_challenge_extra() -> None:
    require_extra("the challenge kit", "challenge", "h5py", "pycocotools")
