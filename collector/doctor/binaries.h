/* The checks that a command and a running process share. Private to this folder. */
#ifndef PROF_DOCTOR_BINARIES_H
#define PROF_DOCTOR_BINARIES_H

#include "doctor/checkup.h"
#include "doctor/traits.h"

/* Borrowed paths. All zeros is an empty one. */
struct libraries {
    ARRAY(const char *) paths;
};

/* False if the shim cannot work in it, and so nothing else matters. */
bool binaries_check_obstacles(struct checkup *checkup, const char *path, const char *name,
                              const struct traits *traits);

void binaries_check_program(struct checkup *checkup, const char *name, const struct traits *traits);

/* Libraries that share a fault share one check. */
void binaries_check_libraries(struct checkup *checkup, const struct libraries *libraries);

/* MODULE_MISSING if it cannot be read. */
enum module_symbols binaries_symbols_at(const struct checkup *checkup, const char *path);

#endif
