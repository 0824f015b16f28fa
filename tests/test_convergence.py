from helpers import NARROW_PAPER, metrics

from srsts_jax.config.files import load_config
from srsts_jax.data.examples import Examples
from srsts_jax.data.formats import read_records
from srsts_jax.evaluation.results import Benchmark
from srsts_jax.training.loop import train
from srsts_jax.weights.file import load_weights


def test_a_narrow_paper_model_reads_back_its_training_photos(photos, tmp_path):
    config = load_config("paper", [NARROW_PAPER, {"data": {"sources": [{"path": str(photos)}]}}])
    assert {int(Examples(config)(number)["levels"][0]) for number in range(9)} == {0, 1}
    result = Benchmark(photos).evaluate(load_weights(train(config, tmp_path))).score
    assert (result.f, result.words) == (1, len(read_records(photos)))
    assert {"anchor", "box", "mask", "sampling", "ctc"} <= metrics(tmp_path)[-1].keys()
