"""The quiz's results. They are the inspector's, since a score would tell a participant answers."""

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from spare3d.outputs.release import Release
from spare3d.viewer.notes import Notes
from spare3d.viewer.pages.requests import download
from spare3d.viewer.results import everyone, results


def routes(release: Release, notes: Notes) -> Blueprint:
    pages = Blueprint("report", __name__)

    @pages.get("/report")
    def page() -> str:
        report = results(release, notes)
        return render_template("report.html", report=report, people=everyone(report))

    @pages.post("/report/<int:participant>")
    def exclude(participant: int) -> ResponseReturnValue:
        if participant not in [row["participant"] for row in notes.rows("participants")]:
            abort(404, f"There is no participant {participant}.")
        notes.exclude(participant, "exclude" in request.form)
        return {}

    @pages.get("/responses.csv")
    def table() -> Response:
        return download(notes.csv("responses"), "responses.csv", "text/csv")

    return pages
