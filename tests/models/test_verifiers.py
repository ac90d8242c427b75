"""The environment, under verifiers' own `vf-run`, with a stand-in for the model on loopback."""

import base64
import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from PIL import Image

import spare3d
from tests import support
from tests.models.server import Truncated, serving

pytestmark = pytest.mark.verifiers
BIN = Path(sys.executable).parent


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    support.require_library("verifiers", "verifiers (make test-models installs it)")
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)  # for uv, which runs its harness

    def traces(reply, *words):
        output_directory = Path(tempfile.mkdtemp(dir=tmp_path))
        with serving(reply) as (url, requests):
            local = ["--client.base-url", url, "--client.api-key-var", "NO_KEY"]
            plain = ["-m", "m", "-c", "1", "-o", output_directory]
            command = [BIN / "vf-run", "spare3d-verifiers", *local, *plain, *words]
            done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        [path] = output_directory.glob("*/traces.jsonl")
        episodes = map(json.loads, path.read_text().splitlines())
        return [trace for episode in episodes for trace in episode["traces"]], requests

    return traces


def rewards(traces):
    return [(each["rewards"]["reward"]["score"], each["metrics"]["solved"]) for each in traces]


def test_a_solid_is_tried_again_with_feedback_until_it_is_solved(evaluate):
    settings = {"solids": "csg:blocks", "primitives": 6}
    first, second = spare3d.stream("solid-generation", form="prompt", size=448, **settings)[:2]

    def lacking_a_cut(sample):
        program = json.loads(sample["answer"].strip("`json\n"))
        return json.dumps(program | {"steps": program["steps"][:-1]})

    near, other = lacking_a_cut(first), lacking_a_cut(second)
    replies = iter([near, first["answer"], "A block.", other, other])
    traces, requests = evaluate(
        lambda _: next(replies), "-n", "2", "--env.taskset.settings", json.dumps(settings)
    )
    assert rewards(traces) == [(1, 1), (spare3d.reward(second, other), 0)]
    assert [len(each["messages"]) for each in requests] == [1, 3, 1, 3, 5]
    words, picture, _ = requests[1]["messages"][2]["content"]
    assert words["text"].startswith(spare3d.feedback(first, near).text)
    assert picture["image_url"]["url"].startswith("data:image/png")
    assert "Invalid" in json.dumps(requests[3]["messages"][2])


def test_a_releases_choices_get_one_try(evaluate, release):
    task = "isometric-to-pose"
    chosen = ["--env.taskset.release", release.path, "--env.taskset.split", "test"]
    traces, requests = evaluate(lambda _: "Answer: B", *chosen, "--env.taskset.tasks", task)
    right = [float(each.answer == 1) for each in release.questions(task, "test")]
    assert rewards(traces) == [(each, each) for each in right] and 0 < sum(right) < 4
    assert [len(each["messages"][0]["content"]) for each in requests] == [9] * 4
    assert "were right" not in json.dumps(requests)


def test_a_truncated_reply_earns_nothing_and_a_solid_gets_another_try(evaluate, solid_release):
    question = solid_release.questions("isometric-to-pose", "test")[0]
    selection = [
        "--env.taskset.release",
        solid_release.path,
        "--env.taskset.split",
        "test",
        "-n",
        "1",
    ]
    reply = Truncated(f"Answer: {'ABCD'[question.answer]}")
    traces, _ = evaluate(lambda _: reply, *selection, "--env.taskset.tasks", question.task)
    assert rewards(traces) == [(0, 0)]

    program = solid_release.questions("solid-generation", "test")[0].answer
    traces, requests = evaluate(lambda _: Truncated(program), *selection)
    assert rewards(traces) == [(0, 0)] and len(requests) == 3
    image_url = requests[0]["messages"][0]["content"][1]["image_url"]["url"]
    png = base64.b64decode(image_url.partition(",")[2])
    assert Image.open(io.BytesIO(png)).size == (448, 448)
