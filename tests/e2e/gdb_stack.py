"""For gdb: runs the program to its breakpoint, and prints each frame as JSON, innermost first."""
import json

import gdb

ELF_TYPE_OFFSET = 16
ELF_TYPE_FIXED_ADDRESS = b"\x02\x00"


def locate(address: int) -> tuple[str, int]:
    """The file that is mapped at the address, and the address as that file gives it."""
    bases: dict[str, int] = {}
    with open(f"/proc/{gdb.selected_inferior().pid}/maps", encoding="utf-8") as maps:
        for line in maps:
            span, *_, module = line.split()
            start, end = (int(bound, 16) for bound in span.split("-"))
            bases.setdefault(module, start)
            if start <= address < end:
                with open(module, "rb") as file:
                    file.seek(ELF_TYPE_OFFSET)
                    is_fixed = file.read(2) == ELF_TYPE_FIXED_ADDRESS
                return module, address if is_fixed else address - bases[module]
    raise LookupError(f"nothing is mapped at {address:#x}")


gdb.execute("set backtrace past-main on")
gdb.execute("run")
frame = gdb.newest_frame()
while frame:
    # gdb makes up frames for tail calls, which are not on the stack.
    if frame.type() != gdb.TAILCALL_FRAME:
        # A return address may lie just past the end of its function.
        module, address = locate(frame.pc() - (1 if frame.newer() else 0))
        print("frame", json.dumps({"name": frame.name(), "module": module, "address": address}))
    frame = frame.older()
