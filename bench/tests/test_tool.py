"""filch-bench and filch-plot as a user meets them. CTest names the programs in the environment."""

import csv
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

BENCH, FIXTURE, PLOT = (os.environ[name] for name in ("BENCH", "FIXTURE", "PLOT"))
Result = subprocess.CompletedProcess[str]
Row = dict[str, Any]


def run(*command: str | Path) -> Result:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def race(*options: str, runs: int = 1) -> Result:
    return run(FIXTURE, "--format=json", "--quiet", f"--runs={runs}", *options)


def rows(result: Result, **wanted: object) -> dict[str, Row]:
    return {
        row["contestant"]: row
        for row in json.loads(result.stdout)["rows"]
        if all(row.get(field) == value for field, value in wanted.items())
    }


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def assert_refused(self, result: Result, culprit: str) -> None:
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        self.assertIn(culprit, result.stderr)


class Options(Case):
    def test_a_bad_option_is_named(self) -> None:
        for options, culprit in [
            ("--frobnicate", "--frobnicate"),
            ("--threads", "--threads"),
            ("--threads=0", "--threads: '0'"),
            ("--threads=1,,2", "--threads"),
            ("--producers=4097", "--producers: '4097'"),
            ("--runs=2.5", "--runs: '2.5'"),
            ("--timeout=-1", "--timeout: '-1'"),
            ("--task-sizes=3fortnights", "--task-sizes: '3fortnights'"),
            ("--scale=nan", "--scale: 'nan'"),
            ("--format=xml", "--format: 'xml'"),
            ("--rivals=nobody", "'nobody'"),
            ("--variants=odd", "'odd'"),
            ("nothing", "'nothing'"),
            ("--json=/no/such/folder/a.json", "/no/such/folder/a.json"),
            ("--against=/no/such/libfilch.so", "/no/such/libfilch.so"),
            ("--against=libfilch.so", "a path"),
            ("--compare one.json", "--compare"),
            ("--list --show a.json", "only one of"),
            ("--once=filch", "one workload"),
            ("--once=tbb known", "'tbb'"),
        ]:
            with self.subTest(options):
                self.assert_refused(run(FIXTURE, *options.split()), culprit)

    def test_selection_ignores_case_and_spaces(self) -> None:
        result = race("KNO*", "--rivals= Twice ", "--variants=Fancy", "--threads=3, 5",
                      "--producers=7")
        found = {(row["contestant"], row["variant"], row["threads"], row["producers"])
                 for row in json.loads(result.stdout)["rows"]}
        self.assertEqual(found, {(name, "fancy", threads, 7)
                                 for name in ("filch", "twice-slow") for threads in (3, 5)})

    def test_task_sizes_have_units(self) -> None:
        result = race("curve", "--rivals=none", "--task-sizes=7,1.5 US,2ms")
        sizes = [row.get("task_ns") for row in json.loads(result.stdout)["rows"]]
        self.assertEqual(sizes, [7, 1500, 2000000, None])

    def test_the_list_shows_what_is_missing(self) -> None:
        self.assertIn("ref tbb (missing)", run(FIXTURE, "--list").stdout)

    def test_the_performance_page_names_rows_that_exist(self) -> None:
        listed = dict(re.findall(r"^  (\S+) .*\n((?:   .*\n)+)", run(BENCH, "--list").stdout, re.M))
        figures = tomllib.loads(Path(PLOT).with_name("performance.toml").read_text())["figure"]
        for figure in figures:
            if figure["workload"] in {"fftw", "jxl"} - set(listed):
                continue  # built without that library
            words = listed[figure["workload"]].replace(",", " ").split()
            for field in {"variant", "contestant", "rival"} & set(figure):
                self.assertIn(figure[field], words, figure["title"])

    def test_the_static_twin_runs_beside_the_shared_library(self) -> None:
        result = run(BENCH, "skynet", "--smoke", "--static", "--rivals=none", "--format=json")
        self.assertEqual(set(rows(result, status="ok")), {"filch", "filch/static"})

    def test_another_build_runs_in_place_of_the_linked_one(self) -> None:
        result = race("library", "--against", os.environ["OTHER_BUILD"])
        self.assertEqual(json.loads(result.stdout)["versions"]["filch/other"], "0.0.0-other")
        found = rows(result)
        self.assertEqual((found["filch"]["median"], found["filch/other"]["median"]), (1, 2))
        self.assertEqual(found["filch"]["other_ratio"], 2)


