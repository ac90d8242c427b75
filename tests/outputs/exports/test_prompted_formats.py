"""The exports for language models, each read the way that its consumer reads it."""

import ast
import base64
import io
import json
import runpy
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from click.testing import CliRunner
from PIL import Image

import spare3d
from spare3d import Spare3dError
from spare3d.cli.export import command
from spare3d.outputs.exports import FORMATS
from spare3d.tasks.reasons import explanation
from tests import support

CHOICES = TASK, WHICH_POSE, _ = [
    "three-view-to-isometric",
    "isometric-to-pose",
    "pose-to-isometric",
]


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_vlmevalkit(out, task, split):
    [path] = out.glob(f"spare3d_{task.replace('-', '_')}_{split}_*.tsv")
    for row in pd.read_csv(path, sep="\t").itertuples():
        images = ast.literal_eval(row.image) if row.image[0] == "[" else [row.image]
        text = row.question + "".join(
            f"\n{x}. {getattr(row, x)}" for x in "ABCDEF" if hasattr(row, x)
        )
        yield str(row.id), row.rotation, text, list(map(base64.b64decode, images)), row.answer


def read_lmms_eval(out, task, split):
    for row in pq.read_table(out / task / f"{split}.parquet").to_pylist():
        images = [image["bytes"] for image in row["images"]]
        yield row["id"], row["rotation"], row["prompt"], images, row["answer"]


def read_verl(out, task, split):
    for row in pq.read_table(out / task / f"{split}.parquet").to_pylist():
        facts, images = row["extra_info"], [image["bytes"] for image in row["images"]]
        text, answer = row["prompt"][0]["content"], row["reward_model"]["ground_truth"]
        assert text.count("<image>") == len(images)
        yield facts["id"], facts["rotation"], text, images, answer


def read_inspect(out, task, split):
    for row in json_lines(out / task / f"{split}.jsonl"):
        content, facts = row["input"][0]["content"], row["metadata"]
        text = "".join(part.get("text", "<image>") for part in content)
        images = [(out / task / part["image"]).read_bytes() for part in content[1::2]]
        yield facts["id"], facts["rotation"], text, images, row["target"]


def read_chat(out, task, split):
    listed = json.loads((out / "dataset_info.json").read_text())
    for row in json_lines(out / listed[f"spare3d_{task.replace('-', '_')}_{split}"]["file_name"]):
        asked, reply = (message["content"] for message in row["messages"])
        images = [(out / path).read_bytes() for path in row["images"]]
        yield row["id"], row["rotation"], asked, images, reply.rpartition("Answer: ")[2]


READERS = {
    "vlmevalkit": read_vlmevalkit,
    "lmms-eval": read_lmms_eval,
    "verl": read_verl,
    "inspect": read_inspect,
    "chat": read_chat,
}


def test_each_format_for_language_models_is_read_here_and_named_in_the_help():
    assert set(READERS) == {name for name, format in FORMATS.items() if format.prompts}
    shown = "".join(CliRunner().invoke(command, ["--help"]).stdout.split())
    assert all(name in shown for name in FORMATS)


@pytest.mark.parametrize("format", READERS)
def test_an_export_holds_the_releases_questions_under_the_shared_prompt(release, tmp_path, format):
    out = spare3d.export(release, tmp_path / "out", format, jobs=1)
    assert not [
        path for path in out.rglob("*") if path.suffix == ".part" or "generation" in path.name
    ]
    for task in CHOICES:
        rows = list(READERS[format](out, task, "train"))  # of two shards
        for (id, _, _, images, answer), question in zip(
            rows, release.styled(size=448).questions(task, "train"), strict=True
        ):
            assert (id, answer) == (question.id, "ABCD"[question.answer])
            assert images == [question.png(name) for name in question.names]
        shared = spare3d.dataset(release, task, form="prompt")[0]["prompt"]
        assert shared.replace(" <image>", "").startswith(rows[0][2].replace(" <image>", ""))


