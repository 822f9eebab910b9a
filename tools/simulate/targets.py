"""What `--check` demands of the simulated speed-ups."""

from collections.abc import Iterator
from itertools import pairwise

from .trials import Simulator, Trial

MAIN_PROFILE = "one-socket"
CPUS = (2, 8, 32, 128, 256)
OTHER_PROFILES_SHARE = 0.7
EFFICIENCY = 0.85

# At 128 CPUs of the main profile.
SPEED_UPS = {"fib": 90, "tree": 100, "tasks-10us": 105, "tasks-1us": 40, "batch-1us": 40,
             "group": 90, "reduce": 110, "pipeline": 30,
             "loop": 110, "loop-rising": 110, "loop-parked": 60}
# These must be efficient on 8 and 32 CPUs too, and on the other profiles reach a share of it all.
EFFICIENT = ("fib", "tree", "tasks-10us", "tasks-1us", "batch-1us", "group", "reduce")
ON_EVERY_PROFILE = (*EFFICIENT, "pipeline")


def least_speed_ups(workload: str, profile: str) -> dict[int, float]:
    least: dict[int, float] = {128: SPEED_UPS[workload]} if workload in SPEED_UPS else {}
    if workload in EFFICIENT:
        least |= {cpus: EFFICIENCY * cpus for cpus in (8, 32)}
    if profile == MAIN_PROFILE:
        return least
    if workload not in ON_EVERY_PROFILE:
        return {}
    return {cpus: OTHER_PROFILES_SHARE * figure for cpus, figure in least.items()}


def trials_of(workload: str, profile: str) -> list[Trial]:
    """A workload that has no target is run once, for its answer."""
    if profile != MAIN_PROFILE:
        counts = sorted(least_speed_ups(workload, profile))
    else:
        counts = list(CPUS) if workload in SPEED_UPS else [32]
    return [Trial(workload, cpus, profile) for cpus in counts]


def misses(speed_ups: dict[Trial, float], trials: list[Trial]) -> Iterator[tuple[str, str]]:
    """The name of each target that one workload misses on one profile, and its figures."""
    for trial in trials:
        assert trial.profile
        least = least_speed_ups(trial.workload, trial.profile).get(trial.cpus, 0)
        if speed_ups[trial] < least:
            yield (f"{trial.workload}/{trial.profile}/{trial.cpus}",
                   f"{speed_ups[trial]:.1f}, and the target is {least:.1f}")
    for fewer, more in pairwise(trials):
        if speed_ups[more] < speed_ups[fewer]:
            yield (f"{more.workload}/{more.profile}/{fewer.cpus}-{more.cpus}",
                   f"falls from {speed_ups[fewer]:.1f} to {speed_ups[more]:.1f}")


def check(simulator: Simulator, workloads: list[str]) -> dict[str, str]:
    """Prints the speed-ups, and returns the misses."""
    rows = [trials for profile in simulator.profiles for workload in workloads
            if (trials := trials_of(workload, profile))]
    speed_ups = simulator.speed_ups(trial for trials in rows for trial in trials)
    print(f"{'simulated speed-up':30}" + "".join(f"{cpus:7}" for cpus in CPUS))
    for trials in rows:
        cells = {trial.cpus: f"{speed_ups[trial]:.1f}" for trial in trials}
        print(f"{trials[0].workload:13} {trials[0].profile:16}"
              + "".join(f"{cells.get(cpus, ''):>7}" for cpus in CPUS).rstrip())
    return dict(miss for trials in rows for miss in misses(speed_ups, trials))
