"""tools/check-layers, on source trees that the test makes."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = Path(__file__).parents[2] / "tools" / "check-layers"
HEADERS = {"base/atomics.h": "", "queue/deque.h": "", "pool/pool.h": ""}


def check(files):
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(exist_ok=True)
            Path(root, name).write_text(text)
        run = subprocess.run([sys.executable, TOOL, root], capture_output=True, text=True)
    return run.returncode, run.stderr


class Layers(unittest.TestCase):
    def test_own_earlier_and_outside_headers_pass(self):
        text = '#include "base/atomics.h"\n#include "deque.h"\n#include <sys/mman.h>\n'
        self.assertEqual(check(HEADERS | {"queue/lane.c": text}), (0, ""))

    def test_later_layer_is_rejected_however_it_is_spelled(self):
        for line in '#include "pool/pool.h"', ' # include <pool/pool.h>', \
                    '#include "../pool/pool.h"':
            status, said = check(HEADERS | {"queue/lane.c": f"\n{line}\n"})
            self.assertEqual(status, 1)
            self.assertIn("lane.c:2: queue may not include from pool", said)

    def test_compat_may_use_no_internals(self):
        self.assertEqual(check(HEADERS | {"compat/thpool.c": '#include "base/atomics.h"'})[0], 1)

    def test_unknown_folder_is_rejected(self):
        status, said = check({"misc/odds.c": ""})
        self.assertEqual(status, 1)
        self.assertIn("is in no layer", said)

    def test_empty_folder_is_an_error(self):
        self.assertEqual(check({})[0], 2)


if __name__ == "__main__":
    unittest.main()
