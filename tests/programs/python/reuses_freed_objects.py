"""Only keep() leaks, but most of its objects come from the free lists that the others fill."""
import time

KEPT = []


def make_many():
    return len([{"id": i} for i in range(1000)])


def make_few(number):
    return len([(number, i, i) for i in range(40)])


def keep(number):
    for i in range(100):
        KEPT.append({"id": number} if i % 2 else (number, i, i))


for request in range(150):
    make_many()
    make_few(request)
    keep(request)
    time.sleep(0.02)
