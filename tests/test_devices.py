"""One device, eight, `pmap` and two hosts all train alike."""

import re
import socket
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest
from benchmark_kills import start, wait_until
from helpers import first_batch, metrics, srsts

from srsts_jax.config.files import load_config
from srsts_jax.training.loop import train
from srsts_jax.training.start import starting_variables
from srsts_jax.training.step import make_step
from srsts_jax.training.workdir import Workdir, state_shapes
from srsts_jax.weights.file import load_weights

# SGD, since Adam would blow the rounding in a vanishing gradient up to a whole step.
SETTINGS = (
    "optimizer={name: sgd, warmup: 0, power: 0, learning_rate: 2e-3}",
    *("log_every=1", "checkpoint_every=1", "keep_checkpoints=99", "data.feeder=processes"),
    *("data.workers=1", "data.synthetic=0.7", "decoding={scales: [1], size: [128, 128]}"),
)
LOSSES = "loss", "anchor", "sampling", "outline", "quality", "direction", "ctc", "gradient_norm"


def on_eight_devices(*arguments):
    command = [sys.executable, Path(__file__).with_name("eight_devices.py"), *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    srsts("synth", "--out", data, "--count", 8, "--width", 256, "--height", 192)
    return *SETTINGS, f"data.sources=[{{path: {data}}}]", "data.validation=0.5", "validate_every=0"


@pytest.fixture(scope="module")
def alone(tmp_path_factory, settings):
    workdir = tmp_path_factory.mktemp("alone")
    train(load_config("smoke", [*settings, "steps=3"]), workdir)
    return workdir


def checkpoint(workdir, step):
    with Workdir(workdir) as opened:
        return opened.load_weights(step).variables


def assert_same_first_step(alone, terms, variables):
    expected = metrics(alone)[0]
    for name in (*LOSSES, "masked_unreadable"):
        assert terms[name] == pytest.approx(expected[name], rel=1e-3), name
    before, after = starting_variables(load_config("smoke")), checkpoint(alone, 1)
    for kind in ("params", "batch_stats"):
        old, ours, theirs = (
            np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(tree[kind])])
            for tree in (before, after, variables)
        )
        assert np.linalg.norm(theirs - ours) < 2e-3 * np.linalg.norm(ours - old)


def test_eight_devices_with_a_sharded_optimizer_take_the_same_step(alone, settings, tmp_path):
    on_eight_devices("with_jit", tmp_path, *settings, "steps=1", "shard_optimizer=true")
    assert_same_first_step(alone, metrics(tmp_path)[0], checkpoint(tmp_path, 1))
    train(load_config("smoke", [*settings, "steps=2"]), tmp_path)
    assert metrics(tmp_path)[1]["loss"] == pytest.approx(metrics(alone)[1]["loss"], rel=1e-3)


def test_pmap_takes_the_same_step(alone, settings, tmp_path):
    on_eight_devices("with_pmap", tmp_path / "stepped", *settings)
    weights = load_weights(tmp_path / "stepped")
    assert_same_first_step(alone, weights.training["terms"], weights.variables)


def two_hosts(workdir, settings):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"--coordinator=127.0.0.1:{probe.getsockname()[1]}"
    return [start(workdir, settings, address, "--hosts=2", f"--host={host}") for host in (0, 1)]


def test_two_hosts_take_the_same_step_and_one_goes_on_after_a_kill(alone, settings, tmp_path):
    workdir = tmp_path / "run"
    leader, other = two_hosts(workdir, [*settings, "steps=500", "validate_every=2"])
    try:
        wait_until((workdir / "checkpoints/2").is_dir, leader)
        other.kill()
    finally:
        for process in (other, leader):
            process.kill()
            process.wait()
    assert_same_first_step(alone, metrics(workdir)[0], checkpoint(workdir, 1))
    assert metrics(workdir)[1]["validation_photos"] == 4

    last = max(int(path.name) for path in workdir.glob("checkpoints/*") if path.name.isdigit())
    steps = []
    config = load_config("smoke", [*settings, f"steps={last + 1}"])
    assert train(config, workdir, lambda step, *_: steps.append(step))
    assert steps[0] == last + 1
    for ours, theirs in zip(metrics(workdir), metrics(alone), strict=False):
        assert (ours["step"], ours["masked_unreadable"]) == (
            theirs["step"],
            theirs["masked_unreadable"],
        )
        assert ours["loss"] == pytest.approx(theirs["loss"], rel=1e-2)


def test_sigterm_to_one_host_saves_and_stops_both(settings, tmp_path):
    leader, other = two_hosts(tmp_path / "run", [*settings, "steps=500", "checkpoint_every=500"])
    try:
        wait_until(lambda: "loss " in (tmp_path / "run.log").read_text(), leader)
        other.terminate()
        assert (leader.wait(120), other.wait(120)) == (130, 130)
    finally:
        leader.kill()
        other.kill()
    [saved] = (tmp_path / "run/checkpoints").iterdir()
    assert int(saved.name) == metrics(tmp_path / "run")[-1]["step"]


def test_the_papers_step_lowers_for_a_tpu_with_no_host_callback():
    config = load_config("paper", ["precision=bfloat16", "data.batch_size=2", "remat=true"])
    traced = jax.jit(make_step(config)).trace(state_shapes(config), first_batch(config), 0.0)
    program = traced.lower(lowering_platforms=("tpu",)).as_text()
    assert "stablehlo.convolution" in program
    assert not re.search(r"callback|stablehlo\.(infeed|outfeed|send|recv)\b", program)


def test_the_papers_program_for_eight_devices_moves_no_feature_map():
    program = on_eight_devices("papers_program")
    assert "all-reduce" in program
    assert not re.search(r" (all-gather|all-to-all|collective-permute)(-start)?\(", program)
    # What is summed over the devices is gradients, none larger than the largest kernel.
    summed = "".join(re.findall(r"= (.*) all-reduce(?:-start)?\(", program))
    sizes = [
        np.prod([*map(int, shape.split(","))]) for shape in re.findall(r"\[([\d,]+)\]", summed)
    ]
    kernels = jax.tree.leaves(state_shapes(load_config("paper"))["variables"])
    assert set(sizes) <= {leaf.size for leaf in kernels} | set(range(2 * 2048 + 1))


@pytest.mark.parametrize("cluster", [["tpu", "pod", "zone"], ["slurm"]])
def test_the_launcher_hands_each_argument_on_whole(cluster, tmp_path):
    """With stand-ins for gcloud and srun, which run the command here."""
    commands = {
        "gcloud": 'bash -c "${@: -1} wait"',
        "srun": 'shift; "$@"',
        "srsts": 'printf "%s\\n" "$@" > arguments',
    }
    for name, body in commands.items():
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
        (tmp_path / name).chmod(0o755)
    arguments = ["--set", "data.sources=[{path: it's $(here); too}]"]
    launcher = Path(__file__).parents[1] / "scripts/launch.sh"
    path = {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    subprocess.run([launcher, *cluster, *arguments], cwd=tmp_path, env=path, check=True)
    given = (tmp_path / "arguments").read_text().splitlines()
    assert given == ["train", "--distributed", *arguments]