class Races(Case):
    def test_contestants_take_turns(self) -> None:
        result = race("known", "--variants=plain", "--rivals=ref", runs=3)
        order = result.stderr.replace("ran ", "").split()
        self.assertEqual(order, ["filch", "ref", "ref", "filch", "filch", "ref"])

    def test_the_example_in_the_manual_runs(self) -> None:
        self.assertEqual(set(rows(race("example", "--smoke", "--rivals=mutex"), status="ok")),
                         {"filch", "mutex"})

    def test_ratios_and_targets(self) -> None:
        result = race("known", "--targets")
        self.assertEqual(result.returncode, 0)
        fields = ("best_rival", "ratio", "target", "target_met")
        for variant, metric, expected in [
            ("plain", "time", ("twice-slow", 2, "2x best rival", True)),
            ("fancy", "time", ("twice-slow", 2, "3x slowest-of-all", False)),
            ("plain", "use", ("slowest-of-all", 0.3571429, "at least 5", True)),
        ]:
            filch = rows(result, variant=variant, metric=metric)["filch"]
            self.assertEqual(tuple(filch[field] for field in fields), expected)
        self.assertEqual(rows(result, status="missing")["tbb"]["package"], "libtbb-dev")

    def test_growth_with_scale(self) -> None:
        result = race("known", "--variants=plain", "--rivals=none", "--scale=1,10")
        self.assertEqual(rows(result, scale=10, metric="time")["filch"]["growth"], 10)

    def test_break_even_is_interpolated(self) -> None:
        found = rows(race("curve", "--targets"), metric="break-even")
        self.assertAlmostEqual(found["filch"]["median"], 10**1.5, places=3)
        self.assertAlmostEqual(found["filch"]["ratio"], 10, places=3)
        self.assertTrue(found["filch"]["target_met"])
        self.assertEqual(found["hopeless-one"]["status"], "not reached")

    def test_a_rival_that_crashes_or_hangs_is_only_reported(self) -> None:
        result = race("bad-rivals", "--rivals=crasher,hanger", "--timeout=4")
        self.assertEqual(rows(result)["crasher"]["status"], "failed")
        self.assertEqual(rows(result)["hanger"]["status"], "hung")
        self.assertEqual(result.returncode, 0)

    def test_a_wrong_answer_fails(self) -> None:
        result = race("bad-rivals", "--rivals=liar")
        self.assertEqual((result.returncode, rows(result)["liar"]["status"]), (1, "wrong"))
        self.assertIn("two and two is 5, not 4", result.stderr)

    def test_a_crash_of_filch_fails(self) -> None:
        self.assertEqual(race("bad-filch").returncode, 1)


