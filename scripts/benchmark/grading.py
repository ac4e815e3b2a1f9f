"""Times `framewalk drill grade` on each built-in drill's right and wrong answers."""

import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

DRILLS = Path(__file__).resolve().parents[2] / "lessons" / "drills"


def answers(section: str) -> Iterator[tuple[str, str]]:
    """Each drill's id with each block under a heading that starts with `section`."""
    for path in sorted(DRILLS.glob("*.md")):
        for text in re.findall(rf"^### {section}.*?(?=^### |\Z)", path.read_text(), re.MULTILINE | re.DOTALL):
            for answer in re.findall(r"```(?:sql|python)\n(.*?)```", text, re.DOTALL):
                yield path.stem, answer


def verdict_times(binary: str, right: bool) -> list[float]:
    """The seconds of each whole process, which also reads the pack and makes the hidden tables."""
    times = []
    for drill, answer in answers("Solution" if right else "Wrong"):
        start = time.perf_counter()
        command = [binary, "drill", "grade", drill, "-e", answer]
        status = subprocess.run(command, check=False, capture_output=True).returncode
        times.append(time.perf_counter() - start)
        if status != (0 if right else 1):
            raise SystemExit(f"{drill}: the status is {status} for\n{answer}")
    return times
