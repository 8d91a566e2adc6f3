"""Imports modules that each keep a table, for some seconds. With "serve", one of them never
returns to its importer, and goes on keeping tables."""
import importlib
import pathlib
import sys
import tempfile

TABLE = "import time\ntables = []\nfor _ in range({}): tables.append(bytes(100000)); time.sleep(0.05)\n"

with tempfile.TemporaryDirectory() as folder:
    sys.path.append(folder)
    modules, tables = (1, 60) if sys.argv[1:] == ["serve"] else (60, 1)
    for number in range(modules):
        pathlib.Path(folder, f"part{number}.py").write_text(TABLE.format(tables))
    for number in range(modules):
        importlib.import_module(f"part{number}")
