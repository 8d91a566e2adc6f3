/* The tables that a pprof profile's samples refer to: strings, mappings, functions and locations.
 */
#ifndef PROF_FORMATS_PPROF_TABLES_H
#define PROF_FORMATS_PPROF_TABLES_H

#include "formats/catalogue.h"

/* The fields of the message Profile. */
enum pprof_field {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE = 2,
    PPROF_MAPPING = 3,
    PPROF_LOCATION = 4,
    PPROF_FUNCTION = 5,
    PPROF_STRING = 6,
    PPROF_TIME_NS = 9,
    PPROF_DURATION_NS = 10,
    PPROF_PERIOD_TYPE = 11,
    PPROF_PERIOD = 12,
    PPROF_DEFAULT_SAMPLE_TYPE = 14
};

/* All zeros is an empty one. */
struct pprof_strings {
    struct names names;
    struct map numbers; /* By the address of the name. */
};

/* The string's number. It is copied. */
uint32_t pprof_string(struct pprof_strings *strings, const char *string);

/* Ends a profile, and frees the strings. A location's id is its place's index plus 1. */
void pprof_add_tables(struct text *message, const struct catalogue *catalogue,
                      struct pprof_strings *strings);

#endif
