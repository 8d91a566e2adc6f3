/* Takes a profile that a fuzzer has read through all that the commands do with one. */
#ifndef PROF_TESTS_FUZZ_REPORTS_H
#define PROF_TESTS_FUZZ_REPORTS_H

#include "formats/format.h"

/* Names its code, finding no binary, then writes every format and the leak verdicts.
 * All output must be clean text, and JSON must parse. */
void reports_write_all(struct profile *profile, const struct query *query);

/* Valid UTF-8 with no control codes but line endings. */
void require_clean(const char *bytes, size_t length);

/* A file with the bytes, which lasts until the next call. The path is borrowed as long. */
const char *file_holding(const void *bytes, size_t size_bytes);

#endif
