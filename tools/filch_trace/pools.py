"""What a trace holds. Times are in microseconds, as in the file."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

WORK = ("task", "fork", "cancelled")


@dataclass(slots=True)
class Span:
    start: float
    length: float
    category: str
    name: str
    unfinished: bool
    is_algorithm: bool = False  # a named one, on the thread that called it


@dataclass
class Track:
    name: str = "?"
    spans: list[Span] = field(default_factory=list)  # by start, outer before inner


@dataclass
class Pool:
    name: str = "?"
    start: float = 0
    end: float = 0  # of the part in which no event was dropped
    parallelism: int = 1
    dropped: int = 0
    tracks: dict[int, Track] = field(default_factory=lambda: defaultdict(Track))
    delays: list[float] = field(default_factory=list)
    queue: list[tuple[float, int]] = field(default_factory=list)
    decisions: list[tuple[float, str]] = field(default_factory=list)

    def workers(self) -> list[Track]:
        return [self.tracks[number] for number in sorted(self.tracks) if number]


def pieces(track: Track, until: float) -> Iterator[tuple[float, float, Span]]:
    """Cuts nested spans into pieces that do not overlap, each with the innermost span there."""
    open_spans: list[Span] = []
    now = 0.0
    for span in [*track.spans, Span(math.inf, 0, "", "", False)]:
        while open_spans and now < span.start:
            inner = open_spans[-1]
            end = inner.start + inner.length
            if end <= span.start:
                open_spans.pop()
            else:
                end = span.start
            if now < end:
                if now >= until:
                    return
                yield now, end if end < until else until, inner
                now = end
        now = span.start
        open_spans.append(span)
