"""Two greenlets take turns. The calls that started them return while they live on."""
import time
from greenlet import getcurrent, greenlet

MAIN = getcurrent()


def burn():
    end = time.thread_time() + 0.02
    while time.thread_time() < end:
        pass


def work():
    while True:
        MAIN.switch()
        burn()


def start(depth):
    if depth:
        return next(map(start, [depth - 1]))
    worker = greenlet(work)
    worker.switch()
    return worker


def take_turns(workers):
    for _ in range(10):
        for worker in workers:
            worker.switch()
        burn()


take_turns([start(0), start(5)])
