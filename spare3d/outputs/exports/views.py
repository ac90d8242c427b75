"""F/T/R and all eight isometric drawings of each question's solid."""

from spare3d.drawing.files import write_pictures
from spare3d.drawing.picture import Picture
from spare3d.drawing.views import PAPER_VIEWS, THREE_VIEWS
from spare3d.outputs.exports.folders import question_folder
from spare3d.outputs.exports.format import Format, Target
from spare3d.outputs.release.files import ShardFile
from spare3d.outputs.release.rows import schema


def write_file(file: ShardFile, target: Target) -> None:
    for question in file.questions(
        [name for name in schema(file.statement).names if name != "points"]
    ):
        subject, views = question.subject(target.library), question.views(question.option)
        stored = {
            view: question.picture(name)
            for name, view in views.items()
            if view in THREE_VIEWS
            and name in file.statement.withheld
            and not len(question.drawing(name).plane)
        }
        pictures = {
            v: stored.get(v) or Picture(subject[v], target.size, target.style) for v in PAPER_VIEWS
        }
        write_pictures(pictures, question_folder(question, target))


FORMAT = Format(write_file, needs_solids=True, takes_step=True)
