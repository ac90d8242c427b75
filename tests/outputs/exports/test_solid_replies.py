"""Each export for language models marks a program as `spare3d score` does."""

import json
import runpy

import pyarrow.parquet as pq
import pytest
import yaml

import spare3d
from tests import support

TASK = "solid-generation"


@pytest.fixture(scope="module")
def blocks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocks") / "release"
    return spare3d.build(folder, tasks=TASK, solids="csg:blocks", questions=30, jobs=1)


@pytest.fixture(scope="module")
def replies(blocks):
    """A right one, one that lacks its last cut, and no program."""
    first, second, third = blocks.questions(TASK, "test")
    program = json.loads(second.answer)
    program["steps"].pop()
    found = {first.id: first.answer, second.id: json.dumps(program), third.id: "A block."}
    scores = spare3d.score(blocks, found)[TASK]
    assert scores["solved"] == 1 / 3 < scores["reward"] < 2 / 3
    return found, pytest.approx((scores["solved"], scores["reward"]))


def exported(release, tmp_path, format):
    return spare3d.export(release, tmp_path / "out", format, task=TASK, split="test", jobs=1)


def test_a_chat_teaches_the_true_program(blocks, tmp_path):
    lines = (exported(blocks, tmp_path, "chat") / TASK / "test.jsonl").read_text().splitlines()
    taught = {row["id"]: row["messages"][1]["content"] for row in map(json.loads, lines)}
    assert all(reply.startswith("```json\n") for reply in taught.values())
    assert spare3d.score(blocks, taught)[TASK]["solved"] == 1


@pytest.mark.slow
def test_a_chat_leaves_out_solids_that_have_no_program(step_folder, tmp_path, caplog):
    solids = ["csg", step_folder]
    release = spare3d.build(tmp_path / "r", tasks=TASK, solids=solids, questions=20, jobs=1)
    with caplog.at_level("INFO"):
        [line] = (
            (exported(release, tmp_path, "chat") / TASK / "test.jsonl").read_text().splitlines()
        )
    assert release[json.loads(line)["id"]].source == "csg" and "leaving out 1 of" in caplog.text


def test_verls_score_is_dense_and_its_acc_is_the_share_solved(blocks, replies, tmp_path):
    out, (said, expected) = exported(blocks, tmp_path, "verl"), replies
    score = runpy.run_path(str(out / "reward.py"))["compute_score"]
    results = [
        score("", said[facts["id"]], row["reward_model"]["ground_truth"], facts)
        for row in pq.read_table(out / TASK / "test.parquet").to_pylist()
        for facts in [row["extra_info"]]
    ]
    means = [sum(result[name] for result in results) / 3 for name in ("acc", "score")]
    assert tuple(means) == expected


def test_lmms_eval_reports_the_share_solved_and_the_reward(blocks, replies, tmp_path):
    out, (said, expected) = exported(blocks, tmp_path, "lmms-eval"), replies
    utils = runpy.run_path(str(out / "utils.py"))
    config = yaml.load((out / "spare3d_solid_generation.yaml").read_text(), yaml.BaseLoader)
    docs = pq.read_table(out / TASK / "test.parquet").to_pylist()
    marked = [utils["process_results"](doc, [said[doc["id"]]]) for doc in docs]
    names = [each["metric"] for each in config["metric_list"]]
    assert tuple(utils[name]([each[name] for each in marked]) for name in names) == expected


@pytest.mark.slow
def test_inspect_reports_the_share_solved_and_the_reward(blocks, replies, tmp_path, monkeypatch):
    support.require_library("inspect_ai", "inspect-ai (make test-slow installs it)")
    from inspect_ai import eval
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    exported(blocks, tmp_path, "inspect")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    outputs = [ModelOutput.from_content("mock", reply) for reply in replies[0].values()]
    for output in outputs:
        output.usage = ModelUsage()  # or it would fetch a tokenizer to count with
    model = get_model("mockllm/model", custom_outputs=outputs)
    [log] = eval("out/tasks.py", model, display="none", max_samples=1)
    metrics = log.results.scores[0].metrics
    assert (metrics["accuracy"].value, metrics["reward"].value) == replies[1]