@pytest.mark.parametrize("format", READERS)
def test_a_solver_that_finds_the_true_image_is_right_under_every_rotation(
    release, tmp_path, format
):
    flags = ["--format", format, "--rotations", "--blind", "--split", "test", "--task", TASK]
    flags += ["--size", "200"]
    assert (
        CliRunner().invoke(command, [str(release.path), str(tmp_path / "out"), *flags]).exit_code
        == 0
    )
    guesses = {}
    for id, rotation, _, images, answer in READERS[format](tmp_path / "out", TASK, "test"):
        assert len(images) == 4
        assert "ABCD"[images.index(release[id].png(f"option_{release[id].answer}"))] == answer
        guesses[f"{id}-r{rotation}"] = answer
    assert spare3d.score(release, guesses)[TASK]["circular_accuracy"] == 1


@pytest.mark.parametrize("format", READERS)
def test_a_composite_is_one_image_that_turns_with_the_options(release, tmp_path, format):
    out = spare3d.export(
        release, tmp_path / "out", format, split="test", composite=True, rotations=True, jobs=1
    )
    for task, different in ((TASK, 4), (WHICH_POSE, 1)):
        sheets = [sheet for _, _, _, [sheet], _ in READERS[format](out, task, "test")][:4]
        expected = spare3d.dataset(release, task, "test", form="composite", size=448)[0]["images"][
            0
        ]
        assert np.array_equal(Image.open(io.BytesIO(sheets[0])), expected)
        assert len(set(sheets)) == different


@pytest.mark.parametrize("blind", [False, True])
def test_the_target_of_a_chat_is_its_reason_and_scores_as_its_answer(release, tmp_path, blind):
    out = spare3d.export(
        release, tmp_path / "out", "chat", split="test", rotations=True, blind=blind, jobs=1
    )
    replies = {}
    for row in (row for task in CHOICES for row in json_lines(out / task / "test.jsonl")):
        asked, reply = (message["content"] for message in row["messages"])
        reason = [] if blind else explanation(release[row["id"]], row["rotation"]).splitlines()
        assert reply.splitlines()[:-2] == reason and "were right" not in asked
        replies[f"{row['id']}-r{row['rotation']}"] = reply
    assert [each["circular_accuracy"] for each in spare3d.score(release, replies).values()] == [
        1
    ] * 3


def test_vlmevalkit_can_group_the_rotations(release, tmp_path):
    out = spare3d.export(
        release, tmp_path / "out", "vlmevalkit", task=TASK, split="test", rotations=True
    )
    [path] = out.iterdir()
    table = pd.read_csv(path, sep="\t")
    assert path.stem.endswith(f"{release.hash[:8]}_paper_448_circular")
    assert table["index"].is_unique and not table.question.str.contains("<image>").any()
    assert (
        list(table["index"][::4])
        == list(table.g_index.unique())
        == [int(id[:8]) for id in table.id.unique()]
    )


def test_a_reply_that_follows_vlmevalkits_hint_is_right_here_too(release, tmp_path):
    [path] = spare3d.export(
        release, tmp_path / "out", "vlmevalkit", task=TASK, split="test"
    ).iterdir()
    replies = {
        row.id: f"{row.reason}\n" + row.hint.split('"')[1].replace("X", row.answer)
        for row in pd.read_csv(path, sep="\t").itertuples()
    }
    assert all("were right" in reply and "answer is" in reply for reply in replies.values())
    assert spare3d.score(release, replies)[TASK]["accuracy"] == 1


def test_verls_reward_runs_without_spare3d(release, tmp_path):
    out = spare3d.export(release, tmp_path / "out", "verl", task=TASK, split="test")
    cases = [
        ("Not A. Answer: B", {}, 1),
        ("C", {}, 0),
        ("B or C", {}, 0),
        ("[THINK]Answer: C[/THINK]✅ Answer: Ｂ", {}, 1),
        ("Answer: B", {"finish_reason": "length"}, 0),
        ("Answer: B", {"truncated": True}, 0),
        ("Answer: B", {"prompt_suffix": "assistant\n<think>\n"}, 0),
        ("Answer: C. B", {"raw_reply": "[THINK]Answer: C. [/THINK]B"}, 1),
    ]
    code = (
        "import json, sys; from reward import compute_score as f; print(json.dumps("
        "[f('spare3d', reply, 'B', info, more=1) for reply, info, _ in json.load(sys.stdin)]))"
    )
    output = subprocess.check_output(
        [sys.executable, "-S", "-c", code], cwd=out, input=json.dumps(cases), text=True
    )
    assert json.loads(output) == [{"score": score, "acc": score} for *_, score in cases]


