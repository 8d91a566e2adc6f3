/* Reading memory that may not be there, for any thread: the kernel copies, so nothing faults. */
#ifndef PROF_BASE_PEEK_H
#define PROF_BASE_PEEK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Copies up to the first unreadable page, and returns how many bytes that was. */
size_t peek_some(void *copy, uintptr_t address, size_t size_bytes);

/* True if all of it was readable. */
bool peek(void *copy, uintptr_t address, size_t size_bytes);

/* Copies a string, cut to fit. */
void peek_text(char *copy, uintptr_t address, size_t capacity);

#endif
