/* All that the files on this machine say about one module. Opening is the slow part, and touches
 * no profile, so it can be done on another thread. */
#ifndef PROF_SYMBOLS_BINARY_H
#define PROF_SYMBOLS_BINARY_H

#include "profile/code.h"
#include "symbols/locate.h"

struct binary;

/* Never NULL: one that was not found names every address by its offset. */
struct binary *binary_open(const struct module *module, const struct search *search);
void binary_close(struct binary *binary);

enum module_symbols binary_symbols(const struct binary *binary);
enum debug_obstacle binary_obstacle(const struct binary *binary);

/* A damaged file that might have told more, or NULL. */
const char *binary_damaged_path(const struct binary *binary);

/* Gives the location its frames, in place of any that it had. */
void binary_name_location(struct binary *binary, struct code *code, uint32_t location);

#endif
