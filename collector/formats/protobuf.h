/* Writes the fields of a protocol buffer at the end of a text. A field that holds 0 is left out. */
#ifndef PROF_FORMATS_PROTOBUF_H
#define PROF_FORMATS_PROTOBUF_H

#include <stdint.h>

#include "base/text.h"

void protobuf_add_number(struct text *message, unsigned field, uint64_t value);

/* Written even when empty, since it may be an item of a list. */
void protobuf_add_bytes(struct text *message, unsigned field, const void *bytes, size_t length);

/* Adds a message or a packed list, and empties it for the next. */
void protobuf_move(struct text *message, unsigned field, struct text *part);

#endif
