"""spare3d as a `verifiers` environment, which must be a package of its own name."""

import asyncio
import base64
import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import verifiers.v1 as vf
from PIL import Image
from pydantic import Field

from spare3d.answers.truncation import TruncatedReply
from spare3d.arrays import Bytes
from spare3d.errors import Spare3dError
from spare3d.evaluation.score.feedback import feedback
from spare3d.evaluation.score.reward import reward
from spare3d.generator.stream import stream
from spare3d.outputs.messages import NO_REWARD, content_of, truth_of
from spare3d.outputs.prompts import IMAGE, MODEL_SIZE, model_size
from spare3d.outputs.release import Release
from spare3d.outputs.samples import dataset

__all__ = ["Spare3dEnv", "Spare3dTaskset"]

AGAIN = "Correct the program, and end your reply with the whole of it in a code block."


def _encode_data_url(pixels: Bytes) -> str:
    """`pixels`, of shape (height, width, 3), as a PNG in a data URL."""
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"


def _get_last_reply(trace: vf.Trace) -> str:
    """`trace.is_truncated` is also true at a limit on turns, where the last reply is complete."""
    finish_reasons = [call.finish_reason for call in trace.calls if call.error is None]
    is_truncated = finish_reasons[-1:] == ["length"]
    return TruncatedReply(trace.last_reply) if is_truncated else trace.last_reply


def _message(text: str, images: list[Bytes]) -> vf.UserMessage:
    urls = ({"url": _encode_data_url(image)} for image in images)
    parts = content_of(text, ({"type": "image_url", "image_url": url} for url in urls))
    return vf.UserMessage(content=parts)


class Spare3dData(vf.TaskData):
    truth: dict[str, Any]
    """The sample without its prompt. The model never sees it."""


class Spare3dTask(vf.Task[Spare3dData, vf.State, vf.TaskConfig]):
    @vf.reward
    async def reward(self, trace: vf.Trace) -> float:
        earned = await asyncio.to_thread(reward, self.data.truth, _get_last_reply(trace))
        trace.record_metric("solved", float(earned == 1))
        return earned


class Spare3dTasksetConfig(vf.TasksetConfig):
    tasks: list[str] = Field(["solid-generation"], min_length=1)
    """They take turns."""
    release: Path | None = None
    """Its questions are asked. Without one, they come from the endless stream."""
    split: str = "train"
    settings: dict[str, Any] = Field(default_factory=dict)
    """The keywords of `spare3d.stream`; or with a release, of `spare3d.dataset`."""


class Spare3dTaskset(vf.Taskset[Spare3dTask, Spare3dTasksetConfig]):
    @property
    def INFINITE(self) -> bool:
        """verifiers reads this name to tell whether `load` ends."""
        return self.config.release is None

    def load(self) -> Iterator[Spare3dTask]:
        config = self.config
        size = model_size(Release(config.release).size) if config.release else MODEL_SIZE
        settings: dict[str, Any] = {"form": "prompt", "size": size} | config.settings
        if settings.get("cadquery"):
            raise Spare3dError(NO_REWARD)
        if not config.release:
            if config.split != "train":
                raise Spare3dError(f"the stream has no {config.split} split; name a release")
            settings |= {"rank": 0, "world_size": 1}  # an index is one question in every process
        parts = [
            dataset(config.release, task, config.split, **settings)
            if config.release
            else stream(task, **settings)
            for task in config.tasks
        ]
        for sample in chain.from_iterable(zip(*parts, strict=True)):
            data = Spare3dData(
                id=sample.get("id") or f"{sample['task']}-{sample['index']}",
                prompt=[_message(sample["prompt"], sample["images"])],
                truth=truth_of(sample),
            )
            yield Spare3dTask(data, config.task)


class Spare3dEnvConfig(vf.EnvConfig):
    # With no tools and no code to run, it needs no sandbox.
    agent: vf.AgentConfig = vf.AgentConfig(harness={"id": "null"}, runtime={"type": "subprocess"})
    turns: int = Field(3, ge=1)
    """Tries at a solid. Any other task has one, since a second guess would be told the answer."""
    pictures: bool = True
    """Whether the wrong lines are shown, as well as described."""


class Spare3dEnv(vf.Env[Spare3dEnvConfig]):
    async def run(self, task: Spare3dTask, agents: vf.Agents) -> None:
        truth = task.data.truth
        async with agents.agent.interaction(task) as chat:
            said = await chat.turn()
            for _ in range(self.config.turns - 1 if truth.get("reference") else 0):
                if said.terminated:
                    break
                reply = _get_last_reply(chat.trace)
                told = await asyncio.to_thread(feedback, truth, reply, MODEL_SIZE)
                if told.measures["solved"]:
                    break
                images = [told.image] if self.config.pictures and told.image is not None else []
                lines = [told.text, *(f"{told.legend} {IMAGE}" for _ in images), AGAIN]
                said = await chat.turn([_message("\n".join(lines), images)])
