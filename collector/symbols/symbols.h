/* Gives every location of a profile its frames, from the binaries on this machine.
 * Call it from one thread. */
#ifndef PROF_SYMBOLS_SYMBOLS_H
#define PROF_SYMBOLS_SYMBOLS_H

#include "symbols/locate.h"
#include "symbols/roots.h"

#define SYMBOL_PATH_VARIABLE "PROF_SYMBOL_PATH"

struct symbols;

/* Borrows the profile. `folders` says where else to look, as shelf_new() takes them. */
struct symbols *symbols_new(struct profile *profile, const char *folders);
void symbols_free(struct symbols *symbols);

/* Says which process the profile is about to be filled from, which may end at any moment. */
void symbols_expect(struct symbols *symbols, pid_t pid);

/* For the binaries of processes whose files are out of reach. */
void symbols_use_lender(struct symbols *symbols, struct lender lender);

/* From now on symbols_resolve() may wait for the servers in DEBUGINFOD_URLS, if that is set. */
void symbols_use_debuginfod(struct symbols *symbols, debuginfod_progress *show_progress);

/* Starts opening the profile's new modules on another thread, and returns at once. That moves the
 * slow part into the run, and keeps the names of a binary that the run goes on to delete. */
void symbols_prepare(struct symbols *symbols);

/* Makes this the one that removes the perf maps which shims asked for, once it has read them. */
void symbols_own_perf_maps(struct symbols *symbols);

/* Lets their roots go, for a profile that outlasts its processes. Binaries that were not found
 * will be looked for again. */
void symbols_forget_processes(struct symbols *symbols);

/* Names the locations that have no frames, and renames those for which better symbols have turned
 * up. It can be called again when the profile has grown. */
void symbols_resolve(struct symbols *symbols);

#endif
