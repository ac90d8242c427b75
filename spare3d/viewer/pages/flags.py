"""Flagging a question, and the list of flags."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from spare3d.outputs.release import Release
from spare3d.viewer.notes import LONGEST_REMARK, Notes
from spare3d.viewer.pages.requests import download, question_of, typed_text


def routes(release: Release, notes: Notes) -> Blueprint:
    pages = Blueprint("flags", __name__)

    @pages.get("/flags")
    def page() -> str:
        return render_template("flags.html", flags=notes.rows("flags"))

    @pages.get("/flags.csv")
    def table() -> ResponseReturnValue:
        return download(notes.csv("flags"), "flags.csv", "text/csv")

    @pages.post("/questions/<question_id>/flag")
    def flag(question_id: str) -> ResponseReturnValue:
        """`seen` is the remark that the page last knew of. Any other is not overwritten."""
        question, seen = question_of(release, question_id), typed_text("seen", LONGEST_REMARK)
        remark = None if "remove" in request.form else typed_text("remark", LONGEST_REMARK)
        kept = notes.flag(question, remark, seen)
        return {"remark": kept, "refused": kept != remark}, 200 if kept == remark else 412

    return pages
