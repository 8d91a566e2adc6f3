"""Keeps a little of every request for good."""
import time

history = []


def handle(number):
    scratch = [str(number + step) for step in range(20)]
    history.append("".join(scratch) * 3)


for request in range(6000):
    handle(request)
    if request % 20 == 0:
        time.sleep(0.005)
