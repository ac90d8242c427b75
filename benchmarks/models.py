"""A language model beside the pixel solver and the floor, on one small release.

The same command goes on with a run that was stopped.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import spare3d
from spare3d.answers import Choice
from spare3d.cli import score
from spare3d.evaluation.audit.ceiling import unexplained
from spare3d.outputs.exports.parts import write_json_lines
from spare3d.outputs.prompts import has_prompt, model_size
from spare3d.tasks import TASKS


def solver_replies(release: spare3d.Release) -> list[dict[str, object]]:
    """From the pictures that the model gets."""
    return [
        {"id": question.id, "answer": int(np.argmin(left))}
        for question in release.styled(None, model_size(release.size)).questions(None, "test")
        if isinstance(question.statement.answer, Choice) and (left := unexplained(question))
    ]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
    arguments.add_argument("--server", help="an OpenAI-compatible one; default: run it here")
    arguments.add_argument("--questions", type=int, default=24, help="of each task")
    arguments.add_argument("--max-tokens", type=int, default=512)
    arguments.add_argument("--out", type=Path, default=Path("runs/models"))
    typed = arguments.parse_args()

    tasks = [name for name, task in TASKS.items() if has_prompt(task.statement)]
    release = spare3d.build(
        typed.out / "release", tasks=tasks, questions=typed.questions, split="0:0:1", jobs=1
    )
    write_json_lines(solver := typed.out / "pixel solver.jsonl", solver_replies(release))
    start = time.process_time()
    run = spare3d.run(
        release,
        typed.model,
        out=typed.out / Path(typed.model).name,
        server=typed.server,
        max_tokens=typed.max_tokens,
        progress=True,
    )
    print(f"The model took {time.process_time() - start:.0f} CPU seconds here.\n")
    score.command([str(release.path), str(run), str(solver), "--format", "markdown"])


if __name__ == "__main__":
    main()
