"""The command line. Each module here is one command: a thin call of a public function.

A command imports that function only when it runs, so that `--help` is quick.
"""

import gc
import logging
import os
import signal
import sys
import threading
from importlib import import_module
from pkgutil import iter_modules
from typing import NoReturn

import click

from spare3d.errors import Spare3dError

FAILED, MISUSED, INTERRUPTED = 1, 2, 130


@click.group(
    commands=[
        import_module(f"{__name__}.{module.name}").command
        for module in iter_modules(__path__)
        if module.name != "options"
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: spare3d build my-release --questions 500",
)
@click.version_option(package_name="spare3d")
def spare3d() -> None:
    """Generate spatial-reasoning datasets from CAD models and random CSG solids."""


def _stop(message: str, status: int) -> NoReturn:
    click.echo(f"error: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)


def _keep_interrupts(lost: "sys.UnraisableHookArgs") -> None:
    """Ctrl-C inside a compiled library's callback is otherwise printed and forgotten."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


def main(command: click.Command = spare3d) -> None:
    """Run `command` on the process's arguments and exit, with one line for an expected error."""
    sys.unraisablehook = _keep_interrupts
    # Our matrices are tiny, and a thread for each core of a large node only slows the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba makes so many objects that the usual collections cost a third of a second.
    gc.set_threshold(100_000)
    log = logging.getLogger("spare3d")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        sys.exit(command.main(prog_name="spare3d", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(MISUSED)
    except click.ClickException as error:
        _stop(error.format_message(), MISUSED)
    except click.Abort:
        _stop("interrupted", INTERRUPTED)
    except Spare3dError as error:
        _stop(str(error), FAILED)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        _stop(f"{error.filename}: {cause}" if error.filename else cause, FAILED)
    except SystemError as error:
        origin: BaseException = error
        while origin.__context__:
            origin = origin.__context__
        if not isinstance(origin, KeyboardInterrupt):
            raise
        _stop("interrupted", INTERRUPTED)  # while a kernel was handing back its result
    finally:
        # Freezing skips the interpreter's several collections at exit, so collect once first.
        # numba's compiler leaves tracebacks in reference cycles. Their frames hold Manifolds, and
        # nanobind reports each one that is still allocated at exit as a leak.
        gc.collect()
        gc.freeze()
