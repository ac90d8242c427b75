"""The judge of `solid-generation`: what cheats score on each rung, and its speed."""

import subprocess
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import spare3d
from benchmarks.common import parser, print_table
from spare3d.answers.solid.reference import parse_reference
from spare3d.drawing.views import PAGE
from spare3d.generator.asking import Asker
from spare3d.generator.stream import training
from spare3d.primitives.program import Program
from spare3d.sources.library import Library
from spare3d.tasks import TASKS
from spare3d.tasks.question import Question
from tests.answers.adversary import SCALES, Target

TASK = TASKS["solid-generation"]
LADDER: dict[str, dict[str, object]] = {
    "blocks-2": {"solids": "csg:blocks", "primitives": 2},
    "blocks-4": {"solids": "csg:blocks", "primitives": 4},
    "csg": {"solids": "csg"},
    "blocks": {"solids": "csg:blocks"},
    "parts": {"solids": "csg:parts"},
    "parts-16": {"solids": "csg:parts", "primitives": 16},
    "real": {},  # from --abc
    "blocks-40": {"solids": "csg:blocks", "primitives": 40},
    "blocks-80": {"solids": "csg:blocks", "primitives": 80},
    "blocks-150": {"solids": "csg:blocks", "primitives": 150},
}
# What a reward that runs code does. Both solids are given as scripts, with no file to read.
IOU = """
truth = result
{answer}
both = truth.intersect(result).val().Volume()
print(both / (truth.val().Volume() + result.val().Volume() - both))
"""


@dataclass
class Rung:
    questions: list[Question]
    library: Library

    @classmethod
    def of(cls, count: int, **typed: object) -> "Rung":
        root = Path(solids) if (solids := str(typed["solids"])).partition(":")[0] != "csg" else None
        settings, supply = training(typed | {"all_in": root and "train"}, None, None, 1, False)
        made = [supply.fresh(settings, TASK.statement, i, Asker((TASK,))) for i in range(count)]
        return cls([question for [question] in made], Library(root, PAGE))

    def build_targets(self) -> list[Target]:
        return [
            Target.from_sample(sample(question), question.subject(self.library).solid)
            for question in self.questions
        ]

    def rises(self) -> Counter[str]:
        """What restoring the next feature does to the reward."""
        changes = Counter[str]()
        for question in self.questions if self.questions[0].answer else ():
            program = Program.parse(question.answer)
            stride = len(program.steps) // 20 + 1
            for count in range(0, len(program.steps), stride):
                before, after = (rewarded(question, program, n) for n in (count, count + 1))
                changes["up" if after > before else "down" if after < before else "same"] += 1
        return changes


def sample(question: Question) -> dict[str, str]:
    return {"task": question.task, "reference": question.truth["reference"]}


def rewarded(question: Question, program: Program, steps: int) -> float:
    return spare3d.reward(sample(question), Program(base=program.base, steps=program.steps[:steps]))


def nearly(question: Question) -> Program:
    """The true program without its last step."""
    program = Program.parse(question.answer)
    return Program(base=program.base, steps=program.steps[:-1])


def score_baselines(targets: list[Target]) -> list[float]:
    """Return the mean rewards of the box, the visual hull and another question's answer."""
    rows = [
        [
            target.grade_mesh(mesh)["reward"]
            for mesh in (target.box, target.hull, target.fit(other.truth))
        ]
        for target, other in zip(targets, [*targets[1:], targets[0]], strict=True)
    ]
    return [fmean(column) for column in zip(*rows, strict=True)]


def find_best_attack(targets: list[Target], scales: list[float]) -> tuple[float, str, int]:
    """Return the highest mean reward of an attack at one scale, its name, and how many solved."""
    rewards, solved_count = defaultdict(list), 0
    for target in targets:
        for scale in scales:
            for name, measures in target.run_attacks(scale, with_programs=False).items():
                rewards[f"{name}, {scale:g} px"].append(measures["reward"])
                solved_count += int(measures["solved"])
    best_name = max(rewards, key=lambda name: sum(rewards[name]))
    return sum(rewards[best_name]) / len(targets), best_name, solved_count


def rewards_a_second(questions: list[Question]) -> float:
    """Half of the replies are right. Each reference is unpacked anew."""
    replies = [(q, text) for q in questions for text in (q.answer, nearly(q).model_dump_json())]
    start = time.process_time()
    for question, reply in replies:
        parse_reference.cache_clear()
        spare3d.reward(sample(question), f"So:\n```json\n{reply}\n```")
    return len(replies) / (time.process_time() - start)


def scripts_a_second(questions: list[Question]) -> float:
    start = time.perf_counter()
    for question in questions:
        script = Program.parse(question.answer).cadquery()
        script += IOU.format(answer=nearly(question).cadquery())
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, timeout=120)
    return len(questions) / (time.perf_counter() - start)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--questions", type=int, default=500, help="of each rung")
    arguments.add_argument("--attacked", type=int, default=10, help="questions of each rung")
    arguments.add_argument("--scales", nargs="+", type=float, default=SCALES, help="of attacks")
    arguments.add_argument("--rungs", nargs="+", default=list(LADDER))
    arguments.add_argument("--only", choices=["cheats", "speed"])
    given, scores, speeds = arguments.parse_args(), [], []
    for name in given.rungs:
        typed = dict(LADDER[name])
        if "solids" not in typed and not typed.setdefault("solids", given.abc):
            continue
        rung = Rung.of(given.questions, seed=given.seed, **typed)
        if given.only != "speed":
            targets, changes = rung.build_targets(), rung.rises()
            reward, attack, solved_count = find_best_attack(targets[: given.attacked], given.scales)
            figures = [f"{mean:.2f}" for mean in (*score_baselines(targets), reward)]
            shares = {change: f"{n / changes.total():.1%}" for change, n in changes.most_common()}
            scores.append([name, *figures, attack, solved_count, shares])
        if given.only != "cheats" and rung.questions[0].answer:
            rewards_a_second(rung.questions[:2])  # which loads the kernels
            ours, theirs = rewards_a_second(rung.questions), scripts_a_second(rung.questions[:5])
            tokens = fmean(len(question.answer) for question in rung.questions)
            speeds.append(
                [name, f"{ours:.0f}", f"{theirs:.2f}", f"{ours / theirs:.0f}", round(tokens)]
            )
    heading = ["rung", "box", "hull", "another answer", "best attack", "which", "solved", "rises"]
    print_table(heading, scores)
    print_table(["rung", "rewards a second", "scripts a second", "ratio", "characters"], speeds)


if __name__ == "__main__":
    main()
