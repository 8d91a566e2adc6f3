/* The kernel's list of this process's mappings, for the helper thread. One walk at a time. */
#ifndef PROF_BASE_MAPS_H
#define PROF_BASE_MAPS_H

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uintptr_t start;
    uintptr_t end;
    bool readable;
    bool writable;
    bool executable;
    bool shared;
    const char *path; /* Empty if anonymous. Borrowed for the length of the visit. */
};

/* Returns false to end the walk. */
typedef bool mapping_visitor(const struct mapping *mapping, void *context);

/* Visits mappings in order of address. False if the list cannot be read. */
bool maps_walk(mapping_visitor *visit, void *context);

#endif
