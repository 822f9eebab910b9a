"""tools/check-layers, on source trees that the test makes."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = Path(__file__).parents[2] / "tools" / "check-layers"
HEADERS = {"base/atomics.h": "", "queue/deque.h": "", "pool/pool.h": ""}


def check(files, compiles=False):
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(exist_ok=True)
            Path(root, name).write_text(text)
        sources = [Path(root, name) for name in files if compiles and name.endswith(".c")]
        for source in sources:
            subprocess.run([os.environ.get("CC", "cc"), "-c", source, f"-I{root}", "-o",
                            f"{source}.o"], check=True)
        run = subprocess.run([sys.executable, TOOL, "--source", root,
                              *(f"{source}.o" for source in sources)],
                             capture_output=True, text=True)
    return run.returncode, run.stderr


def function(name, *callees):
    return ("".join(f"void {callee}(void);" for callee in callees)
            + f"void {name}(void) {{{''.join(f'{callee}();' for callee in callees)}}}")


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

    def test_narrow_view_is_kept_by_its_layer_and_by_its_headers(self):
        narrow = HEADERS | {"task/inspect.h": "", "task/inspect.c": '#include "queue/deque.h"',
                            "observe/dump.c": '#include "task/inspect.h"'}
        self.assertEqual(check(narrow), (0, ""))
        for file, layer in (("observe/dump.c", "observe"), ("task/inspect.h", "observe"),
                            ("parallel/loop.c", "parallel"), ("api/algorithm.h", "parallel")):
            self.assertEqual(check(narrow | {file: '#include "queue/deque.h"'}),
                             (1, f"{file}:1: {layer} may not see queue/deque.h\n"))

    def test_call_may_go_down_but_not_up(self):
        down = {"pool/a.c": function("a", "b", "elsewhere"), "queue/b.c": function("b")}
        self.assertEqual(check(down, compiles=True), (0, ""))
        up = {"pool/a.c": function("a"), "queue/b.c": function("b", "a")}
        self.assertEqual(check(up, compiles=True),
                         (1, "queue/b.c: queue may not use a of pool/a.c\n"))

    def test_declaring_a_function_does_not_bring_it_into_view(self):
        files = {"task/inspect.h": "void shown(void); /* not hidden */",
                 "task/inspect.c": function("shown") + function("hidden"),
                 "observe/dump.c": function("dump", "shown", "hidden")}
        self.assertEqual(check(files, compiles=True),
                         (1, "observe/dump.c: observe may not see hidden of task/inspect.c\n"))

    def test_link_cycle_within_a_layer_is_spelled_out(self):
        files = {"task/a.c": function("a", "b"), "task/b.c": function("b", "c"),
                 "task/c.c": function("c", "a")}
        status, said = check(files, compiles=True)
        self.assertEqual((status, said.count("link cycle")), (1, 1))
        for link in "a.c -(b)-> task/b.c", "b.c -(c)-> task/c.c", "c.c -(a)-> task/a.c":
            self.assertIn(link, said)

    def test_unknown_folder_is_rejected(self):
        status, said = check({"misc/odds.c": ""})
        self.assertEqual(status, 1)
        self.assertIn("is in no layer", said)

    def test_empty_folder_is_an_error(self):
        self.assertEqual(check({})[0], 2)


if __name__ == "__main__":
    unittest.main()
