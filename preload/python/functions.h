/* Copies of what names the interpreter's code objects, which may be freed at any time.
 * Any thread adds to the table without a lock. The helper removes those that are no longer used. */
#ifndef PROF_PYTHON_FUNCTIONS_H
#define PROF_PYTHON_FUNCTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PYTHON_NAME_BYTES = 256, PYTHON_FILE_BYTES = 512 };

struct python_function {
    uint64_t signature;
    _Atomic uint64_t used_us; /* On the coarse clock; 0 once it is removed. */
    size_t size_bytes;
    const char *name;
    const char *file;
    const uint8_t *lines; /* CPython's table of locations. */
    uint32_t lines_bytes;
    uint32_t first_line;
    uint32_t sent_in; /* The helper's: the checkpoint since which its readers know it. */
    bool is_fleeting; /* Its kind of code object is soon freed, and its address used again. */
    bool is_internal; /* The interpreter's own, and no part of a traceback. */
};

/* Room for one caller's work, which is too large for a hook's stack. */
struct python_draft {
    uint8_t code[PYTHON_NAME_BYTES];
    uint8_t object[2 * PYTHON_FILE_BYTES];
    char name[PYTHON_NAME_BYTES];
    char file[PYTHON_FILE_BYTES];
};

/* An id below 2^16, or 0 if there is no code object at the address or no room for it. The id is
 * good for a second from now_us. */
uint32_t python_functions_identify(uintptr_t code, struct python_draft *draft, uint64_t now_us);

/* NULL if there is none. */
struct python_function *python_functions_get(uint32_t id);

/* For the helper: a sweep removes those that have not been identified or kept since a second before
 * since_us. */
void python_functions_keep(uint32_t id);
void python_functions_sweep(uint64_t since_us);

/* The line of an instruction, which counts in units of two bytes. */
uint32_t python_function_line(const struct python_function *function, uint32_t instruction);

#endif
