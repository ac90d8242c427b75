"""Pages of the questions that pass a filter."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from spare3d.outputs.figures.layout import tiles_figure
from spare3d.viewer.index import ORDERS, Filter, Index
from spare3d.viewer.notes import Notes
from spare3d.viewer.pages.requests import filtered, picture, styled

PER_PAGE = 18
THUMBNAIL_POINTS = 5000
_PARTS = {  # of a filter
    "In any task": ["task"],
    "In any split": ["split"],
    "At any difficulty, or none": ["low", "high"],
    "In any family": ["family"],
    "With any id": ["id"],
    "Among all questions": ["only"],
}


def routes(index: Index, notes: Notes) -> Blueprint:
    pages, release = Blueprint("gallery", __name__), index.release

    @pages.get("/questions")
    def page() -> ResponseReturnValue:
        wanted, ids = filtered(index)
        if wanted.id and wanted.id in release:
            return redirect(url_for("question.page", question_id=release[wanted.id].digits))
        if "" in request.args.values():  # a form sends its empty fields too
            return redirect(url_for(".page", **wanted.query))
        last = max(-(-len(ids) // PER_PAGE), 1)
        number = min(max(request.args.get("page", 1, type=int), 1), last)
        shown = ids[(number - 1) * PER_PAGE : number * PER_PAGE]
        return render_template(
            "gallery.html",
            wanted=wanted,
            questions=[release[int(each)] for each in shown],
            total=len(ids),
            number=number,
            last=last,
            remarks=notes.remarks(),
            selections=index.selections,
            orders=ORDERS,
            ways_out=[] if len(ids) else _ways_out(index, wanted),
        )

    @pages.get("/questions/<question_id>/thumbnail.svg")
    def thumbnail(question_id: str) -> ResponseReturnValue:
        """A choice is left open, for the reader to try."""
        question = styled(release, question_id)
        return picture(
            tiles_figure(
                question, question.statement.answer.shows_solid, False, THUMBNAIL_POINTS
            ).padded(2)
        )

    return pages


def _ways_out(index: Index, wanted: Filter) -> list[tuple[str, Filter, int]]:
    """Each part of an empty filter without which some questions pass, and how many."""
    wider = {words: wanted.but(**dict.fromkeys(names)) for words, names in _PARTS.items()}
    counted = ((words, each, len(index.ids(each))) for words, each in wider.items())
    return [way for way in counted if way[2]]
