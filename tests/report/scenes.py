"""Runs the programs of scenes.c, and reads their traces."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SCENES = os.environ["SCENES"]


def run(*command, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    return subprocess.run(command, env=environment, capture_output=True, timeout=50,
                          stdin=subprocess.DEVNULL, encoding="utf-8")


def read(path):
    """Decodes strictly: json.loads would let encoded surrogates through."""
    return json.loads(path.read_bytes().decode("utf-8"))["traceEvents"]


def select(events, **fields):
    return [event for event in events if fields.items() <= event.items()]


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="filch trace ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.file = self.folder / "trace.json"

    def succeed(self, *command, **variables):
        result = run(*command, **variables)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def traced(self, *scene, **variables):
        self.succeed(SCENES, *scene, FILCH_TRACE=self.file, **variables)
        return read(self.file)

    def only(self, events, **fields):
        found = select(events, **fields)
        self.assertEqual(len(found), 1, fields)
        return found[0]
