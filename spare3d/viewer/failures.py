"""What a page may fail of through no fault of ours, and how to say it in one line."""

from spare3d.errors import Rejected, Spare3dError

FAILURES = (Spare3dError, Rejected, OSError)


def cause_of(failure: Exception) -> str:
    if isinstance(failure, OSError) and failure.filename:
        return f"{failure.filename}: {failure.strerror}"
    return str(failure)