class Formats(Case):
    def test_saved_results_show_again_in_every_format(self) -> None:
        saved, sheet = self.folder / "a.json", self.folder / "a.csv"
        table = run(FIXTURE, "known", "--runs=1", "--targets", "--json", saved,
                    "--csv", sheet).stdout
        self.assertRegex(table, r"filch +5\.00 +2\.00x twice-slow +target 2x best rival: met")
        self.assertIn("3x slowest-of-all: MISSED (2.80x)", table)
        self.assertRegex(table, r"tbb +missing +\(needs libtbb-dev\)")
        self.assertEqual(run(FIXTURE, "--show", saved, "--targets").stdout, table)
        self.assertNotRegex(run(FIXTURE, "--show", saved).stdout, "(?i)target|MISSED")

        results = json.loads(saved.read_text())
        self.assertGreaterEqual(results["machine"]["cpus"], 1)
        lines = list(csv.DictReader(io.StringIO(sheet.read_text())))
        self.assertEqual(len(lines), len(results["rows"]))
        self.assertEqual((lines[1]["median"], lines[1]["note"]), ("10", "'=1+1, \"quoted\""))
        self.assertEqual(lines[1]["compiler"], results["versions"]["compiler"])

    def test_results_of_release_0_1_0_still_open(self) -> None:
        """That release wrote both files, in one run. Never write them again."""
        saved, table = (Path(__file__).parent / "format-1" / name
                        for name in ("results.json", "table.txt"))
        self.assertEqual(run(FIXTURE, "--show", saved, "--targets").stdout, table.read_text())
        self.assertNotRegex(run(FIXTURE, "--show", saved).stdout, "(?i)target|MISSED")
        self.assertIn("0 better, 0 worse", run(FIXTURE, "--compare", saved, saved).stdout)
        self.assertEqual(run(sys.executable, PLOT, saved, "-o", self.folder).returncode, 0)
        self.assertIn("7.98x mutex", (self.folder / "ratios.svg").read_text())

    def test_targets_appear_only_on_request(self) -> None:
        for form in ("table", "brief", "json"):
            shown = run(FIXTURE, "sound", "--runs=1", f"--format={form}").stdout
            self.assertIn("twice-slow", shown)
            self.assertNotRegex(shown, "(?i)target|MISSED")

    def test_the_brief_form_has_a_line_for_each_figure_of_filch(self) -> None:
        shown = run(FIXTURE, "known", "--runs=1", "--format=brief").stdout
        self.assertRegex(shown, r"known +filch +5\.00 ns/item +plain, .*: +2\.00x twice-slow")
        self.assertEqual(shown.count("\nknown"), 4)

    def test_a_later_file_replaces_the_cases_that_it_has(self) -> None:
        rerun = race("known", "--variants=fancy", "--rivals=none").stdout
        files = [self.write("a.json", race("known").stdout), self.write("b.json", rerun)]
        merged = run(FIXTURE, "--format=json", "--show", *files)
        self.assertEqual(len(rows(merged, variant="plain")), 5)
        self.assertEqual(set(rows(merged, variant="fancy")), {"filch"})
        foreign = self.write("c.json", rerun.replace('"cpus"', '"cores"'))
        self.assert_refused(run(FIXTURE, "--show", *files, foreign), "c.json: from another machine")

    def test_a_refusal_keeps_earlier_results(self) -> None:
        saved = self.write("a.json", "earlier")
        self.assert_refused(run(FIXTURE, "--json", saved, "--csv", self.folder), "--csv")
        self.assertEqual(saved.read_text(), "earlier")

    def test_a_bad_file_is_named_with_its_fault(self) -> None:
        for text, fault in [("{", "not JSON"), ("[]", "not a results file"),
                            ('{"filch_bench": 1, "rows": [7]}', "row 1")]:
            bad = self.write("bad.json", text)
            self.assert_refused(run(FIXTURE, "--show", bad), f"bad.json: {fault}")
            self.assert_refused(run(sys.executable, PLOT, bad), "bad.json: ")
        self.assert_refused(run(FIXTURE, "--show", "absent.json"), "absent.json")

    def test_plots_keep_names_as_text(self) -> None:
        name = "a`b`_'\"<&>%e"
        results = race("sound").stdout.replace("twice-slow", json.dumps(name)[1:-1])
        result = run(sys.executable, PLOT, self.write("a.json", results), "-o", self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        plots = {plot.name: "".join(ElementTree.parse(plot).getroot().itertext())
                 for plot in self.folder.glob("*.svg")}
        self.assertIn(name, plots["known-time.svg"])
        self.assertIn("slowish", plots["curve-efficiency.svg"])
        self.assertIn("known", plots["ratios.svg"])

    def test_pictures_can_be_chosen(self) -> None:
        plot = (sys.executable, PLOT, self.write("a.json", race("sound").stdout), "-o", self.folder)
        self.assertEqual(run(*plot, "--only=ratios").returncode, 0)
        self.assertEqual([each.name for each in self.folder.glob("*.svg")], ["ratios.svg"])
        self.assert_refused(run(*plot, "--only=portrait"), "portrait")


class Compare(Case):
    def compare(self, old: list[float], new: list[float], **changes: object) -> Result:
        files = []
        for name, samples in (("old.json", old), ("new.json", new)):
            row = {"workload": "w", "contestant": "filch", "role": "filch", "status": "ok",
                   "samples": samples, "median": sorted(samples)[len(samples) // 2], **changes}
            files.append(self.write(name, json.dumps({"filch_bench": 1, "rows": [row]})))
        return run(FIXTURE, "--compare", *files)

    def test_only_changes_beyond_the_noise_are_flagged(self) -> None:
        cases: list[tuple[list[float], int, str]] = [
            ([120, 121, 122], 1, "0 better, 1 worse"),
            ([80, 81, 82], 0, "1 better, 0 worse"),
            ([101, 150, 160], 0, "1 within the noise"),
            ([103, 104, 105], 0, "1 within the noise"),
            ([200], 0, "1 with fewer than 3 runs"),
        ]
        for new, status, verdict in cases:
            with self.subTest(new):
                result = self.compare([100, 101, 102], new)
                self.assertEqual(result.returncode, status)
                self.assertIn(verdict, result.stdout)

    def test_direction_and_role_matter(self) -> None:
        result = self.compare([1, 2, 3], [7, 8, 9], higher_is_better=True)
        self.assertIn("1 better", result.stdout)
        result = self.compare([1, 2, 3], [7, 8, 9], role="rival")
        self.assertEqual(result.returncode, 0)
        self.assertIn("(+300%)", result.stdout)


if __name__ == "__main__":
    unittest.main()
