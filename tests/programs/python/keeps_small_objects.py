"""Keeps small objects that are made in each of three ways, beside a function that keeps none.

With the argument `trace`, it prints what tracemalloc and the interpreter counted.
"""
import sys
import tracemalloc

COUNT = 100_000
kept = [None] * (3 * COUNT)


def passing():
    return len([str(number) * 20 for number in range(COUNT)])


def allocated():
    for number in range(COUNT):
        kept[number] = str(number) * 20


def zeroed():
    for number in range(COUNT):
        kept[COUNT + number] = bytes(150)


def resized():
    for number in range(COUNT):
        text = str(number) * 10
        text += "x" * 100
        kept[2 * COUNT + number] = text


is_traced = sys.argv[1:] == ["trace"]
if is_traced:
    tracemalloc.start()
for work in (passing, allocated, zeroed, resized):
    blocks, traced = sys.getallocatedblocks(), tracemalloc.get_traced_memory()[0]
    work()
    blocks, traced = sys.getallocatedblocks() - blocks, tracemalloc.get_traced_memory()[0] - traced
    if is_traced:
        print(work.__name__, round(blocks / 100), round(traced / 10_000) * 10_000)
assert kept[COUNT : 2 * COUNT] == [bytes(150)] * COUNT
assert all(kept[2 * COUNT + number] == str(number) * 10 + "x" * 100 for number in range(COUNT))
