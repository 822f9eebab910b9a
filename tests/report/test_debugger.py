"""Dumps of a hung program, from gdb and from a signal handler."""

import unittest

from scenes import SCENES, Case, run

EXPECTED = r'(?s)worker 0.*in task "stuck".*1 x "starved".*end of filch'


class Debugger(Case):
    def test_from_gdb_with_every_other_thread_stopped(self):
        commands = ["set debuginfod enabled off", "run", "set scheduler-locking on",
                    "call (int)filch_pool_dump(0, 1)"]
        result = run("gdb", "--batch", "--nx", *(f"--eval-command={each}" for each in commands),
                     "--args", SCENES, "hang")
        self.assertRegex(result.stdout, EXPECTED, result.stderr)

    def test_from_a_signal_handler(self):
        self.assertRegex(self.succeed(SCENES, "hang", "by signal"), EXPECTED)


unittest.main()
