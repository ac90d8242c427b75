"""A real model, trained and run. It sees each drawing at 128 px, to keep this short on a CPU."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import spare3d
from tests import support
from tests.test_docs import examples

pytestmark = pytest.mark.models
MODEL, POSE = "HuggingFaceTB/SmolVLM-256M-Instruct", "isometric-to-pose"
SMALL = {"size": {"longest_edge": 128}, "max_image_size": {"longest_edge": 128}, "image_seq_len": 4}
ONE_STEP = {"max_steps": 1, "logging_steps": 1, "per_device_train_batch_size": 2}
ONE_STEP |= {"use_cpu": True, "bf16": False, "gradient_checkpointing": False, "save_strategy": "no"}
SHORT = {"num_generations": 2, "max_completion_length": 8}


def weights(model):
    return model.lm_head.weight.detach().clone()


@pytest.fixture(scope="module")
def page(release, tmp_path_factory):
    """The names that the manual's SFT example leaves, run for one step; and its curriculum."""
    support.require_library("trl", "TRL (make test-models installs it)")
    import trl

    sft, curriculum = (code for _, code in examples("models.md"))
    sft = sft.replace('"my-release"', repr(str(release.path)))
    sft = sft.replace("do_image_splitting=False", f"do_image_splitting=False, **{SMALL}")
    sft = sft.replace("max_length=None", f"max_length=None, **{ONE_STEP}")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("trl"))
        patch.setenv("XDG_DATA_HOME", str(folder))
        exec(sft, names := {})
        names["GRPOConfig"] = lambda out, **typed: trl.GRPOConfig(out, **ONE_STEP | SHORT)
        yield names | {"sft": names["trainer"], "curriculum": curriculum}


def test_a_step_of_sft_lowers_the_loss_on_true_replies(page):
    trainer = page["sft"]
    batch = trainer.data_collator([trainer.train_dataset[0], trainer.train_dataset[40]])
    taught = [page["processor"].decode(labels[labels >= 0]) for labels in batch["labels"]]
    assert "were right" in taught[0] and '"steps"' in taught[1]
    assert "puzzle" not in "".join(taught)
    untuned = type(page["model"]).from_pretrained(MODEL, dtype="float32")
    tuned = type(page["model"]).from_pretrained("tuned")
    before, after = (each.requires_grad_(False)(**batch).loss for each in (untuned, tuned))
    assert after < before


def test_a_step_of_grpo_learns_from_our_reward(page):
    from transformers import TrainerCallback
    from trl import GRPOConfig, GRPOTrainer

    class UntilRewardsDiffer(TrainerCallback):
        def on_log(self, args, state, control, logs, **_):
            control.should_training_stop |= logs.get("reward_std", 0) > 0

    model, before = page["model"], weights(page["model"])
    group = {"max_steps": 12, "num_generations": 4, "per_device_train_batch_size": 4}
    trainer = GRPOTrainer(
        model,
        spare3d.trl_reward,
        GRPOConfig("grpo", **ONE_STEP | SHORT | group),
        train_dataset=spare3d.trl_dataset(spare3d.stream(POSE, form="prompt")),
        processing_class=page["processor"],
        callbacks=[UntilRewardsDiffer()],
    )
    trainer.train()
    last = [each for each in trainer.state.log_history if "reward" in each][-1]
    assert 0 < last["reward"] == last["solved"] < 1 and last["grad_norm"] > 0
    assert not weights(model).equal(before)


def test_the_curriculum_rises_only_with_success(page, monkeypatch):
    from spare3d.models import trl

    # The small model solves nothing, so in the first stage it is told that it has.
    real, granted = trl.reward, [1.0, 1.0]
    monkeypatch.setattr(trl, "reward", lambda *given: granted.pop() if granted else real(*given))
    exec(page["curriculum"].replace("range(20)", "range(2)"), page)
    assert page["cuts"] == page["blocks"][0]["primitives"] == 3


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


def test_a_model_replies_alike_here_and_behind_a_real_server(page, release):
    asked = "run", release.path, Path("tuned").resolve(), "--task", POSE, "--limit", 2
    asked += "--max-tokens", 8, "--temperature", 0
    here = support.run(*asked, "--out", "here")
    assert here.returncode == 0 and POSE in here.stdout, here.stderr

    serve = [Path(sys.executable).with_name("transformers"), "serve", "--host", "127.0.0.1"]
    with subprocess.Popen([*serve, "--port", str(port := free_port())]) as server:
        try:
            while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.5)
            served = support.run(
                *asked, "--out", "there", "--server", f"http://127.0.0.1:{port}/v1"
            )
        finally:
            server.kill()
    assert served.returncode == 0, served.stderr
    first, second = (
        [
            json.loads(line)["answer"].strip()
            for line in Path(run, "predictions.jsonl").read_text().splitlines()
        ]
        for run in ("here", "there")
    )
    assert first == second and len(first) == 2 and all(first)
    support.assert_refused(support.run("run", release.path, release.path), "cannot load")
