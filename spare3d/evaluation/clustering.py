"""Which questions are correlated, for confidence intervals and paired tests."""

from spare3d.sources.grammars import GRAMMARS
from spare3d.tasks.question import Question

SOLID_ID_COLUMNS = ("id", "source", "recipe")  # the columns that `get_solid_id` reads


def get_solid_id(question: Question) -> str:
    """Return a label that is equal for all questions made from one STEP file or program file.

    A random solid is sampled independently for each question, so its label is the question's id.
    """
    if question.source in GRAMMARS or "recipe" not in question.truth:
        return question.id
    recipe = question.recipe
    if recipe.file:
        return recipe.file.sha256
    if recipe.read_from:
        return f"{question.source}/{recipe.read_from.name}"
    return question.id
