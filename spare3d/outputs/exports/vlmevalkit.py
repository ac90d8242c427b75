"""VLMEvalKit's TSV for multiple-choice questions, one file a task and split."""

import base64
from typing import cast

from spare3d.answers import Choice
from spare3d.outputs.exports.format import Format, Target
from spare3d.outputs.exports.parts import join_text, part_path, splits
from spare3d.outputs.exports.posing import posed, short_name
from spare3d.outputs.prompts import IMAGE
from spare3d.outputs.release import Release
from spare3d.outputs.release.files import ShardFile

COLUMNS = ("index", "g_index", "id", "rotation", "category", "split", "difficulty", "question")
# VLMEvalKit's own request names no format. Its old and new matching rules both read this one.
HINT = 'End your reply with "The answer is X", where X is the letter of an option.'


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def write_file(file: ShardFile, target: Target) -> None:
    with part_path(file, target).open("w", encoding="utf-8", newline="") as part:
        for each in posed(file, target):
            prompt, first = each.prompt, each._replace(rotation=0)
            images = [base64.b64encode(image).decode() for image in each.images.values()]
            # It puts the images first, and adds the options and its own request for a letter.
            texts = prompt.question.replace(f" {IMAGE}", ""), *prompt.options
            cells = (
                *(each.number, first.number, each.id, each.rotation, file.task, file.split),
                *(each.facts["difficulty"], *map(_quoted, texts), prompt.answer),
                *map(_quoted, (HINT, each.facts["reason"])),
                images if len(images) > 1 else images[0],
            )
            # The csv module would spend most of the export looking for quotes in the images.
            part.write("\t".join(map(str, cells)) + "\n")


def finish(release: Release, target: Target, results: list[None]) -> None:
    # It caches images and results under the file's name, so the name says all that they depend on.
    # "circular" in a name makes it count a question as right only under every rotation.
    forms = {**target.described, "circular": target.rotations}
    words = (form if chosen is True else str(chosen) for form, chosen in forms.items() if chosen)
    ending = "_".join([release.hash[:8], *words])
    for (task, split), parts in splits(release, target).items():
        path = target.folder / f"{short_name(task)}_{split}_{ending}.tsv"
        letters = cast(Choice, release.statement(task).answer).letters
        columns = *COLUMNS, *letters, "answer", "hint", "reason", "image"
        join_text(parts, path, "\t".join(columns) + "\n")
    for task in release.tasks:
        (target.folder / task).rmdir()


FORMAT = Format(write_file, finish, holds=Choice)
