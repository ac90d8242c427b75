"""What a question's page fetches once it is up: all that needs the solid itself."""

import io
import math

import numpy as np
from flask import Blueprint, Response, abort, g, render_template, request

from spare3d.drawing.styles import STYLES
from spare3d.drawing.views import View
from spare3d.outputs.figures.cloud import cloud_figure
from spare3d.outputs.figures.figure import drawing_figure
from spare3d.outputs.figures.poses import orbit
from spare3d.outputs.release import Release
from spare3d.viewer.pages.requests import download, picture, question_of
from spare3d.viewer.solids import Solids


def routes(release: Release, solids: Solids) -> Blueprint:
    pages = Blueprint("solid", __name__, url_prefix="/questions/<question_id>")

    @pages.get("/lines.svg")
    def lines(question_id: str) -> Response:
        drawing = solids.drawing(question_of(release, question_id), _view())
        return picture(drawing_figure(drawing, STYLES[g.look.style]))

    @pages.get("/points.svg")
    def points(question_id: str) -> Response:
        return picture(cloud_figure(solids.points(question_of(release, question_id)), _view()))

    @pages.get("/witnesses")
    def witnesses(question_id: str) -> str:
        found, failure = solids.evidence(question_of(release, question_id), g.look.style)
        return render_template("witnesses.html", found=found, failure=failure)

    @pages.get("/points.npy")
    def cloud(question_id: str) -> Response:
        question, file = question_of(release, question_id), io.BytesIO()
        np.save(file, solids.points(question))
        return download(file.getvalue(), f"{question.id}.npy")

    @pages.get("/solid.step")
    def step(question_id: str) -> Response:
        question = question_of(release, question_id)
        return download(solids.step(question), f"{question.id}.step", "model/step")

    return pages


def _view() -> View:
    degrees = [request.args.get(name, math.nan, type=float) for name in ("azimuth", "elevation")]
    if not all(map(math.isfinite, degrees)):
        abort(400, "Give the azimuth and the elevation, in degrees.")
    return orbit(*degrees)
