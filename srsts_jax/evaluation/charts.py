"""The report's charts, as SVG."""

import io
from collections.abc import Mapping, Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from srsts_jax.evaluation.breakdown import Group
from srsts_jax.evaluation.scoring import Score

_BLUE = "#2463a6"


def precision_recall(curve: Mapping[float, Score], result: Score) -> bytes:
    axes = _axes("recall", "precision")
    axes.plot(
        *zip(*((one.recall, one.precision) for one in curve.values()), strict=True),
        ".-",
        color=_BLUE,
    )
    axes.plot(result.recall, result.precision, "o", color="#c62828", label="as scored")
    axes.set_xlim(0, 1)
    axes.legend(loc="lower left")
    return _svg(axes)


def bars(groups: Sequence[Group], measure: str) -> bytes:
    axes = _axes(f"{measure} (number of words)", "F")
    labels = [f"{group.label}\n({group.words})" for group in groups]
    axes.bar_label(axes.bar(labels, [group.f for group in groups], color=_BLUE), fmt="%.2f")
    axes.tick_params("x", labelsize=8)
    return _svg(axes)


def learning_curve(steps: Mapping[int, Score]) -> bytes:
    axes = _axes("training step", "")
    for name in ("precision", "recall", "f"):
        axes.plot(list(steps), [getattr(one, name) for one in steps.values()], ".-", label=name)
    axes.legend()
    return _svg(axes)


def _axes(x: str, y: str) -> Axes:
    axes = Figure((5, 3.6), layout="constrained").subplots()
    axes.set(xlabel=x, ylabel=y, ylim=(0, 1.05))
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> bytes:
    file, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure is not None
    with matplotlib.rc_context({"svg.hashsalt": "srsts"}):  # the same input gives the same page
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()
