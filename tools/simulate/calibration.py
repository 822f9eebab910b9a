"""Makes a profile of the real machine."""

from .trials import Profile, Simulator, Trial

REAL_SAMPLES = 5
LEAST_COST = 0.01

# Instructions overlap, so these costs cannot be timed one by one. Each is set so that a workload
# takes its real time on one CPU, where nothing is contended.
FITTED_BY = {"access": "fib", "comparison": "sort"}


def real_time(simulator: Simulator, trial: Trial) -> int:
    """Real runs go one at a time, and the best counts, since noise only ever slows them."""
    real = Trial(trial.workload, trial.cpus, None, trial.runner)
    return min(simulator.run(real).elapsed for _ in range(REAL_SAMPLES))


def fit(simulator: Simulator, profile: Profile, cost: str) -> float:
    trial = Trial(FITTED_BY[cost], 1, "fitting")

    def time_with(nanoseconds: int) -> int:
        simulator.profiles["fitting"] = profile | {cost: str(nanoseconds)}
        return simulator.run(trial).elapsed

    at_one, at_two = time_with(1), time_with(2)
    return max(LEAST_COST, 1 + (real_time(simulator, trial) - at_one) / (at_two - at_one))


def measure(simulator: Simulator, defaults: Profile) -> Profile:
    """The costs that can be measured here; the others stay as in `defaults`."""
    costs = {name: value for name, value in
             map(str.split, simulator.output("measure", [], "measuring"))}
    for cost in FITTED_BY:
        costs[cost] = f"{fit(simulator, defaults | costs, cost):.2f}"
    return costs
