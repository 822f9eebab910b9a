"""From a file to pools."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from operator import attrgetter
from pathlib import Path
from typing import Any

from filch_trace.pools import Pool, Span
from filch_trace.text import refuse

OPENING = b'{"otherData":{"filch_trace"'


def parse(path: Path) -> list[Any]:
    try:
        text = path.read_bytes()
    except OSError as error:
        refuse(f"cannot read {path}: {error.strerror}")
    if not text.strip():
        refuse(f"{path} is empty")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if not OPENING.startswith(text[:len(OPENING)]):
            refuse(f"{path} is not a filch trace: it is not JSON ({error})")
        if text.rstrip().endswith(b"]}"):
            refuse(f"{path} is damaged: {error}")
        refuse(f"{path} is truncated after {len(text):,} bytes: "
               "the program is still writing it, was killed, or ran out of disk")
    try:
        version, events = document["otherData"]["filch_trace"], list(document["traceEvents"])
    except (KeyError, TypeError):
        refuse(f"{path} is not a filch trace: it is JSON from some other program")
    if version != 1:
        refuse(f"{path} has format {version!r}, and this filch-trace reads format 1")
    return events


def time_of(value: float) -> float:
    if not 0 <= value < 1e18:
        raise ValueError(f"{value} is not a time")
    return value


def add_event(pool: Pool, event: Any) -> None:
    phase, name, args = event["ph"], str(event["name"]), event.get("args", {})
    if phase == "X" and event["cat"] != "pool":
        pool.tracks[int(event["tid"])].spans.append(Span(
            time_of(event["ts"]), time_of(event["dur"]), sys.intern(event["cat"]),
            sys.intern(name), "unfinished" in args, "algorithm" in args))
        if "queued_us" in args:
            pool.delays.append(time_of(args["queued_us"]))
    elif phase == "X":
        pool.start = time_of(event["ts"])
        pool.end = time_of(args.get("complete_until_us", pool.start + event["dur"]))
        pool.parallelism, pool.dropped = int(args["parallelism"]), int(args["dropped_events"])
    elif phase == "C" and name == "queue":
        pool.queue.append((time_of(event["ts"]), int(args["tasks"])))
    elif phase == "i":
        pool.decisions.append((time_of(event["ts"]), name))
    elif name == "process_name":
        pool.name = str(args["name"])
    elif name == "thread_name":
        pool.tracks[int(event["tid"])].name = str(args["name"])


def load(path: Path) -> list[Pool]:
    pools: dict[int, Pool] = defaultdict(Pool)
    for index, event in enumerate(parse(path)):
        try:
            if event["pid"]:
                add_event(pools[int(event["pid"])], event)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            refuse(f"{path} is damaged: event {index} has a missing or bad field ({error})")
    for pool in pools.values():
        for track in pool.workers():
            track.spans.reverse()  # A span is written when it ends, so the outer one comes later.
            track.spans.sort(key=attrgetter("start"))
    return [pools[number] for number in sorted(pools)]


def function_name(answer: str) -> str:
    """addr2line gives a name and a line for each inlined call, and last for the function itself."""
    *_, name, line = answer.splitlines()
    if re.fullmatch(r"operator\(\)(<.*>)?", name):
        return f"lambda at {Path(line.split(' (discriminator')[0]).name}"
    return name


def name_functions(pools: list[Pool], binary: Path) -> None:
    """Replaces places such as program+0x1a40 with the names of the functions there."""
    file = re.escape(binary.name) if re.search(r"\.so(\.|$)", binary.name) else "program"
    tracks = [track for pool in pools for track in pool.workers()]
    places = [name for name in {span.name for track in tracks for span in track.spans}
              if re.fullmatch(file + r"\+0x[0-9a-f]+", name)]
    try:
        answer = subprocess.run(["addr2line", "--addresses", "--inlines", "--functions",
                                 "--demangle", f"--exe={binary}"],
                                input="".join(place.rpartition("+")[2] + "\n" for place in places),
                                capture_output=True, errors="replace", check=False)
    except OSError as error:
        refuse(f"--symbols needs addr2line, from binutils: {error.strerror}")
    if answer.returncode:
        refuse(f"cannot read the symbols of {binary}: {answer.stderr.strip()}")
    found = map(function_name, re.split(r"(?m)^0x[0-9a-f]+\n", answer.stdout)[1:])
    names = {place: name for place, name in zip(places, found) if name != "??"}
    for track in tracks:
        for span in track.spans:
            span.name = names.get(span.name, span.name)
