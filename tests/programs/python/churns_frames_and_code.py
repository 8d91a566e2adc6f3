"""Does all that moves frames and frees code, and prints a checksum."""
import asyncio
import os
import sys
import threading
import time

sys.setrecursionlimit(5000)


def descend(depth):
    return descend(depth - 1) + 1 if depth else len(bytearray(1 << 20))


def reenter(depth):
    return sum(map(reenter, [depth - 1])) + 1 if depth else 0


class Noisy:
    def __init__(self):
        self.text = "x" * 600

    def __del__(self):
        self.text = "y" * 600


async def relay(depth):
    await asyncio.sleep(0)
    return await relay(depth - 1) + 1 if depth else 0


def compile_and_run(number):
    """Each function allocates a size that tells its number."""
    namespace = {}
    exec(f"def made_{number}(): return len(bytearray({(1 << 16) + number * 1024}))", namespace)
    return namespace.pop(f"made_{number}")()


def spin():
    while True:
        reenter(20)


total = 0
for turn in range(20):
    total += compile_and_run(turn) + descend(200 if turn else 1500) + reenter(40) + asyncio.run(relay(10))
    total += len([Noisy() for _ in range(100)])
    worker = threading.Thread(target=descend, args=(300,))
    worker.start()
    worker.join()
    if turn % 10 == 0:
        if (child := os.fork()) == 0:
            os._exit(descend(50) % 7)
        total += os.waitpid(child, 0)[1]
threading.Thread(target=spin, daemon=True).start()
time.sleep(0.02)
print(total)
