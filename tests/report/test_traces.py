"""What the library writes."""

import os
import shutil
import signal
import unittest
from collections import defaultdict

from scenes import SCENES, Case, read, run, select


def pool_names(events):
    return [event["args"]["name"] for event in select(events, name="process_name")]


def readings(events, counter, series):
    return [event["args"][series] for event in select(events, ph="C", name=counter)]


class Traces(Case):
    def assert_spans_nest(self, events):
        tracks = defaultdict(list)
        for span in select(events, ph="X"):
            start = round(span["ts"] * 1000)
            tracks[span["pid"], span["tid"]].append((start, -start - round(span["dur"] * 1000)))
        for (pool, _), spans in tracks.items():
            (pool_start, pool_end), = tracks[pool, 0]
            ends = [-pool_end]
            for start, end in sorted(spans):
                while len(ends) > 1 and ends[-1] <= start:
                    ends.pop()
                self.assertTrue(pool_start <= start <= -end <= ends[-1], (start, -end, ends))
                ends.append(-end)

    def test_tasks_forks_parking_blocking_decisions_and_counters(self):
        events = self.traced("everything")
        self.assert_spans_nest(events)
        for task, block in ("declared", "blocking region"), ("undeclared", "blocked, undeclared"):
            span = self.only(events, cat="task", name=task)
            blocks = select(events, cat="block", name=block, pid=span["pid"], tid=span["tid"])
            self.assertGreaterEqual(sum(each["dur"] for each in blocks), 9900)
        self.assertEqual(self.only(events, cat="fork")["args"], {"stolen_from": "caller 0"})
        self.only(events, cat="task", name="fork-join")
        self.assertTrue(select(events, cat="park"))
        self.assertLessEqual({"started a thread", "found a worker blocked", "retired a worker"},
                             {event["name"] for event in select(events, cat="manager")})
        self.assertLessEqual({"manager", "worker 0", "worker 2", "caller 0"},
                             {each["args"]["name"] for each in select(events, name="thread_name")})
        self.assertIn(2, readings(events, "workers", "blocked"))
        self.assertEqual(readings(events, "workers", "parked")[-1], 0)

    def test_named_algorithms_show_on_every_thread_that_takes_part(self):
        events = self.traced("algorithms")
        self.assert_spans_nest(events)
        for name in "blur", "build":
            self.only(events, cat="task", name=name, args={"algorithm": 1})
            self.assertGreaterEqual(len({span["tid"] for span in select(events, name=name)}), 2)

    def test_queue_delay_and_depth_with_a_backlog_and_a_cancellation(self):
        self.succeed(SCENES, "queueing", self.file)
        events = read(self.file)
        waited = self.only(events, name="waited")
        self.assertTrue(9900 <= waited["args"]["queued_us"] <= waited["ts"])
        self.assertEqual(sum("args" not in task for task in select(events, cat="task")), 7)
        depths = readings(events, "queue", "tasks")
        self.assertEqual((depths[0], max(depths), depths[-1]), (7, 9, 0))

    def test_tasks_that_cross_the_start_and_the_stop(self):
        self.succeed(SCENES, "edges", self.file)
        earlier, later = select(read(self.file), cat="task")
        self.assertEqual(earlier["name"], "(began before the trace)")
        self.assertEqual((later["name"], later["args"]["unfinished"]), ("outlasts", 1))

    def test_any_name_gives_valid_json_even_if_it_is_freed(self):
        valid = ['"quoted" \\', "tab\tline\n\x1b\x7f\x85", "żółć 😀", "8 bytes!", "</text>&"]
        invalid = [b"\xff", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"a\xe2\x82"]
        events = self.traced("names", *(name.encode() for name in valid), *invalid,
                             b"x" * 95 + "ż".encode() * 500)
        self.assertEqual([task["name"] for task in select(events, cat="task")], [
            *valid, *("\ufffd" * count for count in (1, 2, 3, 4)), "a\ufffd\ufffd",
            "x" * 95 + "\ufffd"])
        self.assertEqual(pool_names(events), ['a"\\\n\ufffd'])

    def test_every_task_is_there_with_its_delay(self):
        events = self.traced("flood", "20000")
        tasks = select(events, cat="task")
        self.assertEqual(len([task for task in tasks if "queued_us" in task["args"]]), 20000)
        self.assertRegex(tasks[0]["name"], r"^program\+0x[0-9a-f]+$")
        self.assertEqual(self.only(events, cat="pool")["args"]["dropped_events"], 0)

    def test_full_buffer_counts_what_it_drops(self):
        events = self.traced("flood", "50000", FILCH_TRACE_MIB=" 1\n")
        dropped = self.only(events, cat="pool")["args"]["dropped_events"]
        self.assertGreaterEqual(dropped, (50000 * 48 - 2**20) // 24)
        self.assertLess(len(select(events, cat="task")), 2**20 // 32)
        self.assert_spans_nest(events)

    def test_pools_share_the_file_and_a_forked_child_leaves_it_alone(self):
        events = self.traced("pools")
        self.assertEqual(pool_names(events), ["destroyed", "filch"])
        self.assertNotEqual(self.only(events, name="one")["pid"],
                            self.only(events, name="two")["pid"])

    def test_file_is_whole_after_each_destroy(self):
        result = run(SCENES, "pools", "then die", FILCH_TRACE=self.file)
        self.assertEqual(result.returncode, -signal.SIGKILL)
        self.assertEqual(pool_names(read(self.file)), ["destroyed"])

    def test_starting_and_stopping_under_load(self):
        files = [self.folder / f"{number}.json" for number in range(12)]
        self.succeed(SCENES, "restarts", *files)
        for number, file in enumerate(files):
            events = read(file)
            self.assertIn("busy", pool_names(events))
            self.assert_spans_nest(events)
            if number % 2 == 0:
                self.assertGreater(len(select(events, cat="task")), 1900)
                self.assertFalse(any(pool["args"]["dropped_events"]
                                     for pool in select(events, cat="pool")))

    def test_bad_variables_are_reported_and_the_program_goes_on(self):
        for path, size, complaint in ((self.folder / "no/file", "", "No such file"),
                                      (self.file, "lots", "FILCH_TRACE_MIB is not a number")):
            result = run(SCENES, "flood", "10", FILCH_TRACE=path, FILCH_TRACE_MIB=size)
            self.assertEqual(result.returncode, 0)
            self.assertIn(complaint, result.stderr)
        self.succeed(SCENES, "flood", "10", FILCH_TRACE="")

    def test_process_id_in_the_path(self):
        for _ in range(2):
            self.succeed(SCENES, "flood", "1", FILCH_TRACE=self.folder / "%p.json")
        self.assertEqual([file.stem.isdigit() for file in self.folder.iterdir()], [True, True])

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a program to another group")
    def test_privileged_program_ignores_the_variable(self):
        program = shutil.copy(SCENES, self.folder)
        os.chown(program, -1, os.getegid() + 1)
        os.chmod(program, 0o2750)
        if "secure 1" not in run(program, "flood", "1", FILCH_TRACE=self.file).stdout:
            self.skipTest("the set-group-id bit has no effect here")
        self.assertFalse(self.file.exists())


unittest.main()
