"""One question. This page needs no solid, so it is quick and works without the STEP files."""

import io
import json
import re
import zipfile

from flask import Blueprint, Response, render_template

from spare3d.drawing.views import LARGEST_SIZE, PAPER_VIEWS, VIEWS
from spare3d.outputs.figures.layout import question_figure
from spare3d.outputs.figures.poses import angles
from spare3d.tasks.question import Question
from spare3d.tasks.reasons import reasons
from spare3d.viewer.handed_in import handed_in
from spare3d.viewer.index import Index
from spare3d.viewer.notes import LONGEST_REMARK, Notes
from spare3d.viewer.pages.gallery import PER_PAGE
from spare3d.viewer.pages.requests import download, filtered, question_of, styled
from spare3d.viewer.run import Run

_NUMBERS = re.compile(r"\[\n[\s\d.,e+-]*\]")


def routes(index: Index, notes: Notes, run: Run | None) -> Blueprint:
    pages, release = Blueprint("question", __name__), index.release

    @pages.get("/questions/<question_id>")
    def page(question_id: str) -> str:
        question, (wanted, ids) = question_of(release, question_id), filtered(index)
        before = index.count_preceding(question, ids, wanted)
        through = before + (int(question.digits) in ids)
        replies = run.replies.get(question.digits, []) if run else []
        return render_template(
            "question.html",
            question=question,
            wanted=wanted,
            place=through if through > before else None,
            total=len(ids),
            gallery_page=before // PER_PAGE + 1,
            previous=ids[before - 1] if before else None,
            next=ids[through] if through < len(ids) else None,
            replies=[(reply, handed_in(question, reply.result)) for reply in replies],
            reasons=reasons(question) if replies else {},
            recipe=_readable(question),
            remark=notes.remarks().get(question.digits),
            largest_size=LARGEST_SIZE,
            longest_remark=LONGEST_REMARK,
            views={name.upper(): angles(VIEWS[name]) for name in PAPER_VIEWS},
        )

    @pages.get("/questions/<question_id>/question.svg")
    def figure(question_id: str) -> Response:
        question = styled(release, question_id)
        return download(
            question_figure(question).svg().encode(), f"{question.id}.svg", "image/svg+xml"
        )

    @pages.get("/questions/<question_id>/drawings.zip")
    def drawings(question_id: str) -> Response:
        question, file = styled(release, question_id), io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name in question.names:
                archive.writestr(f"{name}.png", question.png(name))
        return download(file.getvalue(), f"{question.id}.zip", "application/zip")

    @pages.get("/questions/<question_id>/recipe.json")
    def recipe(question_id: str) -> Response:
        question = question_of(release, question_id)
        return download(_readable(question).encode(), f"{question.id}.json", "application/json")

    return pages


def _readable(question: Question) -> str:
    """The recipe, indented, with each vector on one line."""
    indented = json.dumps(json.loads(question.recipe.to_json()), indent=2, ensure_ascii=False)
    return _NUMBERS.sub(lambda vector: json.dumps(json.loads(vector[0])), indented)
