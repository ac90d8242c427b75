"""Loading OCCT, which is an extra, is slow to import, and needs system libraries."""

from spare3d.errors import MissingDependencyError, require_extra


def require_step_extra() -> None:
    """Raise `MissingDependencyError` unless the step extra is installed. Imports nothing."""
    require_extra("reading or writing STEP, or --exact,", "step", "OCP", "cadquery")


def require_occt() -> None:
    """Import OCCT, or raise `MissingDependencyError` with what to install."""
    require_step_extra()
    try:
        import OCP  # noqa: F401
    except ImportError as error:
        raise MissingDependencyError(
            f"STEP and --exact need OCCT, which did not load ({error}); install the system's libGL:"
            " `apt-get install libgl1` on Debian or Ubuntu, `dnf install mesa-libGL` on Red Hat"
        ) from None
