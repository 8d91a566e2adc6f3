/* Allocation that cannot return NULL. When memory runs out, the handler that cli/ installs says so
 * and ends the program. Release everything with free(). */
#ifndef PROF_BASE_MEMORY_H
#define PROF_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

/* The handler must not return. Without one, the program aborts. */
void memory_on_exhaustion(void (*handler)(void));

void *memory_zeroed(size_t count, size_t size_bytes);
void *memory_resize(void *block, size_t count, size_t size_bytes);
char *memory_copy_string(const char *text);
char *memory_copy_start(const char *text, size_t length);
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *memory_format_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));

/* For a block that a library allocated: gives it back, unless it is NULL. */
void *memory_checked(void *block);

#endif
