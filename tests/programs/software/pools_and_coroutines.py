"""Process pools of each kind, then asyncio with a socket, a subprocess and a signal."""
import asyncio
import multiprocessing
import os
import signal
import socket
from subprocess import PIPE


def digits(count):
    return sum(len(str(number * number)) for number in range(count))


async def converse():
    near, far = socket.socketpair()
    _, writer = await asyncio.open_connection(sock=near)
    reader, far_writer = await asyncio.open_connection(sock=far)
    writer.write(b"%d\n" % await asyncio.to_thread(digits, 300_000))
    print(await reader.readline())
    writer.close()
    far_writer.close()

    child = await asyncio.create_subprocess_shell("echo child; exit 4", stdout=PIPE)
    print(await child.communicate(), child.returncode)

    signalled = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, signalled.set)
    os.kill(os.getpid(), signal.SIGUSR1)
    print(await signalled.wait())


if __name__ == "__main__":
    for method in ("fork", "spawn", "forkserver"):
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(method, pool.map(digits, range(100_000, 100_004)))
    asyncio.run(converse())
