/* The fields that the records of the shim, of the collector and of a digest have in common. */
#ifndef PROF_RECORDING_COMMON_FIELDS_H
#define PROF_RECORDING_COMMON_FIELDS_H

#include "profile/profile.h"
#include "recording/cursor.h"
#include "recording/encoder.h"

/* Reads a string as interned clean text. */
const char *field_read_name(struct profile *profile, struct cursor *in);

/* Reads a build id and a path, and gives their module; 0 on failure. */
uint32_t field_read_module(struct profile *profile, struct cursor *in, uint32_t flags);
void field_write_module(struct encoder *out, const struct module *module);

/* None if the record ends first, or has one that a later version added. */
enum wire_runtime field_read_runtime(struct cursor *in);

/* The two variances of a heap change, each as a floating-point number. */
void field_read_variances(struct cursor *in, struct heap_change *change);
void field_write_variances(struct encoder *out, const struct heap_change *change);

#endif
