"""The timeline, as an SVG."""

import math
from collections import defaultdict
from html import escape
from pathlib import Path

from filch_trace.pools import Pool, Track, pieces
from filch_trace.text import duration, printable, refuse

# Okabe and Ito's palette, which colour-blind readers can tell apart.
STYLES = {"task": ("task", "#0072B2"), "fork": ("stolen fork", "#009E73"),
          "block": ("blocked", "#D55E00"), "cancelled": ("cancelled", "#CC79A7"),
          "park": ("parked", "#DDDDDD")}
LEFT, PLOT, RIGHT, ROW, LETTER = 90, 780, 30, 26, 7


class Picture:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.top = 10.0  # of the next row
        self.start, self.scale = 0.0, 1.0

    def x_of(self, time: float) -> float:
        x = (time - self.start) * self.scale
        return LEFT + (0 if x < 0 else x if x < PLOT else PLOT)

    def text(self, x: float, text: str, attributes: str = "") -> None:
        self.parts.append(f'<text x="{x:.1f}" y="{self.top + 16}" {attributes}>'
                          f"{escape(printable(text))}</text>")

    def box(self, x: float, width: float, colour: str, title: str = "",
            level: tuple[float, float] = (0, 1)) -> None:
        """`level` is the part of the row's height to fill, from the bottom."""
        height, tip = ROW - 4, f"<title>{escape(printable(title))}</title>" if title else ""
        self.parts.append(f'<rect x="{x:.1f}" y="{self.top + 1 + height * (1 - level[1]):.1f}" '
                          f'width="{width:.1f}" height="{height * (level[1] - level[0]):.1f}" '
                          f'fill="{colour}">{tip}</rect>')

    def label_row(self, label: str) -> None:
        self.text(LEFT - 8, label, 'text-anchor="end"')

    def draw_track(self, track: Track, until: float) -> None:
        """Pieces too narrow to see are added up, and shown as each column's share of the height."""
        self.label_row(track.name)
        columns: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for start, end, span in pieces(track, until):
            left, right = self.x_of(start), self.x_of(end)
            if right - left >= 3 and span.category in STYLES:
                self.box(left, right - left - 0.7, STYLES[span.category][1],
                         f"{span.name}: {duration(span.length)}")
                if span.category != "park" and LETTER * len(span.name) + 8 < right - left:
                    self.text(left + 4, span.name, 'fill="white"')
            elif int(left) == int(right):
                columns[int(left)][span.category] += right - left
            else:
                for column in range(int(left), math.ceil(right)):
                    columns[column][span.category] += min(right, column + 1) - max(left, column)
        for column, shares in columns.items():
            filled = 0.0
            for category, (_, colour) in STYLES.items():
                if shares[category] > 0.01:
                    self.box(column, 1, colour, level=(filled, filled + shares[category]))
                    filled += shares[category]
        self.top += ROW

    def draw_manager(self, pool: Pool) -> None:
        self.label_row("manager")
        for column, name in {int(self.x_of(time)): name for time, name in pool.decisions}.items():
            self.box(column, 1.5, "black", name, (0.2, 0.8))
        self.top += ROW

    def draw_queue(self, pool: Pool) -> None:
        peaks = [0] * PLOT
        for (time, depth), (until, _) in zip(pool.queue, [*pool.queue[1:], (pool.end, 0)]):
            for column in range(int(self.x_of(time)) - LEFT, math.ceil(self.x_of(until)) - LEFT):
                peaks[column] = max(peaks[column], depth)
        self.label_row("queued")
        bottom, peak = self.top + ROW - 3, max(peaks)
        steps = "".join(f"H{LEFT + column}V{bottom - (ROW - 4) * depth / max(peak, 1):.1f}"
                        for column, (before, depth) in enumerate(zip([0, *peaks], [*peaks, 0]))
                        if depth != before)
        self.parts.append(f'<path d="M{LEFT} {bottom}{steps}Z" fill="#E69F00"/>')
        self.text(LEFT + PLOT, f"at most {peak:,}", 'text-anchor="end"')
        self.top += ROW

    def draw_axis(self, end: float) -> None:
        rough = PLOT / self.scale / 8
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        unit, size = ("s", 1e6) if end >= 1e6 else ("ms", 1e3) if end >= 1e3 else ("us", 1.0)
        self.parts.append(f'<path d="M{LEFT} {self.top}h{PLOT}" stroke="black"/>')
        for tick in range(math.ceil(self.start / step), math.floor(end / step) + 1):
            x = self.x_of(tick * step)
            self.parts.append(f'<path d="M{x:.1f} {self.top}v4" stroke="black"/>')
            self.text(x, f"{tick * step / size:.9g} {unit}", 'text-anchor="middle"')
        self.top += ROW + 6

    def draw_pool(self, pool: Pool) -> None:
        self.start, self.scale = pool.start, PLOT / max(pool.end - pool.start, 1e-3)
        dropped = f", then {pool.dropped:,} events dropped" if pool.dropped else ""
        self.text(LEFT, f'pool "{pool.name}": {duration(pool.end - pool.start)}{dropped}',
                  'font-weight="bold"')
        self.top += ROW
        for track in pool.workers():
            self.draw_track(track, pool.end)
        self.draw_manager(pool)
        self.draw_queue(pool)
        self.draw_axis(pool.end)

    def finish(self) -> str:
        x = LEFT
        for label, colour in STYLES.values():
            self.box(x, 12, colour, level=(0.2, 0.75))
            self.text(x + 17, label)
            x += 35 + LETTER * len(label)
        self.text(x, "blank: searching, or no thread")
        width, height = LEFT + PLOT + RIGHT, self.top + ROW + 6
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>', *self.parts, "</svg>\n"])


def draw(pools: list[Pool], path: Path) -> None:
    picture = Picture()
    for pool in pools:
        picture.draw_pool(pool)
    try:
        path.write_text(picture.finish(), encoding="utf-8")
    except OSError as error:
        refuse(f"cannot write {path}: {error.strerror}")
