/* Gives every location of a profile its frames, from the binaries on this machine.
 * Call it from one thread. */
#ifndef PROF_SYMBOLS_SYMBOLS_H
#define PROF_SYMBOLS_SYMBOLS_H

#include "symbols/roots.h"

#define SYMBOL_PATH_VARIABLE "PROF_SYMBOL_PATH"

struct symbols;

/* Borrows the profile and `folders`: where else to look, separated by colons, or NULL. */
struct symbols *symbols_new(struct profile *profile, const char *folders);
void symbols_free(struct symbols *symbols);

/* Starts opening the profile's new modules on another thread, and returns at once. That moves the
 * slow part into the run, and keeps the names of a binary that the run goes on to delete. */
void symbols_prepare(struct symbols *symbols);

/* The files as one of the profile's processes sees them; NULL if they are out of sight. It works
 * after the process has ended if symbols_prepare() was called while it ran. Borrowed. */
const struct root *symbols_root_of(struct symbols *symbols, uint32_t process);

/* Makes this the one that removes the perf maps which shims asked for, once it has read them. */
void symbols_own_perf_maps(struct symbols *symbols);

/* Names the locations that have no frames, and renames those for which better symbols have turned
 * up. It can be called again when the profile has grown. */
void symbols_resolve(struct symbols *symbols);

#endif
