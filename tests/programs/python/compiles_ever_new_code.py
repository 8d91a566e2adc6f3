"""Keeps a block, and runs more functions than the shim can name at once.

Says "ready", and at the next line of input keeps a block from a new function.
"""
import sys

FUNCTIONS = 30_000
LONG_FILE_NAME = "f" * 500
kept = []


def run_new(name, body):
    scope = {"kept": kept}
    exec(compile(f"def {name}():\n    {body}\n{name}()", f"<{LONG_FILE_NAME}{name}>", "exec"), scope)


run_new("kept_early", "kept.append(bytes(1 << 20))")
for number in range(FUNCTIONS):
    run_new(f"passing_{number}", "bytes(1000)")
print("ready", flush=True)
sys.stdin.readline()
run_new("kept_late", "kept.append(bytes(1 << 20))")
print("done", flush=True)
sys.stdin.readline()
