import os
import threading
import time


def nap():
    time.sleep(0.4)


def listen(pipe):
    os.read(pipe, 1)


reader, writer = os.pipe()
threading.Thread(target=listen, args=(reader,)).start()
nap()
os.write(writer, b".")
