"""Prints how much CPU time each kind of work took, as JSON. It takes the seconds to run for."""
import json
import sys
import threading
import time
import zlib

DATA = bytes(range(256)) * 400
spent = {}


def in_a_loop():
    total = 0
    for number in range(60_000):
        total += number * number
    return total


def in_native_code():
    for _ in range(8):
        zlib.compress(DATA)


def squares():
    for number in range(20_000):
        yield number * number


def in_a_generator():
    return sum(squares())


class Größe:
    def 比較(self, number):
        return -number


def in_a_callback():
    return sorted(range(15_000), key=Größe().比較)


def run(works, seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for work in works:
            start = time.thread_time()
            work()
            spent[work.__name__] = spent.get(work.__name__, 0) + time.thread_time() - start


def in_a_thread():
    return [str(number) for number in range(10_000)]


def main():
    seconds = float(sys.argv[1])
    thread = threading.Thread(target=run, args=([in_a_thread], seconds / 5))
    thread.start()
    thread.join()
    run([in_a_loop, in_native_code, in_a_generator, in_a_callback], seconds * 4 / 5)
    print(json.dumps(spent))


main()
