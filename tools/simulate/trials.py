"""Builds the simulator's programs, and runs trials on them."""

import configparser
import os
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
YARDSTICKS = ("team", "mutex")

Profile = dict[str, str]


class Failure(Exception):
    """Ends the tool with a message, and status 1 for a fault or 2 for bad input."""

    def __init__(self, message: str, status: int = 1):
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Workload:
    has_yardsticks: bool
    description: str


@dataclass(frozen=True)
class Trial:
    workload: str
    cpus: int
    profile: str | None  # None runs it on the real machine
    runner: str = "filch"
    explains: bool = False

    def __str__(self) -> str:
        return f"{self.workload} by {self.runner} on {self.cpus} CPUs ({self.profile or 'real'})"


@dataclass(frozen=True)
class Cost:
    kind: str
    site: int
    writer: int
    count: int
    nanoseconds: int


@dataclass(frozen=True)
class Outcome:
    """The times are those of one run, in nanoseconds. The costs are those of all runs."""

    elapsed: int
    cpu_time: int
    work: int  # 0 if the workload does not know it
    runs: int
    costs: list[Cost]


def read_profiles(extra: Path | None) -> dict[str, Profile]:
    """The profiles of `extra` if there is one, and otherwise the built-in ones."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(Path(__file__).with_name("profiles.ini"))
    known = set(parser.defaults())
    if extra:
        for name in parser.sections():
            parser.remove_section(name)
        try:
            parser.read_string(extra.read_text(), str(extra))
        except (OSError, UnicodeDecodeError, configparser.Error) as error:
            raise Failure(f"cannot read the profiles: {error}", 2) from error
    profiles = {name: dict(parser[name]) for name in parser.sections()}
    if not profiles:
        raise Failure(f"{extra} has no [section], so no profile", 2)
    for name, profile in profiles.items():
        if unknown := sorted(set(profile) - known):
            raise Failure(f"profile {name} sets {unknown[0]}, which is no cost", 2)
    return profiles


def build(programs: Iterable[str]) -> Path:
    """Returns the folder that holds them."""
    tree = ROOT / "build-simulate"
    steps: list[list[str | Path]] = [
        [ROOT / "tools/packages", "build", "test"],
        ["cmake", "-S", ROOT, "-B", tree, "-G", "Ninja", "--log-level=WARNING",
         "-DCMAKE_C_COMPILER=gcc", "-DFILCH_BUILD_BENCH=OFF"],
        ["cmake", "--build", tree, "--target", *(f"simulate-{name}" for name in programs)]]
    for step in steps:
        if subprocess.run(step, stdout=sys.stderr, check=False).returncode:
            raise Failure("the build failed")
    return tree / "tools/simulate"


class Simulator:
    """Remembers each trial's outcome."""

    def __init__(self, folder: Path, profiles: dict[str, Profile], scale: float, seed: int):
        self.folder, self.profiles, self.scale, self.seed = folder, profiles, scale, seed
        self.outcomes: dict[Trial, Outcome] = {}

    def program(self, name: str) -> Path:
        return self.folder / f"simulate-{name}"

    def output(self, program: str, arguments: Iterable[object], purpose: object) -> list[str]:
        environment: dict[str, str] = {}  # FILCH_TRACE would change what is measured
        try:
            done = subprocess.run([self.program(program), *map(str, arguments)], text=True,
                                  env=environment, capture_output=True, check=False)
        except OSError as error:
            raise Failure(f"{self.program(program)}: {error.strerror}", 2) from error
        if done.returncode:
            reason = done.stderr.strip() or f"ended with status {done.returncode}"
            raise Failure(f"{purpose}: {reason}", 2 if done.returncode == 2 else 1)
        return done.stdout.splitlines()

    def workloads(self) -> dict[str, Workload]:
        rows = (line.split(" ", 2) for line in self.output("virtual", [], "listing"))
        return {name: Workload(flag == "1", description) for name, flag, description in rows}

    def run(self, trial: Trial) -> Outcome:
        profile = self.profiles[trial.profile] if trial.profile else {}
        arguments = [trial.workload, trial.runner, trial.cpus, self.scale,
                     int(trial.explains), f"seed={self.seed}",
                     *(f"{name}={value}" for name, value in profile.items())]
        *costs, times = (line.split()[1:] for line in
                         self.output("virtual" if profile else "native", arguments, trial))
        elapsed, cpu_time, work, runs = map(int, times)
        return Outcome(elapsed, cpu_time, work, runs,
                       [Cost(kind, *map(int, numbers)) for kind, *numbers in costs])

    def run_all(self, trials: Iterable[Trial]) -> None:
        missing = [trial for trial in dict.fromkeys(trials) if trial not in self.outcomes]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as executor:
            self.outcomes.update(zip(missing, executor.map(self.run, missing)))

    def speed_ups(self, trials: Iterable[Trial]) -> dict[Trial, float]:
        """Against the work itself if its time is known, and otherwise against one CPU."""
        trials = list(trials)
        self.run_all(trials)
        alone = {trial: replace(trial, cpus=1, explains=False)
                 for trial in trials if not self.outcomes[trial].work}
        self.run_all(alone.values())
        return {trial: (self.outcomes[trial].work or self.outcomes[alone[trial]].elapsed)
                / self.outcomes[trial].elapsed for trial in trials}
