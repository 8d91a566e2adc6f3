"""Does what an extension does when it forgets Py_DECREF."""
import ctypes


def forget(number):
    text = str(number).rjust(200)
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(text))


for call in range(100):
    forget(call)
