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


def write_class(folder: Path, students: int, problems: int) -> list[str]:
    """Gives the problems' ids. Each student has, for each, one of its right or wrong answers: about two in five wrong."""
    right, wrong = list(answers("Solution")), list(answers("Wrong"))
    ids = list(dict.fromkeys(drill for drill, _ in wrong))[:: len(wrong) // 40][:problems]
    for student in range(students):
        own = folder / f"student-{student}"
        own.mkdir(parents=True, exist_ok=True)
        for number, wanted in enumerate(ids):
            texts = [text for drill, text in (wrong if (student + number) % 5 < 2 else right) if drill == wanted]
            text = texts[student % len(texts)]
            (own / f"{wanted}.{'py' if 'result =' in text else 'sql'}").write_text(text)
    return ids
