"""The launcher's exit when its parent process ends."""

import subprocess
import sys

import psutil

from support import wait_until
from termloop.studio.embedded import LAUNCHER_PATH

CHILD_SCRIPT = """
import os, runpy, sys, threading
runpy.run_path(sys.argv[1])["exit_with_parent"]()
import numpy
print(os.getpid(), os.get_blocking(0), flush=True)
threading.Event().wait(120)
"""
PARENT_SCRIPT = """
import subprocess, sys
child = subprocess.Popen([sys.executable, "-c", *sys.argv[1:]], stdin=subprocess.PIPE)
child.wait()
"""


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_child_never_blocks_on_stdin_and_exits_when_its_parent_is_killed():
    """A blocking read of piped stdin deadlocks NumPy's import on Windows."""
    command = [sys.executable, "-c", PARENT_SCRIPT, CHILD_SCRIPT, LAUNCHER_PATH]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        try:
            pid, is_blocking = parent.stdout.readline().split()
            child = psutil.Process(int(pid))
            assert is_blocking == "False"
            assert not has_exited(child)
        finally:
            parent.kill()
    wait_until(lambda: has_exited(child))
