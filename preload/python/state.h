/* Finds the interpreter's state for one of the process's threads. */
#ifndef PROF_PYTHON_STATE_H
#define PROF_PYTHON_STATE_H

#include "python/reader.h"
#include "python/stack.h"

struct python_top {
    uintptr_t state;
    uintptr_t call;  /* 0 in versions that have none. */
    uintptr_t frame; /* 0 if the thread runs no Python. */
};

struct python_top python_state_top(struct python_reader *reader, struct python_thread *thread,
                                   uintptr_t pointer);

#endif
