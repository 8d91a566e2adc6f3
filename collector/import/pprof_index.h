/* The tables of a pprof file, which may come in any order, indexed by their ids. */
#ifndef PROF_IMPORT_PPROF_INDEX_H
#define PROF_IMPORT_PPROF_INDEX_H

#include "import/fields.h"
#include "import/importer.h"

enum profile_field {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME_NS = 9,
    PROFILE_DURATION_NS = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
    PROFILE_FIELDS = 16
};

/* Starts as all zeros but for the first two, which are borrowed. */
struct pprof_index {
    struct importer *importer;
    struct cursor file;
    ARRAY(const char *) strings;
    struct map messages;  /* From an id and its table's field to an offset in the file. */
    struct map locations; /* From an id to the profile's location. */
};

/* These fail the importer on damage, or on an id that is not defined, and then give a blank. */
void pprof_index_fill(struct pprof_index *index);
const char *pprof_index_string(struct pprof_index *index, uint64_t number);
uint32_t pprof_index_location(struct pprof_index *index, uint64_t id);

/* fields_gather(), which fails the importer. */
void pprof_index_gather(struct pprof_index *index, struct cursor message, uint64_t *values,
                        size_t count);

/* fields_next() at the top level, which also keeps the importer's place. */
bool pprof_index_next(struct pprof_index *index, struct cursor *in, struct field *field);

void pprof_index_free(struct pprof_index *index);

#endif
