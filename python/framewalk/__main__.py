"""`python -m framewalk` runs the program."""

import os
import signal
import subprocess
import sys

from ._error import Error
from ._program import binary

if __name__ == "__main__":
    try:
        command = [binary(), *sys.argv[1:]]
    except Error as error:
        sys.exit(str(error))
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl-C reaches both, and is the program's to handle.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
