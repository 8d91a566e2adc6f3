/* The bytes of a file or of standard input, expanded if they are gzipped. */
#ifndef PROF_RECORDING_INPUT_H
#define PROF_RECORDING_INPUT_H

#include "base/error.h"
#include "base/text.h"

struct input;

/* The path "-" is standard input. Borrows the path. NULL on failure. */
struct input *input_open(const char *path, struct error *error);
void input_close(struct input *input);

/* For messages: the path, or "standard input". */
const char *input_name(const struct input *input);

/* The first size_bytes or more, or all if there are fewer. Reads give them again. Call it before
 * any read. Borrowed until the input is closed; NULL on failure. */
const struct text *input_peek(struct input *input, size_t size_bytes, struct error *error);

/* *got_bytes is 0 only at the end. */
bool input_read(struct input *input, void *buffer, size_t size_bytes, size_t *got_bytes,
                struct error *error);

#endif
