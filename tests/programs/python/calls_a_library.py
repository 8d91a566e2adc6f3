"""Spends its time in a native library that has no source."""
import os
import time
import zlib


def pack(data):
    while time.process_time() < 0.5:
        zlib.compress(data, 9)


pack(os.urandom(100_000).hex().encode())
