"""How numba kernels are compiled, and where their machine code is kept."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.compiler import Compiler
from numba.extending import register_jitable
from platformdirs import user_cache_path

from spare3d.files import is_writable, json_digest

KERNEL_FOLDERS = ("primitives", "drawing", "sources/features")  # whose kernels call across files

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def kernel_folder() -> Path | None:
    """A writable folder for this state of the source, or None on a node that has none.

    numba notices a change only in a kernel's own file, not in the kernels that it calls.
    """
    package = Path(__file__).parent
    sources = sorted(path for folder in KERNEL_FOLDERS for path in (package / folder).rglob("*.py"))
    state = json_digest([numba.__version__, *(path.stat().st_mtime_ns for path in sources)])
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    for home in [Path(chosen)] if chosen else [package / "__pycache__", user_cache_path("spare3d")]:
        if is_writable(folder := home / f"kernels-{state[:12]}"):
            return folder
    return None


@contextmanager
def _configured(**settings: object) -> Iterator[None]:
    """numba's settings are global, and a user's own kernels must keep theirs."""
    usual = {name: getattr(numba.config, name) for name in settings}
    vars(numba.config).update(settings)
    try:
        yield
    finally:
        vars(numba.config).update(usual)


class _Brisk(Compiler):
    """LLVM's further passes make our kernels no faster, and the first build slower."""

    def compile_extra(self, function: Any) -> Any:
        with _configured(OPT=type(vars(numba.config)["OPT"])(1), LOOP_VECTORIZE=0):
            return super().compile_extra(function)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call. Never with fastmath, which would make bytes depend on the CPU."""
    with _configured(CACHE_DIR=str(folder := kernel_folder())):
        compiled = numba.njit(cache=bool(folder), pipeline_class=_Brisk, **_OPTIONS)(function)
    return cast(Function, compiled)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel's helper, which makes no array.

    So it needs no wrapper and counts no references, and compiles in half the time.
    """
    register_jitable(**_OPTIONS, forceinline=True, _nrt=False)(function)
    return function
