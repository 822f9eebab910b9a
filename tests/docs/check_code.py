"""Compiles the C and C++ blocks of Markdown pages, and runs those that are whole programs.

A block without `int main(` is file-scope code, with filch's headers and the usual standard ones
included. HTML comments just above a block say more:

    <!-- given: DECLARATIONS -->  what the block needs and does not show
    <!-- in: FUNCTION HEAD -->    the block is the body of this function
    <!-- from: PATH -->           the block, in any language, repeats lines of this file in order
"""
import argparse
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

COMMENT = r"<!--\s*(given|in|from):((?:(?!-->).)*)-->\s*"
BLOCK = re.compile(
    rf"(?P<notes>(?:{COMMENT})*)^[ \t]*```[ ]*(?P<language>[^\n]*)\n(?P<code>.*?)^[ \t]*```",
    re.DOTALL | re.MULTILINE,
)
LANGUAGES = {"c": "c", "cpp": "c++", "c++": "c++"}
HEADERS = {
    "c": "filch.h assert.h pthread.h stdatomic.h stdio.h stdlib.h string.h unistd.h",
    "c++": "filch.hpp algorithm cassert iostream memory string vector",
}
WARNINGS = "-Wall -Wextra -Werror -Wno-unused -Wno-unused-parameter -Wno-missing-field-initializers"


@dataclass
class Block:
    page: Path
    line: int
    language: str
    code: str
    notes: dict[str, str]

    def is_program(self) -> bool:
        return "int main(" in self.code

    def source(self) -> str:
        text = f'#line {self.line} "{self.page.name}"\n{self.code}'
        if "in" in self.notes:
            text = f"{self.notes['in']} {{\n{text}}}\n"
        headers = [] if self.is_program() else HEADERS[self.language].split()
        includes = "".join(f"#include <{header}>\n" for header in headers)
        return f"{includes}{self.notes.get('given', '')}\n{text}"


def blocks_of(page: Path) -> list[Block]:
    """The blocks that can be checked."""
    text = page.read_text(encoding="utf-8")
    blocks = []
    for match in BLOCK.finditer(text):
        notes: dict[str, str] = {}
        for key, value in re.findall(COMMENT, match["notes"], re.DOTALL):
            notes[key] = f"{notes.get(key, '')}\n{value}".strip()
        language = LANGUAGES.get(match["language"].strip().lower(), "")
        if language or "from" in notes:
            line = text.count("\n", 0, match.start("code")) + 1
            blocks.append(Block(page, line, language, textwrap.dedent(match["code"]), notes))
    return blocks


def check_excerpt(block: Block, root: Path) -> str:
    origin = root / block.notes["from"]
    if not origin.is_file():
        return f"there is no file {origin}"
    rest = (line.strip() for line in origin.read_text(encoding="utf-8").splitlines())
    for line in filter(None, map(str.strip, block.code.splitlines())):
        if line not in rest:
            return f"{block.notes['from']} lacks this line, or has it earlier: {line}"
    return ""


def failure_of(command: list[str], given: str = "") -> str:
    try:
        done = subprocess.run(command, input=given, text=True, capture_output=True, timeout=120)
    except subprocess.TimeoutExpired:
        return f"{command[0]} did not end"
    return f"exit status {done.returncode}\n{done.stderr}" if done.returncode else ""


def check(block: Block, options: argparse.Namespace) -> str:
    """What is wrong with the block; empty if nothing is."""
    if "from" in block.notes:
        return check_excerpt(block, options.root)
    oldest = "-std=c++20" if "co_await" in block.code else "-std=c++17"
    command = [options.cc, "-std=gnu11"] if block.language == "c" else [options.cxx, oldest]
    folders = [options.root / "include", options.root / "bench", options.build / "bench/generated"]
    command += [*WARNINGS.split(), *(f"-I{folder}" for folder in folders)]
    command += ["-x", block.language, "-"]
    if "#pragma omp" in block.code:
        command.append("-fopenmp")
    if not block.is_program():
        return failure_of([*command, "-fsyntax-only"], block.source())

    with tempfile.TemporaryDirectory() as folder:
        program = os.path.join(folder, "program")
        command += ["-x", "none", "-pthread", "-o", program]
        for library in options.library:
            command += [str(library), f"-Wl,-rpath,{library.parent}"]
        return failure_of(command, block.source()) or failure_of([program])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cxx", default="c++")
    parser.add_argument("--root", type=Path, required=True, help="the source tree")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build tree")
    parser.add_argument("--library", type=Path, action="append", default=[])
    parser.add_argument("pages", type=Path, nargs="+")
    options = parser.parse_args()

    blocks = [block for page in options.pages for block in blocks_of(page)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = list(pool.map(lambda block: check(block, options), blocks))
    for block, fault in zip(blocks, faults):
        if fault:
            print(f"{block.page}:{block.line}: {fault}")
    print(f"{faults.count('')} of {len(blocks)} blocks are right")
    return 0 if blocks and not any(faults) else 1


if __name__ == "__main__":
    sys.exit(main())
