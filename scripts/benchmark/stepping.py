"""Times the stepper in a pseudo-terminal: from a key to the last byte of the screen that answers it."""

import os
import pty
import select
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

DOWN = "\x1b[B"
RIGHT, LEFT, PAGE_DOWN, PAGE_UP = "\x1b[C", "\x1b[D", "\x1b[6~", "\x1b[5~"
QUIET_SECONDS = 0.15


class Terminal:
    def __init__(self, screen: int, process: psutil.Process) -> None:
        self.screen, self.process = screen, process

    def last_output(self) -> float | None:
        """Reads until nothing more comes and the program is idle. Gives the time of the last byte."""
        last, busy = None, -1.0
        while True:
            if select.select([self.screen], [], [], QUIET_SECONDS)[0]:
                os.read(self.screen, 1 << 16)
                last = time.perf_counter()
                continue
            before, busy = busy, sum(self.process.cpu_times()[:2])
            if busy == before:
                return last

    def press(self, keys: str) -> float | None:
        """The seconds that the screen took to follow, or None if it stayed as it was."""
        start = time.perf_counter()
        os.write(self.screen, keys.encode())
        end = self.last_output()
        return None if end is None else end - start


@contextmanager
def opened(command: list[str], home: str) -> Iterator[Terminal]:
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, (40, 120))
    environment = {**os.environ, "TERM": "xterm-256color", "FRAMEWALK_HOME": home, "FRAMEWALK_STILL": "1"}
    child = subprocess.Popen(
        command, stdin=device, stdout=device, stderr=device, env=environment, start_new_session=True
    )
    os.close(device)
    try:
        terminal = Terminal(screen, psutil.Process(child.pid))
        while terminal.last_output() is None:
            pass
        yield terminal
    finally:
        child.kill()
        child.wait()
        os.close(screen)


def step_times(command: list[str], home: str, rows: int, key: str | None) -> list[float]:
    """Goes through the stages, to both ends, across partitions, and to far rows and partitions by search."""
    moves = [*"2345", "4", "G", LEFT, LEFT, "g", *[RIGHT] * 5, PAGE_DOWN, PAGE_DOWN, PAGE_UP, "m", "G", "2", "g", "4"]
    searches = [str(rows * part // 7 + 1) for part in range(1, 7)] + ([f"={key}", "largest"] if key else [])
    with opened(command, home) as terminal:
        times = [terminal.press(move) for move in moves]
        for search in searches:
            terminal.press(f"/{search}")
            times += [terminal.press("\r"), terminal.press(RIGHT)]
    return [seconds for seconds in times if seconds is not None]


def tree_times(command: list[str], home: str) -> list[float]:
    """Opens the tree of the result's first row, then folds it and opens it again a line at a time."""
    with opened(command, home) as terminal:
        for key in "." * 12 + "y":
            terminal.press(key)
        times = [terminal.press(move) for move in [LEFT, *[RIGHT, RIGHT, RIGHT, DOWN] * 15]]
    return [seconds for seconds in times if seconds is not None]
