"""spare3d's questions as Inspect AI tasks: `inspect eval tasks.py --model MODEL`."""

import json
from pathlib import Path
from typing import Any

from inspect_ai import Task, task  # noqa: F401 (the export adds the tasks below)
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    NOANSWER,
    SampleScore,
    Score,
    accuracy,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import generate

from spare3d.answers.truncation import is_truncated
from spare3d.outputs.exports.harness.inspect_outputs import is_server_error
from spare3d.outputs.exports.harness.marking import mark

HERE = Path(__file__).resolve().parent


def _circular_accuracy() -> Any:
    def right_under_every_rotation(scores: list[SampleScore]) -> float:
        questions = [str(each.sample_id).partition("-r")[0] for each in scores]
        wrong = {
            questions[i] for i, each in enumerate(scores) if each.score.value not in (CORRECT, 1)
        }
        return 1 - len(wrong) / len(set(questions))

    return right_under_every_rotation


def _reward() -> Any:
    def mean(scores: list[SampleScore]) -> float:
        return float(sum((each.score.metadata or {})["reward"] for each in scores) / len(scores))

    return mean


def _final_choice(raise_server_errors: bool = True) -> Any:
    async def score_reply(state: Any, target: Any) -> Score:
        if is_server_error(state.output):
            message = f"the server rejected the request: {state.output.completion}"
            if raise_server_errors:
                raise RuntimeError(message)
            return Score.unscored(explanation=message)
        if is_truncated({"stop_reason": state.output.stop_reason}):
            earned, explanation = None, "The reply was cut off."
        else:
            earned = mark(state.output.completion, target.text, state.metadata)
            explanation = "The reply holds no clear answer."
        if earned is None:
            return Score(value=NOANSWER, explanation=explanation, metadata={"reward": 0.0})
        return Score(value=CORRECT if earned == 1 else INCORRECT, metadata={"reward": earned})

    return score_reply


circular_accuracy = metric("circular_accuracy")(_circular_accuracy)
reward = metric("reward")(_reward)
final_choice = scorer([accuracy(), stderr()], "final_choice")(_final_choice)


def questions(
    name: str, split: str, folder: Path = HERE, /, *, raise_server_errors: bool = True, **more: Any
) -> Task:
    """A request that the server rejects fails the task, or else is left out of its metrics."""
    export = json.loads((folder / "export.json").read_text())
    samples = json_dataset(str(folder / name / f"{split}.jsonl"))
    metrics: list[Any] = [accuracy(), stderr()]
    if (samples[0].metadata or {})["reference"]:
        metrics.append(reward())
    elif export["rotations"]:
        metrics = [accuracy(), stderr(cluster="id"), circular_accuracy()]
    return Task(
        dataset=samples,
        solver=generate(),
        scorer=final_choice(raise_server_errors),
        metrics=metrics,
        version=export["release"],
        metadata=export,
        **more,
    )
