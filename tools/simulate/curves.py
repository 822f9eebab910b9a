"""Draws speed-up against CPUs with gnuplot, one panel for each workload."""

import re
import subprocess
from pathlib import Path

from .trials import Failure, Trial

COLUMNS, PANEL_WIDTH, PANEL_HEIGHT = 3, 320, 250
# Okabe and Ito's palette, which colour-blind readers can tell apart.
PROFILE_COLOURS = ("#D55E00", "#E69F00", "#CC79A7", "#009E73")
YARDSTICK_STYLES = {"team": ("static team", "#000000"), "mutex": ("mutex pool", "#0072B2")}


def panel(workload: str, speed_ups: dict[Trial, float], has_key: bool) -> list[str]:
    curves: dict[tuple[str, str], list[str]] = {}
    for trial, speed_up in speed_ups.items():
        if trial.workload == workload:
            curves.setdefault((trial.runner, trial.profile or ""), []).append(
                f"{trial.cpus} {speed_up:.2f}")
    plots = ["x with lines lc rgb '#BBBBBB' notitle"]
    for index, (runner, profile) in enumerate(curves):
        name = re.sub(r"[^\w .-]", " ", profile)  # it may come from a user's file
        title, colour = YARDSTICK_STYLES.get(
            runner, (f"filch, {name}", PROFILE_COLOURS[index % len(PROFILE_COLOURS)]))
        style = "lw 2" if runner == "filch" else "dt 2"
        plots.append(f"'-' with lines {style} lc rgb '{colour}' title '{title}'")
    return [f"set title '{workload}'",
            "set key top left reverse Left samplen 2" if has_key else "unset key",
            "plot " + ", ".join(plots),
            *(line for points in curves.values() for line in [*points, "e"])]


def draw(speed_ups: dict[Trial, float], picture: Path) -> None:
    workloads = list(dict.fromkeys(trial.workload for trial in speed_ups))
    with_key = next((trial.workload for trial in speed_ups if trial.runner != "filch"),
                    workloads[0])
    columns = min(COLUMNS, len(workloads))
    rows = -(-len(workloads) // columns)
    most = max(4, *(trial.cpus for trial in speed_ups))
    script = [f"set terminal svg size {columns * PANEL_WIDTH},{rows * PANEL_HEIGHT + 30} "
              "font 'sans,11' background 'white' noenhanced",
              "set logscale xy 2", "set samples 2", "set grid lc rgb '#DDDDDD'",
              f"set xrange [2:{most}]", f"set yrange [1:{most}]",
              f"set multiplot layout {rows},{columns} title 'Simulated speed-up against CPUs'"]
    for workload in workloads:
        script += panel(workload, speed_ups, workload == with_key)
    script.append("unset multiplot")
    try:
        picture.write_text(subprocess.run(["gnuplot"], input="\n".join(script), text=True,
                                          stdout=subprocess.PIPE, check=True).stdout)
    except (OSError, subprocess.CalledProcessError) as error:
        raise Failure(f"cannot draw {picture}: {error}") from error
