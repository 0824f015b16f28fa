"""A run loses nothing to kills, a second trainer, a full disk or a loss that is not finite."""

import resource
import threading
from random import Random

import jax
import numpy as np
import pytest
from benchmark_kills import BLOWS, same_weights, strike
from helpers import first_batch, metrics

from srsts_jax.config.files import load_config
from srsts_jax.errors import InputError
from srsts_jax.places import place
from srsts_jax.training import lock, loop
from srsts_jax.training.logs import Logs, read_metrics
from srsts_jax.training.loop import train
from srsts_jax.training.workdir import Workdir, state_shapes, weights_of
from srsts_jax.weights.file import load_weights, save_weights

SETTINGS = ("log_every=1", "checkpoint_every=4", "data.feeder=processes", "data.workers=1")


def smoke(*settings):
    return load_config("smoke", [*SETTINGS, *settings])


def kept(workdir):
    with Workdir(workdir) as opened:
        return {step: opened.load_weights(step).variables for step in opened.checkpoints.steps}


def test_a_run_that_is_killed_again_and_again_ends_with_the_same_weights(tmp_path):
    train(smoke("steps=16"), tmp_path / "unbroken")
    blows = [
        strike(tmp_path / "broken", [*SETTINGS, "steps=16"], *one, Random(0)) for one in BLOWS[:2]
    ]
    train(smoke("steps=16"), tmp_path / "broken")
    assert blows[0].startswith("SIGKILL while saving") and blows[1] == "SIGTERM while stepping"
    assert same_weights(tmp_path / "unbroken", tmp_path / "broken")
    losses = [[line["loss"] for line in metrics(tmp_path / run)] for run in ("unbroken", "broken")]
    assert losses[0] == losses[1]


def test_a_second_trainer_is_refused_but_a_reader_is_not(tmp_path):
    with Workdir(tmp_path, smoke()) as first:
        first.begin(0, finished=False)
        with pytest.raises(InputError, match="another trainer"):
            train(smoke(), tmp_path)
        assert kept(tmp_path) == {}


def test_a_lease_in_a_bucket_is_refused_while_renewed_and_taken_once_stale(monkeypatch):
    monkeypatch.setattr(lock, "RENEWAL_SECONDS", 0.3)
    folder = place("memory://bucket/run")
    with (
        lock.sole_trainer(folder),
        pytest.raises(InputError, match="another trainer"),
        lock.sole_trainer(folder),
    ):
        pass
    (folder / ".lock").write_bytes(b"left by a kill")
    threads = threading.active_count()
    with lock.sole_trainer(folder):
        assert (folder / ".lock").read_bytes() != b"left by a kill"
    assert not (folder / ".lock").exists() and threading.active_count() == threads


def zero_state(config):
    return jax.tree.map(lambda x: jax.device_put(np.zeros(x.shape, x.dtype)), state_shapes(config))


def test_the_best_checkpoint_is_kept_beside_the_latest_even_after_a_restart(tmp_path):
    config = smoke("keep_checkpoints=1")
    for scores in ({1: 0.2, 2: 0.6}, {3: 0.1, 4: 0.3}):
        with Workdir(tmp_path, config) as workdir:
            workdir.begin(min(scores) - 1, finished=False)
            for step, f in scores.items():
                workdir.log(step, {"validation_f": f}, {})
                workdir.save(step, zero_state(config), 0)
    with Workdir(tmp_path) as workdir:
        assert workdir.checkpoints.steps == [2, 4]


def test_a_write_that_fails_leaves_the_last_checkpoint_whole(tmp_path):
    config, limits = smoke("keep_checkpoints=1"), resource.getrlimit(resource.RLIMIT_FSIZE)
    state = zero_state(config)
    with Workdir(tmp_path, config) as workdir:
        workdir.begin(0, finished=False)
        workdir.save(1, state, 0)
    try:
        with pytest.raises(InputError, match="cannot save"), Workdir(tmp_path, config) as workdir:
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))  # as good as a full disk
            workdir.save(2, state, 0)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(kept(tmp_path)) == [1]


def test_a_loss_that_is_not_finite_reaches_neither_weights_nor_checkpoints(tmp_path, monkeypatch):
    sound = loop.batches

    def spoilt(*arguments):
        for step, batch in enumerate(sound(*arguments), 1):
            yield batch | {
                "ribbons": batch["ribbons"]
                * np.float32(np.nan if step in (2, 4) or step > 8 else 1)
            }

    monkeypatch.setattr(loop, "batches", spoilt)
    with pytest.raises(InputError, match="not finite at step 16"):
        train(smoke("log_every=4"), tmp_path)
    assert [line["skipped"] for line in metrics(tmp_path)] == [2, 0, 4]
    [(step, variables)] = kept(tmp_path).items()
    assert step == 8 and all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(variables))


def test_data_logs_and_weights_may_lie_in_a_bucket(photos):
    """fsspec's file system in memory stands in for one."""
    bucket = place("memory://shelf")
    for path in photos.iterdir():
        (bucket / "data" / path.name).write_bytes(path.read_bytes())
    here, there = (
        first_batch(smoke(f"data.sources=[{{path: '{path}'}}]", "data.validation=0"))
        for path in (photos, bucket / "data")
    )
    jax.tree.map(np.testing.assert_array_equal, here, there)

    logs = Logs(bucket / "metrics.jsonl", bucket / "tensorboard", 0)
    logs.add(1, {"loss": 2.5}, {})
    logs.flush()
    assert read_metrics(bucket / "metrics.jsonl") == [{"step": 1, "loss": 2.5}]
    save_weights(weights_of(smoke(), zero_state(smoke())), "memory://shelf/weights.safetensors")
    assert load_weights("memory://shelf/weights.safetensors").model == smoke().model
