/* Gives a fuzzer's input to one reader of other tools' profiles, whether or not it would be
 * recognised, and writes what comes of it. */
#ifndef PROF_TESTS_FUZZ_IMPORTS_H
#define PROF_TESTS_FUZZ_IMPORTS_H

#include "import/readers.h"

void imports_feed(bool (*read)(struct importer *importer, struct text_file *file),
                  const uint8_t *bytes, size_t size_bytes);

/* A refusal must be clean text with a next step. Frees the profile. */
void imports_conclude(struct profile *profile, bool ok, const struct error *error);

#endif
