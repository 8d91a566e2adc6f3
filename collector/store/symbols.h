/* Names the locations of one profile after another, and keeps their binaries open in between.
 * So a program that goes on running keeps its names after its file is replaced. */
#ifndef PROF_STORE_SYMBOLS_H
#define PROF_STORE_SYMBOLS_H

#include "symbols/symbols.h"

/* All zeros is an empty one. */
struct store_symbols {
    struct profile *known;
    struct symbols *symbols;
};

/* Gives frames to every location that lacks them. */
void store_symbols_resolve(struct store_symbols *names, struct profile *profile);

/* Removes the perf maps that shims asked for, of the processes that are gone. */
void store_symbols_remove_maps(struct profile *profile);

void store_symbols_free(struct store_symbols *names);

#endif
