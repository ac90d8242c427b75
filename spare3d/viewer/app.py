"""The two sites. The quiz has none of the inspector's routes, so none can give an answer away."""

from flask import Blueprint, Flask, Response, abort, g, render_template, request
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

from spare3d.answers.reading import LETTERS
from spare3d.drawing.styles import STYLES
from spare3d.errors import Spare3dError
from spare3d.outputs.figures import layout
from spare3d.outputs.figures.poses import pose_words, poses_figure
from spare3d.outputs.release import Release
from spare3d.sources.families import SPLITS
from spare3d.sources.library import Library
from spare3d.tasks.reasons import COORDINATE_DEFINITION
from spare3d.viewer.board import board, truth_tile
from spare3d.viewer.failures import FAILURES, cause_of
from spare3d.viewer.index import Index
from spare3d.viewer.look import SHARP, Look
from spare3d.viewer.notes import Notes
from spare3d.viewer.pages import flags, gallery, overview, question, quiz, report, solid
from spare3d.viewer.pages.requests import is_script
from spare3d.viewer.protection import Hosts, protect
from spare3d.viewer.run import Run
from spare3d.viewer.section_lesson import has_cutting_plane
from spare3d.viewer.solids import Solids
from spare3d.viewer.study import Study


def inspector(
    release: Release,
    notes: Notes,
    library: Library,
    hosts: Hosts | None = None,
    look: Look = SHARP,
    run: Run | None = None,
) -> Flask:
    index = Index(release, notes)
    if run:
        index.selections |= {each: digits.copy for each, digits in run.having.items()}
    pages = [
        overview.routes(index, notes),
        gallery.routes(index, notes),
        question.routes(index, notes, run),
        solid.routes(release, Solids(library)),
        flags.routes(release, notes),
        report.routes(release, notes),
    ]
    app = _site(pages, release, hosts)
    app.jinja_env.globals.update(release=release, release_name=release.path.resolve().name, run=run)
    _carry_look(app, release, Look.of(release, *look))
    return app


def _carry_look(app: Flask, release: Release, usual: Look) -> None:
    """An address may ask for another look, and then so does each link on its page."""

    @app.before_request
    def read() -> None:
        style, size = request.args.get("style") or usual.style, request.args.get("size", usual.size)
        try:
            g.look = Look.of(release, style, size)
        except Spare3dError as error:
            abort(400, str(error))
        pairs = zip(Look._fields, g.look, usual, strict=True)
        g.carried = {name: own or 0 for name, own, default in pairs if own != default}

    @app.url_defaults
    def carry(endpoint: str, values: dict[str, object]) -> None:
        if endpoint != "static":
            values.update(g.get("carried", {}) | values)


def quiz_site(study: Study, library: Library | None = None, hosts: Hosts | None = None) -> Flask:
    solids = Solids(library or study.release.library())
    return _site([quiz.routes(study, solids)], study.release, hosts)


def _site(pages: list[Blueprint], release: Release, hosts: Hosts | None) -> Flask:
    app = Flask(__name__)
    protect(app, hosts or Hosts())
    for page in pages:
        app.register_blueprint(page)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        svg=lambda figure: Markup(figure.svg()),
        number="{:,}".format,
        percent="{:.1%}".format,
        share=lambda part, whole=1: f"{100 * part / (whole or 1):.3f}%",  # as an SVG length
    )
    app.jinja_env.globals.update(
        COORDINATE_DEFINITION=COORDINATE_DEFINITION,
        LETTERS=LETTERS,
        SPLITS=SPLITS,
        STYLES=STYLES,
        board_of=board,
        truth_tile=truth_tile,
        layout=layout,
        has_cutting_plane=has_cutting_plane,
        statements=release.statements,
        pose_words=pose_words,
        poses_figure=poses_figure,
    )
    app.register_error_handler(HTTPException, lambda e: _failure(e.code, e.name, e.description))
    for kind in FAILURES:
        app.register_error_handler(kind, lambda e: _failure(409, "Cannot do that", cause_of(e)))
    return app


def _failure(status: int, title: str, cause: str) -> Response:
    """A page for a person, and one line for a script."""
    if is_script():
        return Response(cause, status, mimetype="text/plain")
    return Response(render_template("error.html", title=title, cause=cause), status)
