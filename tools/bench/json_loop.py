"""Repeats json_heavy.py for the given number of seconds."""
import pathlib
import runpy
import signal
import sys

signal.signal(signal.SIGALRM, lambda *_: sys.exit())
signal.alarm(int(sys.argv[1]))
while True:
    runpy.run_path(str(pathlib.Path(__file__).with_name("json_heavy.py")))
