"""Figures as SVG, PNG and PDF files."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from spare3d.errors import Spare3dError
from spare3d.files import atomically
from spare3d.outputs.figures.figure import Figure
from spare3d.paths import parse_local_path

SUFFIXES = (".pdf", ".png", ".svg")
MOST_SIDE, MOST_PIXELS = 32_767, 200_000_000  # Cairo's limit, and 800 MB


def file_kind(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise Spare3dError(f"{path} must end in .pdf, .png or .svg")
    return path.suffix.lower()


def require_cairo() -> None:
    """Raise `Spare3dError` unless the system's Cairo library loads."""
    try:
        import cairocffi  # noqa: F401
    except OSError:
        raise Spare3dError("PNG and PDF need Cairo (Debian: libcairo2); SVG does not") from None


def png(figure: Figure, scale: float = 1) -> bytes:
    width, height = figure.width * scale, figure.height * scale
    if max(width, height) > MOST_SIDE or width * height > MOST_PIXELS:
        raise Spare3dError(f"a PNG of {width:.0f} × {height:.0f} px is too large; write a PDF")
    require_cairo()
    from spare3d.outputs.figures.painter import render_png

    return render_png(figure, scale)


def save(figure: Figure, path: str | PathLike[str], scale: float = 1) -> None:
    """As the path's suffix says. `scale` is a picture's pixels for each of the figure's."""
    path = parse_local_path(path, "path")
    if (kind := file_kind(path)) == ".pdf":
        save_pages([figure], path)
        return
    content = png(figure, scale) if kind == ".png" else figure.svg(scale).encode()
    with atomically(path) as temporary:
        temporary.write_bytes(content)


def save_pages(pages: Iterable[Figure], path: Path) -> None:
    """A PDF, at 96 of the figures' units to the inch. Only one page is held at a time."""
    require_cairo()
    from spare3d.outputs.figures.painter import write_pdf

    with atomically(path) as temporary, temporary.open("wb") as file:
        write_pdf(pages, file)
