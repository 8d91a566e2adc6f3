/* The objects, files and functions of a callgrind file, which names each once and then by id. */
#ifndef PROF_IMPORT_CALLGRIND_NAMES_H
#define PROF_IMPORT_CALLGRIND_NAMES_H

#include "import/importer.h"

enum name_role {
    NAME_OBJECT,
    NAME_FILE,
    NAME_FUNCTION,
    NAME_CALLED_OBJECT,
    NAME_CALLED_FILE,
    NAME_CALLED_FUNCTION,
    NAME_UNUSED,
    NAME_ROLES
};

/* The names that are in force, and the functions so far. All zeros is a new one. */
struct callgrind_names {
    const char *current[NAME_ROLES]; /* Interned, or NULL. */
    ARRAY(const char *) defined;
    struct map defined_index;
    ARRAY(struct source_frame) functions;
    struct map function_index;
    uint32_t function;
    bool is_from_valgrind;
};

/* Takes a line KEY=VALUE. False if the key is not that of a name. */
bool callgrind_names_set(struct callgrind_names *names, struct importer *importer, const char *key,
                         const char *value);

/* The function of the pending call, whose names are then forgotten. */
uint32_t callgrind_names_take_callee(struct callgrind_names *names, struct importer *importer);

/* The location of a line of the current function. */
uint32_t callgrind_names_location(const struct callgrind_names *names, struct importer *importer,
                                  uint32_t line);

void callgrind_names_free(struct callgrind_names *names);

#endif
