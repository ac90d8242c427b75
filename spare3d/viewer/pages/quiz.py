"""The study as a participant meets it. One address always shows the step that is due."""

import secrets
from datetime import timedelta

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from spare3d.viewer.pages.requests import onward, typed_text
from spare3d.viewer.section_lesson import build_section_tiles, has_cutting_plane
from spare3d.viewer.solids import Solids
from spare3d.viewer.study import LONGEST_NAME, Study, Turn, derive_token, name_key

COOKIE = "spare3d-quiz"  # the tokens of a device's unfinished quizzes, with dots between
REMEMBERED, MOST_REMEMBERED = timedelta(days=30), 20


def routes(study: Study, solids: Solids) -> Blueprint:
    pages = Blueprint("quiz", __name__)

    def steps_of(token: str) -> list[Turn]:
        return study.steps(token) or abort(404, "Nobody is taking the quiz at this address.")

    def find_unfinished(name: str | None = None) -> dict[str, list[Turn]]:
        """Return this device's unfinished quizzes by token: all, or those begun under `name`."""
        tokens = request.cookies.get(COOKIE, "").split(".")[:MOST_REMEMBERED]
        return {
            token: steps
            for token in tokens
            if _due(steps := study.steps(token))
            and (name is None or name_key(steps[0].name) == name_key(name))
        }

    @pages.get("/")
    def welcome() -> str:
        return render_template(
            "welcome.html",
            study=study,
            example=study.example(study.tasks[0]),
            unfinished=find_unfinished(),
            ticket=secrets.token_hex(16),
            longest_name=LONGEST_NAME,
        )

    @pages.get("/quiz")
    def confirm_identity() -> ResponseReturnValue:
        """Ask whether the unfinished quiz under the query's `name` is the visitor's own."""
        name = request.args.get("name", "")
        if not (namesakes := find_unfinished(name)):
            return redirect(url_for(".welcome"))
        return render_template(
            "identity.html",
            name=name,
            trained=request.args.get("trained", "no"),
            unfinished=namesakes,
            ticket=secrets.token_hex(16),
        )

    @pages.post("/quiz")
    def enrol() -> ResponseReturnValue:
        """Start a quiz, unless its name is in use on this device and `is_new` is not set."""
        if not (name := typed_text("name", LONGEST_NAME)):
            abort(400, "Give a name, or the code that you were handed.")
        trained, ticket = request.form.get("trained"), request.form.get("ticket", "")
        namesakes = find_unfinished(name)
        is_resubmission = derive_token(name, ticket) in namesakes
        if namesakes and not is_resubmission and "is_new" not in request.form:
            return onward(url_for(".confirm_identity", name=name, trained=trained))
        token = study.enrol(name, trained == "yes", ticket)
        reply = onward(url_for(".due", token=token))
        tokens = list(dict.fromkeys([token, *find_unfinished()]))
        remembered = ".".join(tokens[:MOST_REMEMBERED])
        reply.set_cookie(COOKIE, remembered, REMEMBERED, httponly=True, samesite="Lax")
        return reply

    @pages.get("/quiz/<token>")
    def due(token: str) -> str:
        steps = steps_of(token)
        if not (step := _due(steps)):
            return render_template("finished.html", count=sum(not s.practice for s in steps))
        alike = [each for each in steps if each.practice == step.practice]
        part = [each for each in alike if each.task == step.task]
        if step == part[0] and step.shown is None:
            tasks, example = list(dict.fromkeys(s.task for s in alike)), study.example(step.task)
            found = solids.evidence(example, step.style)[0] if example else []
            shown = {"part": part, "tasks": tasks, "example": example, "found": found}
            if has_cutting_plane(study.release[step.id]):
                shown["section_tiles"] = build_section_tiles(step.style or study.release.style)
            return render_template("part.html", token=token, step=step, **shown)
        return asked("quiz.html", token, steps, step, seconds=study.show(step))

    @pages.post("/quiz/<token>/<int:position>")
    def respond(token: str, position: int) -> ResponseReturnValue:
        """Record the first choice for `position`. A later, different one leads to a notice."""
        steps, choice = steps_of(token), request.form.get("choice", type=int)
        if (step := _due(steps)) and step.position == position:
            if "begin" in request.form:
                study.show(step)
            elif choice is None or choice not in study.choices(step):
                abort(400, "Choose one of the options.")
            else:
                study.respond(step, choice)
        # Read again, since a concurrent request may have recorded its choice first.
        if choice is not None and (step := _find_answered(steps_of(token), position)):
            if choice != step.choice:
                return onward(url_for(".feedback", token=token, position=position, choice=choice))
            if step.practice:
                return onward(url_for(".feedback", token=token, position=position))
        return onward(url_for(".due", token=token))

    @pages.get("/quiz/<token>/<int:position>")
    def feedback(token: str, position: int) -> ResponseReturnValue:
        """Explain a practice question, and say if the query's `choice` is not the recorded one."""
        steps, choice = steps_of(token), request.args.get("choice", type=int)
        if step := _find_answered(steps, position):
            is_ignored = choice != step.choice and choice in study.choices(step)
            context: dict[str, object] = {"ignored_choice": choice if is_ignored else None}
            if step.practice:
                found, _ = solids.evidence(study.release[step.id], step.style)
                return asked("feedback.html", token, steps, step, found=found, **context)
            if is_ignored:
                return asked("recorded.html", token, steps, step, **context)
        return redirect(url_for(".due", token=token))

    def asked(template: str, token: str, steps: list[Turn], step: Turn, **more: object) -> str:
        alike = [each for each in steps if each.practice == step.practice]
        more |= {"place": alike.index(step) + 1, "total": len(alike)}
        question = study.release[step.id]
        return render_template(template, token=token, step=step, question=question, **more)

    return pages


def _due(steps: list[Turn]) -> Turn | None:
    return next((step for step in steps if step.choice is None), None)


def _find_answered(steps: list[Turn], position: int) -> Turn | None:
    """Return the step at `position`, if it exists and has a recorded choice."""
    return next((step for step in steps[position:][:1] if step.choice is not None), None)
