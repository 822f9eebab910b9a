"""Text for people."""

import sys
from typing import NoReturn


def refuse(message: str) -> NoReturn:
    print(f"filch-trace: {message}", file=sys.stderr)
    sys.exit(2)


def duration(time: float) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3), ("us", 1)):
        if time >= size:
            return f"{time / size:.{2 if time < 10 * size else 1}f} {unit}"
    return f"{time * 1e3:.0f} ns"


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