def test_lmms_evals_task_file_leads_to_a_score(release, tmp_path):
    import datasets

    out = spare3d.export(release, tmp_path / "out", "lmms-eval", split="test", rotations=True)
    utils = runpy.run_path(str(out / "utils.py"))

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("!function", lambda _, node: utils[node.value.removeprefix("utils.")])
    config = yaml.load((out / "spare3d_three_view_to_isometric.yaml").read_text(), Loader)
    files = {
        split: str(out / name) for split, name in config["dataset_kwargs"]["data_files"].items()
    }
    docs = datasets.Dataset.from_parquet(files[config["test_split"]], cache_dir=str(tmp_path))
    [message] = config["doc_to_messages"](docs[0])
    assert [part["url"].size for part in message["content"][1::2]] == [(448, 448)] * 7
    assert "<image>" not in config["doc_to_text"](docs[0])
    # Right for the first question, and A for the other three.
    replies = [doc[config["doc_to_target"]] if i < 4 else "Answer: A" for i, doc in enumerate(docs)]
    judged = [
        config["process_results"](doc, [reply]) for doc, reply in zip(docs, replies, strict=True)
    ]
    plain, circular = (
        (metric["aggregation"], [each[metric["metric"]] for each in judged])
        for metric in config["metric_list"]
    )
    theirs = plain[0](plain[1], SimpleNamespace(output_path=tmp_path)), circular[0](circular[1])
    ours = spare3d.score(release, tmp_path / "predictions-test")[TASK]
    assert theirs == (ours["accuracy"], ours["circular_accuracy"]) == (7 / 16, 1 / 4)


INSPECT = """
import json
from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model

def reply(messages, *_):
    images = [part.image for part in messages[0].content if part.type == "image"]
    assert len(images) in (4, 7) and all(image.startswith("data:image/png") for image in images)
    output = ModelOutput.from_content("mockllm", "B has no hole.\\nAnswer: A")
    output.usage = ModelUsage()  # or it would fetch a tokenizer to count with
    return output

logs = eval("out/tasks.py", get_model("mockllm/model", custom_outputs=reply), display="none")
assert [log.status for log in logs] == 3 * ["success"], logs[0].error
print(json.dumps([{k: m.value for k, m in log.results.scores[0].metrics.items()} for log in logs]))
"""


@pytest.mark.slow
@pytest.mark.parametrize("rotations", [False, True])
def test_inspect_runs_the_tasks_and_its_logs_can_be_scored(
    release, tmp_path, monkeypatch, rotations
):
    support.require_library("inspect_ai", "inspect-ai (make test-slow installs it)")
    spare3d.export(release, tmp_path / "out", "inspect", rotations=rotations)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    for metrics in json.loads(subprocess.check_output([sys.executable, "-c", INSPECT])):
        assert (metrics["accuracy"], metrics.get("circular_accuracy")) == (
            0.25,
            0 if rotations else None,
        )
    lines = subprocess.check_output(
        [sys.executable, "out/predictions.py", *tmp_path.glob("logs/*.eval")]
    )
    (tmp_path / "predictions.jsonl").write_bytes(lines)
    scores = spare3d.score(release, "predictions.jsonl")
    assert [(each["accuracy"], each["missing"]) for each in scores.values()] == [(0.25, 0)] * 3


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("folders", {"blind": True}, "--blind does not apply"),
        ("verl", {"cadquery": True}, "script has no reward"),
        ("chat", {"step": True}, "--step does not apply"),
        ("chat", {"task": "isometric-generation"}, "cannot hold isometric-generation"),
        ("chat", {"split": "val"}, "unknown split"),
        ("lmms", {}, "did you mean 'lmms-eval'"),
    ],
)
def test_a_request_that_makes_no_sense_writes_nothing(release, tmp_path, format, options, message):
    with pytest.raises(Spare3dError, match=message):
        spare3d.export(release, tmp_path / "out", format, **options)
    assert not list(tmp_path.iterdir())
