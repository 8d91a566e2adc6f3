/* The names of spans and the keys and values of tags, each stored once and known by a number.
 * Any thread adds to the table without a lock. Nothing is ever removed. */
#ifndef PROF_SAMPLE_LABEL_NAMES_H
#define PROF_SAMPLE_LABEL_NAMES_H

#include <stdint.h>

enum { LABEL_TEXT_BYTES = 128, LABEL_MAX_NAMES = 16384, LABEL_MAX_OF_OWNER = 4096 };

/* A value belongs to its key. These own the rest. */
enum label_owner { LABEL_OF_SPANS, LABEL_OF_KEYS, LABEL_FIRST_ID };

struct label_name {
    uint32_t owner;
    uint32_t length;
    _Atomic uint32_t owned_count;
    char text[LABEL_TEXT_BYTES];
};

/* A text that is too long is cut, and one past a limit on names becomes "[other]"; both count as
 * drops. Gives 0 if there is no room even for that. */
uint32_t label_names_intern(uint32_t owner, const char *text);

const struct label_name *label_names_get(uint32_t id);

#endif
