"""Reading one file, and stopping as soon as it is plainly no use for questions."""

from typing import Any

from spare3d.drawing.draw import Subject
from spare3d.drawing.legibility import is_plainly_a_blot, most_faces
from spare3d.drawing.views import THREE_VIEWS, fineness
from spare3d.errors import Rejected
from spare3d.primitives.manifolds import to_manifold
from spare3d.primitives.mesh import Mesh
from spare3d.primitives.solid import NOMINAL_SIZE, Solid
from spare3d.sources.model import drawing_facts
from spare3d.step.guard import Guard
from spare3d.step.limits import Limits, Mishap
from spare3d.step.text import TOO_MANY_FACES, count_faces, step_text

Outcome = tuple[dict[str, Any], Mesh | None]  # a `Model`'s facts, and the mesh if there is one
BLOT = "a drawing is a blot"
UNFIT = (TOO_MANY_FACES, BLOT)  # reasons that keep a file from questions, and not from `draw`


def may_be_a_limit(reason: str) -> bool:
    """OCCT may also crash or raise when it is refused memory."""
    return reason.endswith(" limit") or "reader" in reason


def solid_of(mesh: Mesh, size: int, format: int = 2) -> Solid:
    """Format 1's clouds follow the order in which manifold3d puts the triangles."""
    form = mesh if format > 1 else to_manifold(mesh)
    return Solid(form, fineness(size) * NOMINAL_SIZE, patches=format > 1)


def outcome(
    content: bytes, guard: Guard, size: int, limits: Limits, screened: bool, format: int
) -> Outcome:
    """If `screened`, an unfit file is skipped. Raises `Mishap` if the machine may be at fault."""
    arguments = content, fineness(size), limits.max_triangles
    try:
        step_text(content)
        if format == 1:
            mesh, facts = guard.call("spare3d.step.format_1:tessellate", *arguments)
            return facts | drawing_facts(Subject(solid_of(mesh, size)), size), mesh
        most = most_faces(size) if screened else None
        if most and count_faces(content) > most:
            raise Rejected(TOO_MANY_FACES)
        mesh, facts, is_final = guard.call("spare3d.step.tessellation:draft", *arguments, most)
        if not is_final:
            if screened and mesh and _is_blotted(Subject(solid_of(mesh, size)), size):
                raise Rejected(BLOT)
            try:
                mesh, facts = guard.call("spare3d.step.tessellation:tessellate", *arguments)
            except Rejected as rejection:
                # The draft will do, unless other limits or another machine would do better.
                if not mesh or isinstance(rejection, Mishap) or rejection.reason.endswith(" limit"):
                    raise
        return facts | drawing_facts(Subject(solid_of(mesh, size)), size), mesh
    except Mishap:
        raise
    except Rejected as rejection:
        return {"skipped": rejection.reason}, None


def _is_blotted(draft: Subject, size: int) -> bool:
    return any(is_plainly_a_blot(draft[view], size) for view in (*THREE_VIEWS, 2))
