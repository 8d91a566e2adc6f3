/* What every fuzzer defines, and how it states what must hold for any input. */
#ifndef PROF_TESTS_FUZZ_H
#define PROF_TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

/* The input with a zero byte after it. The caller frees it. */
static inline char *fuzz_string(const uint8_t *bytes, size_t size_bytes)
{
    char *string = calloc(size_bytes + 1, 1);
    REQUIRE(string);
    return memcpy(string, bytes, size_bytes);
}

#endif
