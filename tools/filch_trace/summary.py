"""The summary of a pool."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from filch_trace.pools import WORK, Pool, pieces
from filch_trace.text import duration, printable


def print_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = [heading, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(len(row[i]) for row in table) for i in range(len(heading))]
    print()
    for first, *rest in table:
        print("  " + "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))


@dataclass
class Totals:
    """Time by name. What is nested in a span counts for the inner name only."""
    running: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    blocked: dict[str, float] = field(default_factory=lambda: defaultdict(float))


def print_use(pool: Pool) -> Totals:
    whole = max(pool.end - pool.start, 1e-3)
    totals = Totals()
    rows, running = [], 0.0
    for track in pool.workers():
        times: dict[str, float] = defaultdict(float)
        for start, end, span in pieces(track, pool.end):
            times[span.category] += end - start
            if span.category == "block":
                totals.blocked[span.name] += end - start
            elif span.category in WORK:
                totals.running[span.name] += end - start
        counts = Counter(span.category for span in track.spans if not span.is_algorithm)
        shares = [sum(times[category] for category in WORK), times["block"], times["park"]]
        running += shares[0]
        shares.append(max(whole - sum(shares), 0))
        rows.append([track.name, *(f"{share / whole:.1%}" for share in shares),
                     f"{counts['task']:,}", f"{counts['fork']:,}"])
    print_table(["use", "running", "blocked", "parked", "other", "tasks", "stolen forks"], rows)
    print(f"  on average {running / whole:.2f} of {pool.parallelism} threads were running")
    return totals


def print_names(pool: Pool, running: dict[str, float], count: int) -> None:
    runs = Counter(span.name for track in pool.workers() for span in track.spans
                   if span.category in WORK and span.start < pool.end)
    if count <= 0 or not runs:
        return
    ranked = sorted(((name, runs[name], running[name]) for name in runs), key=lambda row: -row[2])
    rest = ranked[count:]
    if rest:
        ranked[count:] = [(f"({len(rest):,} more)", sum(row[1] for row in rest),
                           sum(row[2] for row in rest))]
    whole = max(sum(running.values()), 1e-3)
    print_table(["totals by name", "runs", "running", "share", "mean"], (
        [name, f"{number:,}", duration(time), f"{time / whole:.1%}", duration(time / number)]
        for name, number, time in ranked))


def print_longest(pool: Pool, count: int) -> None:
    candidates = [(span, track.name) for track in pool.workers() for span in heapq.nlargest(
        count, (span for span in track.spans if span.category in WORK), key=attrgetter("length"))]
    longest = heapq.nlargest(count, candidates, key=lambda candidate: candidate[0].length)
    if longest:
        print_table(["longest tasks", "took", "began at", "on"], (
            [span.name + " (fork)" * (span.category == "fork") + " (unfinished)" * span.unfinished,
             duration(span.length), duration(span.start), worker] for span, worker in longest))


def print_delays(delays: list[float]) -> None:
    if not delays:
        print("\n  queue delay: no task was both queued and started during the trace")
        return
    delays.sort()
    print_table(["queue delay", "p50", "p90", "p99", "p99.9", "max"], [[
        f"{len(delays):,} tasks", *(duration(delays[-(-len(delays) * permille // 1000) - 1])
                                    for permille in (500, 900, 990, 999, 1000))]])


def summarise(pool: Pool, longest: int, names: int) -> None:
    print(f'pool "{printable(pool.name)}": {duration(pool.end - pool.start)} traced, '
          f"{pool.dropped:,} events dropped")
    if pool.dropped:
        print("  The buffer filled, so the trace ends early. Raise FILCH_TRACE_MIB or buffer_size.")
    totals = print_use(pool)
    print_names(pool, totals.running, names)
    print_longest(pool, longest)
    print_delays(pool.delays)
    lost = totals.blocked
    if lost:
        print_table(["time lost to blocking", duration(sum(lost.values()))], (
            [cause, duration(lost[cause])] for cause in sorted(lost, key=lambda c: -lost[c])))
    else:
        print("\n  time lost to blocking: none")
    if pool.decisions:
        decisions = Counter(name for _, name in pool.decisions)
        print_table(["the manager", "times"], ([name, f"{n:,}"] for name, n in decisions.items()))
