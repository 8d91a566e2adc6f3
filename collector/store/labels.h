/* A process's *label set*: lines of `key=value`, sorted, each ended by a newline. */
#ifndef PROF_STORE_LABELS_H
#define PROF_STORE_LABELS_H

#include "recording/cursor.h"
#include "store/reader.h"

/* Its tag `service`, or else its name. */
const char *labels_service(const struct profile *profile, uint32_t process);

void labels_of_process(struct text *labels, const struct profile *profile, uint32_t process);

/* Empty if the set lacks the key. */
struct bytes labels_value(const char *labels, const char *key);

bool labels_match(const char *labels, const struct store_selection *selection);

#endif
