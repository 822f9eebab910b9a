"""tools/filch-trace."""

import json
import os
import shutil
import unittest
from pathlib import Path
from xml.etree import ElementTree

from scenes import SCENES, Case, run

TOOL = Path(__file__).resolve().parents[2] / "tools/filch-trace"


def span(category, name, start, length, track=1, **args):
    return {"ph": "X", "pid": 1, "tid": track, "cat": category, "name": name, "ts": start,
            "dur": length, "args": args}


def trace_of(*events, **about):
    return json.dumps({"otherData": {"filch_trace": 1}, "traceEvents": [
        span("pool", "pool", 0, 1000, 0, **{"parallelism": 2, "dropped_events": 0, **about}),
        {"ph": "M", "pid": 1, "tid": 1, "name": "thread_name", "args": {"name": "worker 0"}},
        *events]})


class Tool(Case):
    def summary(self, *options):
        return " ".join(self.succeed(TOOL, self.file, *options).split())

    def picture(self):
        self.summary("--svg", self.folder / "picture.svg")
        return ElementTree.parse(self.folder / "picture.svg").getroot()

    def test_nested_time_is_counted_once(self):
        self.file.write_text(trace_of(
            span("block", "nap", 200, 100), span("task", "inner", 100, 300),
            span("task", "outer", 100, 500), span("park", "parked", 700, 300)))
        summary = self.summary("--longest", "1")
        self.assertIn("worker 0 40.0% 10.0% 30.0% 20.0% 2 0 on average 0.40 of 2", summary)
        self.assertIn("outer 500.0 us 100.0 us worker 0", summary)
        self.assertNotIn("inner", summary.partition("longest tasks")[2])
        self.assertIn("outer 1 200.0 us 50.0% 200.0 us inner 1 200.0 us 50.0%", summary)
        self.assertIn("time lost to blocking 100.0 us nap 100.0 us", summary)

    def test_totals_by_name(self):
        self.file.write_text(trace_of(
            span("task", "parse", 0, 100), span("fork", "parse", 0, 200, track=2),
            span("task", "draw", 100, 500), span("task", "log", 600, 150),
            span("task", "ping", 800, 50)))
        self.assertIn("mean draw 1 500.0 us 50.0% 500.0 us parse 2 300.0 us 30.0% 150.0 us "
                      "(2 more) 2 200.0 us 20.0% 100.0 us", self.summary("--names", "2"))
        self.assertNotIn("totals by name", self.summary("--names", "0"))

    def test_percentiles(self):
        self.file.write_text(trace_of(*(span("task", "t", i, 0.5, queued_us=1000 - i)
                                        for i in range(1000))))
        self.assertIn("1,000 tasks 500.0 us 900.0 us 990.0 us 999.0 us 1.00 ms", self.summary())

    def test_use_ends_where_events_were_first_dropped(self):
        self.file.write_text(trace_of(span("task", "t", 0, 600), dropped_events=5,
                                      complete_until_us=500))
        self.assertRegex(self.summary(), "5 events dropped The buffer filled.* worker 0 100.0%")

    def test_picture_of_many_tasks_is_small(self):
        self.traced("flood", "20000")
        self.assertLess(len(self.picture()), 10000)

    def test_names_stay_text(self):
        name = "<script>&\x1b[2J\uffff"
        self.file.write_text(trace_of(span("task", name, 0, 1000)))
        shown = r"<script>&\x1b[2J\uffff"
        self.assertIn(shown, self.summary())
        self.assertIn(shown, list(self.picture().itertext()))

    def test_real_trace_of_everything(self):
        self.traced("everything")
        self.assertRegex(self.summary(), 'pool "blocking".*blocked, undeclared.*pool "forking"')
        self.assertIn("caller 0", list(self.picture().itertext()))

    def test_symbols(self):
        self.traced("flood", "3")
        self.assertIn("do_nothing", self.summary("--symbols", SCENES))

    @unittest.skipUnless(shutil.which("c++"), "there is no C++ compiler")
    def test_lambdas_are_told_apart_by_their_lines(self):
        source, program = self.folder / "two.cpp", self.folder / "two"
        source.write_text("""static int triple(int x) { return 3 * x; } int main(int n, char **) {
            auto a = [n] { return triple(n); };
            auto b = [n] { return triple(n) + 1; };
            auto volatile call_a = &decltype(a)::operator();
            auto volatile call_b = &decltype(b)::operator();
            return (a.*call_a)() + (b.*call_b)(); }""")
        self.succeed("c++", "-g", "-O2", "-o", program, source)
        symbols = [line.split() for line in self.succeed("nm", program).splitlines()]
        self.file.write_text(trace_of(*(span("task", f"program+{int(words[0], 16):#x}", 0, 1)
                                        for words in symbols if words[-1].endswith("clEv"))))
        summary = self.summary("--symbols", program)
        self.assertIn("lambda at two.cpp:2", summary)
        self.assertIn("lambda at two.cpp:3", summary)

    def test_named_algorithm_has_a_total_and_is_no_task(self):
        self.file.write_text(trace_of(span("task", "blur", 100, 300, algorithm=1),
                                      span("task", "outer", 100, 500)))
        self.assertRegex(self.summary(), "50.0% 1 0 on average.* blur 1 300.0 us")

    def test_example_has_every_band_and_one_answer(self):
        answers = set()
        for bands in 4, 60:
            answers.add(self.succeed(os.environ["IMBALANCE"], str(bands), FILCH_TRACE=self.file))
            self.assertIn(f"{bands} tasks", self.summary())
        self.assertEqual(len(answers), 1)

    def assert_refused(self, cause, *arguments):
        result = run(TOOL, *arguments)
        self.assertEqual(result.returncode, 2)
        self.assertRegex(result.stderr, rf"\Afilch-trace: .*{cause}.*\n\Z")

    def test_bad_files_get_their_cause(self):
        self.traced("names", "ż")
        whole = self.file.read_bytes()
        for content, cause in ((b"", "is empty"), (whole[:5], "truncated"),
                               (whole[:-4], "truncated"),
                               (whole[:whole.index("ż".encode()) + 1], "truncated"),
                               (whole.replace(b'"ts":', b'"ts" ', 1), "damaged"),
                               (whole.replace(b'"dur":', b'"dud":', 1), "damaged: event 3"),
                               (whole.replace(b'trace":1', b'trace":2'), "has format 2"),
                               (b"\x7fELF\xff\0", "not JSON"), (b"[" * 100000, "not JSON"),
                               (b'{"traceEvents": []}', "other program"), (b"[]", "other program")):
            with self.subTest(cause=cause):
                self.file.write_bytes(content)
                self.assert_refused(cause, self.file)

    def test_bad_paths_get_their_cause(self):
        self.assert_refused("No such file", self.file)
        self.file.write_text(trace_of())
        self.assert_refused("cannot write", self.file, "--svg", self.folder / "no/file.svg")
        self.assert_refused("overwrite", self.file, "--svg", self.file)
        self.assert_refused("symbols", self.file, "--symbols", self.folder / "absent")


unittest.main()
