/* A stack that faults as soon as it overflows. */
#ifndef PROF_TESTS_HARMLESS_GUARDED_STACK_H
#define PROF_TESTS_HARMLESS_GUARDED_STACK_H

#include <sys/mman.h>

#include "harmless/witness.h"

INLINE stack_t guarded_stack(size_t size_bytes)
{
    char *guard = mmap(NULL, PAGE_BYTES + size_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(guard != MAP_FAILED && mprotect(guard, PAGE_BYTES, PROT_NONE) == 0);
    return (stack_t){.ss_sp = guard + PAGE_BYTES, .ss_size = size_bytes};
}

#endif
