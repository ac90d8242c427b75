"""Batches on the device. A training batch depends on its step alone, so a resumed run goes on
exactly as an unbroken one would."""

import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from spare3d.answers import Image
from spare3d.baselines.clouds import LOSS_POINTS
from spare3d.baselines.formulation import Tensors
from spare3d.baselines.ink import ink_of, resized
from spare3d.baselines.settings import Training
from spare3d.outputs.release.files import Questions
from spare3d.outputs.samples import Presenter, Sample
from spare3d.progress import progress_bar
from spare3d.tasks.statement import Statement

LABELS = ("answer", "poses", "points")
GPU_SHARE = 0.25  # of its free memory, that a split may take
_CHUNK = 50  # questions that are decoded together


@dataclass(frozen=True)
class Reader:
    """Turns questions, stored or fresh, into a batch."""

    training: Training
    statement: Statement
    size: int
    device: torch.device

    @property
    def names(self) -> tuple[str, ...]:
        """The drawings that are read. A blind model gets blank pages in place of the others."""
        withheld = self.statement.withheld if self.training.blind else ()
        return tuple(name for name in self.statement.drawings if name not in withheld)

    def read(self, sample: Sample) -> dict[str, Any]:
        arrays = {name: sample[name] for name in LABELS if name in sample}
        if "points" in arrays:
            arrays["points"] = arrays["points"][:LOSS_POINTS]  # they are in random order
        variants = self.statement.variants
        arrays["asked"] = variants.index({name: sample[name] for name in variants[0]})
        return arrays | {"drawings": np.stack([ink_of(sample[name]) for name in self.names])}

    def placed(self, batch: Tensors) -> Tensors:
        """On the device, at the size that the model takes. A true drawing keeps its own too."""
        batch = {name: each.to(self.device, non_blocking=True) for name, each in batch.items()}
        if isinstance(self.statement.answer, Image):
            batch["truth"] = batch["drawings"][:, -1]
        drawings = resized(batch["drawings"], self.size)
        if self.training.blind:
            every = self.statement.drawings
            seen, drawings = (
                drawings,
                drawings.new_zeros(len(drawings), len(every), *drawings.shape[2:]),
            )
            drawings[:, [every.index(name) for name in self.names]] = seen
        return batch | {"drawings": drawings}


def collated(arrays: Iterable[dict[str, Any]]) -> Tensors:
    rows = list(arrays)
    return {name: torch.from_numpy(np.stack([row[name] for row in rows])) for name in rows[0]}


def read_batches(
    questions: Questions, reader: Reader, count: int, jobs: int
) -> Iterator[tuple[list[str], Tensors]]:
    """Each `count` questions in turn, with their ids."""
    statement = reader.statement
    items = questions.select(["id", "family", *reader.names, *statement.facts, "answer", "points"])
    present = Presenter(statement, "arrays", reader.training.blind)
    with ThreadPoolExecutor(jobs) as threads:  # the PNG decoder lets go of the GIL
        while chunk := list(islice(items, count)):
            batch = collated(threads.map(lambda item: reader.read(present(item)), chunk))
            yield [item.id for item in chunk], reader.placed(batch)


class Split:
    """A split, decoded once. It lies on the GPU if it fits, and else in a file under `scratch`."""

    def __init__(
        self, questions: Questions, reader: Reader, scratch: Path, jobs: int, progress: bool
    ) -> None:
        self.reader, self.count = reader, len(questions)
        self.columns: Tensors = {}
        done = 0
        label = f"reading {questions.files[0].split}"
        with progress_bar(label, self.count, "questions", progress) as bar:
            for ids, batch in read_batches(questions, reader, _CHUNK, jobs):
                self.columns = self.columns or self._room_for(batch, scratch)
                for name, column in self.columns.items():
                    column[done : done + len(ids)] = batch[name]
                done += len(ids)
                bar.update(len(ids))

    def _room_for(self, sample: Tensors, scratch: Path) -> Tensors:
        device = self.reader.device
        needed = self.count * sum(each[0].nbytes for each in sample.values())
        fits = device.type == "cuda" and needed < GPU_SHARE * torch.cuda.mem_get_info(device)[0]
        columns = {}
        for name, each in sample.items():
            shape = (self.count, *each.shape[1:])
            if fits:
                columns[name] = each.new_empty(shape)
                continue
            with tempfile.TemporaryFile(dir=scratch) as file:
                mapped = np.memmap(file, each.cpu().numpy().dtype, "w+", shape=shape)
            columns[name] = torch.from_numpy(mapped)
        return columns

    def _take(self, rows: Tensor) -> Tensors:
        device = self.reader.device
        return {
            name: column[rows.to(column.device, non_blocking=True)].to(device, non_blocking=True)
            for name, column in self.columns.items()
        }

    def __iter__(self) -> Iterator[Tensors]:
        return map(self._take, torch.arange(self.count).split(self.reader.training.batch))

    def batches(self, steps: range) -> Iterator[Tensors]:
        """Pass after pass over the split, each in its own order."""
        size, seed = self.reader.training.batch, self.reader.training.seed
        for step in steps:
            places = (divmod(i, self.count) for i in range(step * size, (step + 1) * size))
            rows = [_order(seed, lap, self.count)[place] for lap, place in places]
            yield self._take(torch.tensor(rows))


@lru_cache(maxsize=2)
def _order(seed: int, lap: int, count: int) -> list[int]:
    return np.random.default_rng([seed, lap]).permutation(count).tolist()
