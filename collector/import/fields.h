/* Steps through the fields of a protocol buffer message. Damage fails the cursor. */
#ifndef PROF_IMPORT_FIELDS_H
#define PROF_IMPORT_FIELDS_H

#include "recording/cursor.h"

struct field {
    uint64_t number;
    uint64_t value;      /* Of a varint; otherwise 0. */
    struct cursor bytes; /* The payload; for a varint, the varint, so that it reads as if packed. */
    bool has_length;
};

/* False at the end, and on failure. */
bool fields_next(struct cursor *in, struct field *field);

/* Sets values[N] to the last varint of field N, for each N below count, and the rest to 0. False
 * if the message is damaged. */
bool fields_gather(struct cursor in, uint64_t *values, size_t count);

#endif
