"""The cross-script study's figures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

Matrix = dict[str, dict[str, float]]  # F, by the script trained on and then the one tested on

_CIRCLES = ((0.6, "#c62828"), (0.3, "#2e7d32"))


def draw_figures(matrix: Matrix, folder: Path) -> None:
    scripts = list(matrix)
    f = np.array([[matrix[trained][tested] for tested in scripts] for trained in scripts])
    for draw in (_matrix, _proximity, _box_plots):
        draw(scripts, f).savefig(folder / f"{draw.__name__[1:]}.png", dpi=100)


def _matrix(scripts: list[str], f: np.ndarray) -> Figure:
    figure = Figure((6.4, 5), layout="constrained")
    axes = figure.subplots()
    axes.imshow(f, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(f):
        colour = "white" if value > 0.6 else "black"
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour)
    axes.set_xticks(range(len(scripts)), scripts)
    axes.set_yticks(range(len(scripts)), scripts)
    axes.set(xlabel="tested on", ylabel="trained on", title="Box F")
    return figure


def _proximity(scripts: list[str], f: np.ndarray) -> Figure:
    """Around each script lie the others, at a distance of 1 - F."""
    rows = -(-len(scripts) // 4)
    figure = Figure((12, 3.2 * rows), layout="constrained")
    angles = np.linspace(0, 2 * np.pi, len(scripts) - 1, endpoint=False)
    for index, script in enumerate(scripts):
        axes = figure.add_subplot(rows, 4, index + 1, projection="polar")
        distances = 1 - np.delete(f[index], index)
        axes.vlines(angles, 0, distances, "#0097a7")
        axes.plot(angles, distances, "o", color="#0097a7")
        for least, colour in _CIRCLES:
            label = f"F = {least}" * (index == 0)
            axes.plot(np.linspace(0, 2 * np.pi), [1 - least] * 50, color=colour, label=label)
        axes.set_xticks(angles, [other for other in scripts if other != script], fontsize=8)
        axes.set(ylim=(0, 1), yticks=[], title=f"trained on {script}")
    figure.legend(loc="lower right")
    return figure


def _box_plots(scripts: list[str], f: np.ndarray) -> Figure:
    figure = Figure((11, 4), layout="constrained")
    titles = "trained on it, tested on the rest", "tested on it, trained on the rest"
    for axes, values, title in zip(figure.subplots(1, 2), (f, f.T), titles, strict=True):
        axes.boxplot(
            [np.delete(row, index) for index, row in enumerate(values)],
            orientation="horizontal",
            tick_labels=scripts,
            showmeans=True,
            meanline=True,
            meanprops={"color": "#c62828", "linestyle": "-"},
            medianprops={"color": "grey"},
        )
        axes.set(xlim=(0, 1), xlabel="box F (the mean is red)", title=title)
        axes.invert_yaxis()
    return figure
