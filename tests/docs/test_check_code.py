"""The checker of the manual's code passes right blocks and fails wrong ones."""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
RIGHT = "```c\nfilch_pool *pool;\n```\n"
CASES = {
    RIGHT: True,
    RIGHT + "```text\nnot code\n```\n": True,
    "<!-- given: int n; -->\n<!-- in: int f(void) -->\n```c\nreturn n;\n```\n": True,
    "<!-- from: examples/first.c -->\n```c\n#include <filch.h>\nint main(void)\n```\n": True,
    "no blocks at all\n": False,
    RIGHT + "```c\nfilch_puddle *pool;\n```\n": False,
    RIGHT + "- in a list:\n  ```C \r\n  filch_puddle *pool;\r\n  ```\r\n": False,
    "<!-- given: int n; -->\nprose\n<!-- in: int f(void) -->\n```c\nreturn n;\n```\n": False,
    "```c\nint main(void) { return 1; }\n```\n": False,
    "<!-- from: examples/first.c -->\n```c\nint main(void)\n#include <filch.h>\n```\n": False,
    "<!-- from: examples/missing.c -->\n```sh\nls\n```\n": False,
}


class CheckCode(unittest.TestCase):
    def test_verdicts(self) -> None:
        for text, passes in CASES.items():
            with self.subTest(text), tempfile.NamedTemporaryFile(suffix=".md") as page:
                page.write(text.encode())
                page.flush()
                command = [sys.executable, str(HERE / "check_code.py"), page.name]
                done = subprocess.run([*command, f"--root={HERE.parents[1]}"], capture_output=True)
                self.assertEqual((done.returncode, done.stderr), (0 if passes else 1, b""))


if __name__ == "__main__":
    unittest.main()
