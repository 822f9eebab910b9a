"""filch-simulate as a user meets it. CTest names the folders of its programs in the environment."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

TOOLS = Path(__file__).resolve().parents[2] / "tools"
sys.path.insert(0, str(TOOLS))
from simulate import targets  # noqa: E402


def simulate(*arguments, programs="PROGRAMS"):
    command = [sys.executable, "-B", TOOLS / "filch-simulate", "--programs", os.environ[programs]]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)


class Tool(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def output(self, *arguments):
        result = simulate(*arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def speed_ups(self, *arguments):
        rows = [line.split() for line in self.output(*arguments).splitlines()[1:]]
        return {row[1]: float(row[-1]) for row in rows}

    def profiles(self, text):
        (self.folder / "profiles.ini").write_text(text)
        return "--profiles", self.folder / "profiles.ini"

    def test_a_run_repeats_exactly_unless_the_seed_changes(self):
        arguments = "forks-parked", "group", "--explain", "--cpus=32", "--scale=0.1"
        first = self.output(*arguments)
        self.assertEqual(self.output(*arguments), first)
        self.assertNotEqual(self.output(*arguments, "--seed=1"), first)

    def test_a_static_team_is_as_fast_as_its_slowest_member(self):
        even = self.speed_ups("loop", "--yardsticks", "--cpus=16")
        rising = self.speed_ups("loop-rising", "--yardsticks", "--cpus=16")
        self.assertAlmostEqual(even["team"], 16, delta=0.4)
        self.assertAlmostEqual(rising["team"], 16 * 16 / 31, delta=0.2)
        self.assertLess(even["mutex"], even["team"])

    def test_threads_beyond_the_cpus_gain_nothing(self):
        speed_ups = self.speed_ups("tasks-1us", "--yardsticks", "--cpus=1", "--scale=0.1")
        self.assertLessEqual(max(speed_ups.values()), 1)

    def test_costs_come_from_the_profile(self):
        arguments = "loop", "--yardsticks", "--cpus=8"
        slow = self.speed_ups(*arguments, *self.profiles("[slow]\nnear_transfer = 10000"))
        self.assertLess(slow["team"], 5)

    def test_explain_names_the_contended_line(self):
        report = self.output("tasks-10us", "--yardsticks", "--explain", "--cpus=32", "--scale=0.1")
        self.assertRegex(report.split("by mutex")[1], r"last wrote them\n.* yardsticks\.c:\d+")

    def test_faults_are_reported(self):
        for workload, message in (("tasks-10us", "skipped or repeated"), ("sort", "wrong answer"),
                                  ("graph", "deadlock")):
            result = simulate(workload, "--cpus=2", "--scale=0.01", programs="FAULTY")
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)

    def test_each_kind_of_target_can_be_missed(self):
        def misses(profile, *figures):
            trials = targets.trials_of("fib", profile)
            return [name for name, _ in targets.misses(dict(zip(trials, figures)), trials)]

        self.assertEqual(misses("one-socket", 2, 6.8, 27.2, 90, 90), [])
        self.assertEqual(misses("one-socket", 2, 6.7, 27.2, 89, 88),
                         ["fib/one-socket/8", "fib/one-socket/128", "fib/one-socket/128-256"])
        self.assertEqual(misses("two-sockets", 5, 20, 62), ["fib/two-sockets/128"])

    def test_a_check_that_misses_exits_with_1(self):
        result = simulate("tree", "--check", "--scale=0.01")
        self.assertEqual(result.returncode, 1)
        self.assertIn("missed tree/one-socket/128", result.stdout)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "it takes two CPUs")
    def test_a_measured_profile_can_be_compared_with_real_runs(self):
        profiles = self.profiles(self.output("--measure", "--scale=0.01"))
        result = simulate("reduce", "--compare", "--scale=0.01", *profiles)
        self.assertEqual(result.stderr, "")
        self.assertRegex(result.stdout, r"reduce +filch +2 +\d+ +\d+ +[-+]\d+%")

    @unittest.skipUnless(shutil.which("gnuplot"), "it takes gnuplot")
    def test_the_picture_says_simulated_and_a_profile_s_name_stays_text(self):
        picture = self.folder / "curves.svg"
        self.output("loop", "--cpus=2,4", "--plot", picture, *self.profiles("[a'`b`<c]"))
        text = " ".join(ElementTree.parse(picture).getroot().itertext())
        self.assertIn("Simulated", text)
        self.assertIn("filch, a  b  c", text)

    def test_bad_input_is_refused(self):
        for arguments in (["nonesuch"], ["--cpus=257"], ["--cpus=2,"], ["--profile=nonesuch"],
                          ["loop", "--scale=0"], ["--check", "--cpus=2"],
                          ["--profiles", self.folder / "missing"]):
            self.assert_refused(*arguments)
        for text in ("", "access = 1", "[a]\nacess = 1", "[a]\naccess = 0", "[a]\natomic = x"):
            self.assert_refused("loop", *self.profiles(text))

    def assert_refused(self, *arguments):
        result = simulate(*arguments)
        self.assertEqual(result.returncode, 2, arguments)
        self.assertIn("filch-simulate: ", result.stderr)


if __name__ == "__main__":
    unittest.main()
