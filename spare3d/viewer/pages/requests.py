"""Reading a request, and the replies that are not pages."""

import io
from functools import lru_cache

from flask import Response, abort, g, jsonify, make_response, redirect, request, send_file

from spare3d.arrays import Ints
from spare3d.errors import Spare3dError, unknown
from spare3d.outputs.figures.figure import Figure
from spare3d.outputs.release import Release
from spare3d.tasks.question import Question
from spare3d.viewer.index import Filter, Index


@lru_cache(maxsize=16)
def question_of(release: Release, question_id: str) -> Question:
    """The same object each time, so that its solid is found again too."""
    try:
        return release[question_id]
    except KeyError:
        abort(404, f"This release has no question {question_id}.")


def styled(release: Release, question_id: str) -> Question:
    """In the look that the address asks for."""
    return question_of(release, question_id).styled(*g.look)


def filtered(index: Index) -> tuple[Filter, Ints]:
    """The filter in the address, and the ids that pass it."""
    try:
        wanted = Filter.of(request.args)
        index.release.questions(wanted.task, wanted.split)
        if wanted.only and wanted.only not in index.selections:
            raise unknown("selection", wanted.only, index.selections)
    except Spare3dError as error:
        abort(400, str(error))
    return wanted, index.ids(wanted)


def typed_text(name: str, longest: int) -> str:
    words = request.form.get(name, "").replace("\r\n", "\n").replace("\0", "").strip()
    if len(words) > longest:
        abort(400, f"The {name} is longer than {longest} characters.")
    return words


def is_script() -> bool:
    """Whether the request is a script's, and not that of a browser for a page to show."""
    return "text/html" not in request.accept_mimetypes.values()


def onward(address: str) -> Response:
    """After a write. A script is only told where to go: to fetch that page may start a clock."""
    if request.accept_mimetypes.best == "application/json":
        return jsonify(next=address)
    return make_response(redirect(address, 303))


def picture(figure: Figure) -> Response:
    return Response(figure.svg(), mimetype="image/svg+xml")


def download(content: bytes, name: str, kind: str = "application/octet-stream") -> Response:
    return send_file(io.BytesIO(content), kind, as_attachment=True, download_name=name)
