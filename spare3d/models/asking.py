"""Having Inspect AI put exported questions to a model. It retries, and resumes from its logs."""

import logging
import os
from pathlib import Path
from typing import Any

from inspect_ai import eval_set
from inspect_ai.log import (
    ProvenanceData,
    invalidate_samples,
    list_eval_logs,
    read_eval_log,
    read_eval_log_samples,
    write_eval_log,
)
from inspect_ai.model import Model, get_model
from inspect_ai.solver import TaskState

from spare3d.answers.truncation import is_truncated
from spare3d.errors import Spare3dError
from spare3d.files import atomically
from spare3d.outputs.exports.harness.inspect_outputs import has_reply, is_server_error
from spare3d.outputs.exports.harness.inspect_predictions import predictions
from spare3d.outputs.exports.harness.inspect_tasks import questions
from spare3d.outputs.exports.parts import write_json_lines
from spare3d.outputs.exports.posing import short_name
from spare3d.progress import progress_bar

log = logging.getLogger(__name__)

PREDICTIONS = "predictions.jsonl"
KEY = "SPARE3D_API_KEY"  # not OPENAI_API_KEY, which would then go to any server that is named
RETRIES = 3  # of one request, each after a longer wait


def served(model: str, server: str) -> Model:
    key = os.environ.get(KEY) or "none"
    return get_model(f"openai-api/spare3d/{model}", base_url=server, api_key=key, memoize=False)


def local(model: str, processor: dict[str, Any]) -> Model:
    from spare3d.models.local import PROVIDER

    return get_model(f"{PROVIDER}/{model}", processor=processor, memoize=False)


def ask(model: Model, folder: Path, progress: bool, limit: int | None, **options: Any) -> None:
    """The replies so far are written out, however it ends."""
    server_errors: list[str] = []

    async def count(state: TaskState) -> None:
        bar.update(has_reply(state.output))
        if is_server_error(state.output):
            server_errors.append(state.output.completion)

    tasks = [
        questions(
            task.name,
            path.stem,
            task.parent,
            name=short_name(task.name),
            cleanup=count,
            raise_server_errors=False,  # one blocked prompt must not stop the others
        )
        for task in sorted(folder.resolve().glob("questions/*/"))
        for path in task.glob("*.jsonl")
    ]
    logs, total = str(folder / "logs"), sum(len(task.dataset[:limit]) for task in tasks)
    _invalidate_server_errors(logs)
    try:
        with progress_bar("run", total, "replies", progress) as bar:
            bar.update(min(len(predictions(list_eval_logs(logs))), total))
            done, found = eval_set(
                tasks,
                logs,
                model=model,
                limit=limit,
                display="none",  # its own prints a page of traceback for each failure
                log_images=False,
                ctl_server=False,
                retry_attempts=1,
                max_retries=RETRIES,
                max_tasks=1,
                **options,
            )
    finally:
        if replies := predictions(list_eval_logs(logs, descending=False)):
            with atomically(folder / PREDICTIONS) as path:
                write_json_lines(path, replies)
        else:  # an earlier version may have stored a server's errors as replies
            (folder / PREDICTIONS).unlink(missing_ok=True)
    if not done or server_errors:
        errors = [each.error.traceback.strip().splitlines()[-1] for each in found if each.error]
        errors += [f"the server rejected a request: {text}" for text in server_errors]
        cause = " ".join(next(iter(errors), "the run was stopped").split())
        raise Spare3dError(
            f"{cause:.400}; {len(replies)} of {total} replies are in,"
            " and the same command goes on from there"
        )
    if truncated_count := sum(map(is_truncated, replies)):
        log.warning(
            "%d of %d replies were cut off and count as wrong; --max-tokens sets the limit",
            truncated_count,
            len(replies),
        )


def _invalidate_server_errors(log_directory: str) -> None:
    """Make Inspect repeat each request whose logged output is a server's error."""
    for log_info in list_eval_logs(log_directory):
        samples = read_eval_log_samples(log_info, all_samples_required=False)
        sample_uuids = [
            sample.uuid
            for sample in samples
            if sample.uuid and is_server_error(sample.output) and not sample.invalidation
        ]
        if sample_uuids:
            provenance = ProvenanceData(author="spare3d", reason="the server rejected the request")
            eval_log = invalidate_samples(read_eval_log(log_info), sample_uuids, provenance)
            with atomically(Path(log_directory, Path(log_info.name).name)) as path:
                write_eval_log(eval_log, path, format="eval")
