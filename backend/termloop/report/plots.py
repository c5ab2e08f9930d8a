"""Line plots as image files: a simulation's learning curves, and the benchmarks' figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
lazy from matplotlib.figure import Figure

from termloop.errors import require_choice
from termloop.evaluation.simulation import Simulation
from termloop.io.output_guard import check_replaceable, write_output
from termloop.report.terminal import SIMULATION_METRICS, format_simulation_title


class PlotLine(NamedTuple):
    """One series. `deviation` is the half-width of a band around `y`."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    deviation: Sequence[float] | None = None
    dashed: bool = False


class Panel(NamedTuple):
    """One subplot."""

    title: str
    x_label: str
    y_label: str
    lines: Sequence[PlotLine]


def check_plot_path(path: Path, *, force: bool = False) -> None:
    """Raise `TermloopError` unless `path` is a .png, .svg or .pdf that may be written. `force` allows replacing it."""
    check_replaceable(path, force=force)
    require_choice("extension for a plot", path.suffix.lower(), [".png", ".svg", ".pdf"])


def save_plot(path: Path, title: str, panels: Sequence[Panel], *, force: bool = False) -> None:
    """Write `panels` side by side under `title` to `path`. `force` is as in `check_plot_path`."""
    check_plot_path(path, force=force)
    figure = Figure(figsize=(4.4 * len(panels), 3.8), dpi=110, layout="constrained")
    figure.suptitle(title, fontsize="medium", parse_math=False)
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        for line in panel.lines:
            (artist,) = axes.plot(line.x, line.y, "--" if line.dashed else "-", label=line.label)
            if line.deviation is not None:
                low, high = np.subtract(line.y, line.deviation), np.add(line.y, line.deviation)
                axes.fill_between(line.x, low, high, color=artist.get_color(), alpha=0.15, linewidth=0)
        axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
        axes.set_title(panel.title, fontsize="medium")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(frameon=False, fontsize="small")
    with write_output(path, force=force) as temporary_path:
        figure.savefig(temporary_path, format=path.suffix.lower()[1:])


def plot_simulation(simulation: Simulation, path: str | Path, *, force: bool = False) -> None:
    """Write the learning curves of `simulation` to `path`. `force` is as in `check_plot_path`."""
    means, deviations = zip(*simulation.curve(), strict=True)
    verdict_counts = [mean.verdicts for mean in means]

    def build_line(label: str) -> PlotLine:
        get_value, _ = SIMULATION_METRICS[label]
        return PlotLine(label, verdict_counts, list(map(get_value, means)), list(map(get_value, deviations)))

    quality_panel = Panel("Quality", "Verdicts", "F", [build_line("List F1"), build_line("F, unjudged")])
    yield_panel = Panel("Yield", "Verdicts", "Terms", [build_line("Accepted")])
    save_plot(Path(path), format_simulation_title(simulation), [quality_panel, yield_panel], force=force)
