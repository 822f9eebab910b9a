"""Names the cache lines and the calls that cost a trial most."""

import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from .trials import Simulator, Trial

SHOWN = 12


def locate(program: Path, addresses: Iterable[int]) -> dict[int, str]:
    """Names each return address by its function and, if that was inlined, the outermost one."""
    wanted = sorted(set(addresses) - {0})
    listing = subprocess.run(["addr2line", "-afips", "-e", program], text=True, check=True,
                             input="\n".join(hex(address - 1) for address in wanted),
                             capture_output=True).stdout
    names = {0: "(none: a fence waits for its own stores)"}
    for address, entry in zip(wanted, ("\n" + listing).split("\n0x")[1:]):
        frames = [line.split(" (discriminator")[0].split()[-3:] for line in entry.splitlines()]
        names[address] = f"{frames[0][0]} {frames[0][2]}"
        if len(frames) > 1:
            names[address] += f" in {frames[-1][0]}"
    return names


def explain(simulator: Simulator, trial: Trial) -> None:
    speed_up = simulator.speed_ups([trial])[trial]
    outcome = simulator.outcomes[trial]
    print(f"{trial}: {outcome.elapsed / 1000:.1f} us a run, a speed-up of {speed_up:.1f}, "
          f"{outcome.cpu_time / outcome.elapsed:.1f} CPUs busy")
    names = locate(simulator.program("virtual"),
                   (address for cost in outcome.costs for address in (cost.site, cost.writer)))
    stalls = [cost for cost in outcome.costs if cost.kind == "stall"]
    tables = {
        "cache lines, by the code that last wrote them":
            [(names[cost.writer], cost) for cost in stalls],
        "code that waits for cache lines": [(names[cost.site], cost) for cost in stalls],
        "calls": [(f"{cost.kind}: {names[cost.site]}", cost)
                  for cost in outcome.costs if cost.kind != "stall"]}
    for title, entries in tables.items():
        times: Counter[str] = Counter()
        counts: Counter[str] = Counter()
        for name, cost in entries:
            times[name] += cost.nanoseconds
            counts[name] += cost.count
        print(f"\n   CPUs  per run  {title}")
        for name, time in times.most_common(SHOWN):
            print(f"{time / outcome.runs / outcome.elapsed:7.2f} "
                  f"{counts[name] / outcome.runs:8.0f}  {name}")
    print()
