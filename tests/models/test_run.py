"""`spare3d run`, against servers that the tests start on loopback."""

import base64
import io
import json
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from PIL import Image

import spare3d
from spare3d import Spare3dError
from tests import support
from tests.models.server import Truncated, serving

TASK = "three-view-to-isometric"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("SPARE3D_API_KEY", raising=False)


@pytest.fixture
def harness():
    for library in ("inspect_ai", "openai"):
        support.require_library(library, f"{library} (make test-slow installs it)")


def images(request):
    parts = request["messages"][0]["content"]
    urls = (part["image_url"]["url"] for part in parts if part["type"] == "image_url")
    return [base64.b64decode(url.partition(",")[2]) for url in urls]


def knowing(release):
    """A model that is right only if it is sent the true images, in their order."""
    questions = release.styled(None, 448).questions(TASK, "test")
    true = {each.png("front"): each.png(f"option_{each.answer}") for each in questions}
    return lambda asked: f"Answer: {'ABCD'[images(asked)[3:].index(true[images(asked)[0]])]}"


def words(release, url, *more):
    return "run", release.path, "org/m", "--server", url, "--task", TASK, *more


@pytest.mark.slow
def test_one_command_ends_in_a_score(harness, release, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for another server")
    with serving(knowing(release)) as (url, requests):
        result = support.run(*words(release, url, "--rotations"))
    assert result.returncode == 0 and "100.0%" in result.stdout, result.stderr
    assert spare3d.score(release, "runs/release/m")[TASK]["circular_accuracy"] == 1
    assert len(requests) == 16
    record = json.loads(Path("runs/release/m/run.json").read_text())
    assert record["grader_versions"][TASK] == spare3d.Choice.grader_version
    assert {(each["model"], each["key"]) for each in requests} == {("org/m", "Bearer none")}
    assert "were right" not in json.dumps(requests)


@pytest.mark.slow
def test_it_retries_a_busy_server_and_goes_on_after_a_refusal(harness, release, monkeypatch):
    monkeypatch.setenv("SPARE3D_API_KEY", "our-own-key")
    right, faults = knowing(release), iter([503, None, None, 401, 401])
    with serving(lambda asked: next(faults, None) or right(asked)) as (url, requests):
        result = support.run(*words(release, url, "--connections", 1))
        support.assert_refused(result, "401", "2 of 4 replies")
        assert spare3d.score(release, "runs/release/m")[TASK]["missing"] == 2
        before = len(requests)
        assert support.run(*words(release, url)).returncode == 0
    assert len(requests) == before + 2 and requests[0]["key"] == "Bearer our-own-key"
    assert spare3d.score(release, "runs/release/m")[TASK]["accuracy"] == 1
    support.assert_refused(support.run(*words(release, url, "--blind")), "differs in blind")


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_does_not_ask_again(harness, release, stop):
    right, third, stopped = knowing(release), threading.Event(), threading.Event()

    def reply(asked):
        if len(requests) == 3:
            third.set()
            stopped.wait()
        return right(asked)

    with serving(reply) as (url, requests):
        command = support.command(*words(release, url, "--connections", 1))
        with subprocess.Popen(command) as running:
            assert third.wait(300)
            stopped.wait(3)  # for the second reply to be written down
            running.send_signal(stop)
        stopped.set()
        assert support.run(*words(release, url)).returncode == 0
    assert len(requests) == 5
    assert spare3d.score(release, "runs/release/m")[TASK]["accuracy"] == 1


@pytest.mark.slow
def test_a_greater_limit_asks_only_the_rest(harness, release):
    with serving(knowing(release)) as (url, requests):
        for limit in (1, 3):
            out = spare3d.run(release, "m", server=url, task=TASK, limit=limit)
    assert len(requests) == 3 and spare3d.score(release, out)[TASK]["missing"] == 1


@pytest.mark.slow
def test_a_run_with_no_reply_leaves_nothing(harness, release, tmp_path):
    with serving(lambda _: 400) as (url, _):
        support.assert_refused(
            support.run(*words(release, url, "--out", "out")), "stand-in refuses"
        )
        with pytest.raises(Spare3dError, match="cannot hold"):
            spare3d.run(release, "m", server=url, task="isometric-generation", out="out")
    assert not (tmp_path / "out").exists()


CONTEXT_ERROR = {"message": "maximum context length is 4096", "code": "context_length_exceeded"}
FILTER_ERROR = {"message": "the prompt was filtered", "code": "content_filter"}


@pytest.mark.slow
@pytest.mark.parametrize("error", [CONTEXT_ERROR, FILTER_ERROR])
def test_a_rejected_request_is_no_reply_and_is_sent_again(harness, release, error):
    get_right_reply, errors = knowing(release), iter([error, None, None, None, error])
    with serving(lambda request: next(errors, None) or get_right_reply(request)) as (url, requests):
        for request_count in (4, 5):
            with pytest.raises(Spare3dError, match=f"{error['message']}; 3 of 4 replies"):
                spare3d.run(release, "m", server=url, task=TASK, out="out")
            scores = spare3d.score(release, "out")[TASK]
            assert (scores["missing"], scores["unclear"], len(requests)) == (1, 0, request_count)
        spare3d.run(release, "m", server=url, task=TASK, out="out")
    assert len(requests) == 6 and spare3d.score(release, "out")[TASK]["accuracy"] == 1


@pytest.mark.slow
def test_a_run_that_stored_errors_as_replies_is_repaired(harness, release, monkeypatch, caplog):
    get_right_reply, errors = knowing(release), iter([CONTEXT_ERROR] * 8)
    with serving(lambda request: next(errors, None) or get_right_reply(request)) as (url, _):
        with monkeypatch.context() as patch:  # as version 0.2.0 did
            for module in ("outputs", "tasks"):
                name = f"spare3d.outputs.exports.harness.inspect_{module}.is_server_error"
                patch.setattr(name, lambda _: False)
            patch.setattr("spare3d.models.asking.is_server_error", lambda _: False)
            run_directory = spare3d.run(release, "m", server=url, task=TASK)
        assert (run_directory / "predictions.jsonl").read_text().count("maximum context") == 4
        settings = json.loads((run_directory / "run.json").read_text())
        del settings["grader_versions"]
        (run_directory / "run.json").write_text(json.dumps(settings))
        with pytest.raises(Spare3dError, match="0 of 4 replies"):
            spare3d.run(release, "m", server=url, task=TASK)
        assert not (run_directory / "predictions.jsonl").exists()
        spare3d.run(release, "m", server=url, task=TASK)
    assert spare3d.score(release, run_directory)[TASK]["accuracy"] == 1
    assert caplog.text.count("an earlier grader's scores") == 1


@pytest.mark.slow
def test_a_truncated_solid_earns_nothing_and_was_asked_at_448_px(harness, solid_release, caplog):
    from inspect_ai.log import list_eval_logs, read_eval_log

    task = "solid-generation"
    program = solid_release.questions(task, "test")[0].answer
    with serving(lambda _: Truncated(program)) as (url, requests):
        run_directory = spare3d.run(solid_release, "m", server=url, task=task, limit=1)
    result = spare3d.results(solid_release, run_directory)[0]
    assert (result.reply, result.measures["reward"]) == (program, 0)
    assert "1 of 1 replies were cut off" in caplog.text
    [log_info] = list_eval_logs(str(run_directory / "logs"))
    assert read_eval_log(log_info).results.scores[0].metrics["reward"].value == 0
    assert {Image.open(io.BytesIO(png)).size for png in images(requests[0])} == {(448, 448)}


@pytest.mark.slow
def test_an_exported_inspect_task_fails_on_a_rejected_request(harness, release):
    from inspect_ai import eval

    from spare3d.models.asking import served

    spare3d.export(release, "out", "inspect", task=TASK, split="test")
    with serving(lambda _: CONTEXT_ERROR) as (url, _):
        [log] = eval("out/tasks.py", served("m", url), display="none")
    assert log.status == "error" and CONTEXT_ERROR["message"] in log.error.message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"server": "localhost:8000"}, "an address such as"),
        ({"server": "http://localhost:8000", "processor": {"a": 1}}, "for a local model"),
        ({"limit": 0}, "1 or more"),
        ({"temperature": float("nan")}, "0 or more"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused_at_once(release, tmp_path, options, message):
    with pytest.raises(Spare3dError, match=message):
        spare3d.run(release, "m", **options)
    assert not list(tmp_path.iterdir())
