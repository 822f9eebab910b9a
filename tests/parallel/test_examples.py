"""Runs the examples of the parallel algorithms, whose paths are the first arguments.

Any further arguments are a command that runs them.
"""

import os
import random
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

GZIP, CHECKSUM, SOLVER, *EMULATOR = sys.argv[1:]
ON_WINDOWS = GZIP.endswith(".exe")
BLOCK = 128 * 1024


def run(*command, workers=3, **streams):
    streams.setdefault("stdout", subprocess.PIPE)
    environment = {**os.environ, "FILCH_WORKERS": str(workers)}
    if command[0] in (GZIP, CHECKSUM, SOLVER):
        command = (*EMULATOR, *command)
    return subprocess.run(command, env=environment, stderr=subprocess.PIPE, timeout=60, **streams)


class Example(unittest.TestCase):
    def output(self, *command, **options):
        result = run(*command, **options)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return result.stdout

    def refuses(self, status, message, *command, **options):
        result = run(*command, **options)
        self.assertEqual(result.returncode, status)
        self.assertIn(message, result.stderr)


class ParallelGzip(Example):
    def test_gzip_restores_any_length(self):
        noise = random.Random(1).randbytes(2 * BLOCK + 1)
        for length in (0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK):
            packed = self.output(GZIP, "-1", input=noise[:length])
            self.assertEqual(self.output("gzip", "-d", input=packed), noise[:length])

    def test_blocks_refer_back_and_threads_change_nothing(self):
        data = random.Random(2).randbytes(20000) * 150
        packed = self.output(GZIP, input=data, workers=1)
        self.assertEqual(self.output("gzip", "-d", input=packed), data)
        self.assertLess(len(packed), 3 * 20000)
        for workers in (2, 8):
            self.assertEqual(self.output(GZIP, input=data, workers=workers), packed)

    def test_errors_are_named(self):
        self.refuses(2, b"usage", GZIP, "10", input=b"")
        with open(os.devnull, "rb") as unwritable:
            self.refuses(1, b"Bad file", GZIP, input=os.urandom(BLOCK), stdout=unwritable)
        with open(os.devnull, "wb") as unreadable:
            self.refuses(1, b"Bad file", GZIP, stdin=unreadable)


class Checksum(Example):
    def test_matches_zlib(self):
        source = random.Random(3)
        files = {f"small/{i}": source.randbytes(i) for i in range(200)}
        files.update({"a b/large": source.randbytes(9_000_001), "whole": bytes(4 * BLOCK)})
        if not ON_WINDOWS:
            files["odd\n\\name"] = b"odd"
        lines = "".join(
            "%08x  %s\n" % (zlib.crc32(data), name.replace("\\", "\\\\").replace("\n", "\\n"))
            for name, data in sorted(files.items())
        ).encode()
        with tempfile.TemporaryDirectory() as root:
            self.assertEqual(self.output(CHECKSUM, root), b"00000000\n")
            for name, data in files.items():
                Path(root, name).parent.mkdir(exist_ok=True)
                Path(root, name).write_bytes(data)
            if not ON_WINDOWS:
                Path(root, "loop").symlink_to(root)
            for workers in (1, 3):
                self.assertEqual(self.output(CHECKSUM, root, workers=workers),
                                 lines + b"%08x\n" % zlib.crc32(lines))
            self.refuses(1, b"missing: No such file", CHECKSUM, root + "/missing")


class ConjugateGradient(Example):
    def test_finds_the_known_answer_with_the_same_bits_on_any_pool(self):
        outputs = {self.output(SOLVER, "63", workers=workers) for workers in (1, 2, 3, 8)}
        self.assertEqual(len(outputs), 1)
        fields = dict(line.split(": ") for line in outputs.pop().decode().splitlines())
        self.assertAlmostEqual(float(fields["centre"]), 0.0736713, delta=2e-5)

    def test_refuses_a_bad_side(self):
        for side in ("0", "-1", "many", "10001"):
            self.refuses(2, b"usage", SOLVER, side)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
