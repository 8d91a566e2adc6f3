/* Numbers with units, as settings and flags give them. */
#ifndef PROF_WIRE_QUANTITY_H
#define PROF_WIRE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

struct quantity_unit {
    const char *suffix;
    uint64_t scale;
};

/* The units end with a NULL suffix. */
bool quantity_parse(const char *text, const struct quantity_unit *units, uint64_t *result);

/* "64k", "1.5G": a number with k, M or G, which count in 1024s. */
bool quantity_parse_size(const char *text, uint64_t *size_bytes);

/* "250ms", "1.5h": a number with ms, s, m, h or d. A bare number is seconds. */
bool quantity_parse_time(const char *text, uint64_t *time_us);

#endif
