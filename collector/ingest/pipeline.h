/* Passes text through a user's shell command. */
#ifndef PROF_INGEST_PIPELINE_H
#define PROF_INGEST_PIPELINE_H

#include "base/error.h"
#include "base/text.h"

/* The command keeps our stderr. It fails if it writes more than max_bytes, or ends badly. */
bool pipeline_run(const char *command, const struct text *input, size_t max_bytes,
                  struct text *output, struct error *error);

#endif
