/* The names of spans and the keys and values of tags, each stored once and known by a number.
 * Any thread adds to the table without a lock. The helper removes spans and values that have
 * gone unused for a whole *period*; keys stay. */
#ifndef PROF_SAMPLE_LABEL_NAMES_H
#define PROF_SAMPLE_LABEL_NAMES_H

#include <stdbool.h>
#include <stdint.h>

enum { LABEL_TEXT_BYTES = 128, LABEL_MAX_NAMES = 16384, LABEL_MAX_OF_OWNER = 4096 };

/* A value belongs to its key. These own the rest. */
enum label_owner { LABEL_OF_SPANS, LABEL_OF_KEYS, LABEL_FIRST_ID };

struct label_name {
    uint64_t hash;
    _Atomic uint32_t used_in; /* A period. */
    _Atomic uint16_t next;    /* In its chain. */
    uint32_t owner;
    uint32_t length;
    _Atomic uint32_t owned_count;
    char text[LABEL_TEXT_BYTES];
};

/* A text that is too long is cut, and one past a limit on names becomes "[other]"; both count as
 * drops. Gives 0 if there is no room even for that. */
uint32_t label_names_intern(uint32_t owner, const char *text);

const struct label_name *label_names_get(uint32_t id);

/* For the helper. A sweep removes the names that were neither interned nor kept in this period or
 * the last. It is worth beginning a period only while the table is crowded. */
bool label_names_are_crowded(void);
void label_names_begin_period(void);
void label_names_keep(uint32_t id);
void label_names_sweep(void);

#endif
