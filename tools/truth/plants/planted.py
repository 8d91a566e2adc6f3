"""The Python servers, with a leak in the script and the plugin's in every request."""
import ctypes
import os
import runpy

import shop

plugin = ctypes.CDLL(os.environ["PLUGIN"])
catalogue = shop.catalogue
seen = []


def remembering_catalogue():
    plugin.plant()
    seen.extend([f"visit {len(seen)}, item {item}" for item in range(150)])  # plant: script
    return catalogue()


shop.catalogue = remembering_catalogue
if __name__ == "__main__":
    runpy.run_module("threading_server")
else:
    app = runpy.run_module("flask_shop")["app"]
