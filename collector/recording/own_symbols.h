/* The collector's records of symbols, with which a recording can be read without its binaries. */
#ifndef PROF_RECORDING_OWN_SYMBOLS_H
#define PROF_RECORDING_OWN_SYMBOLS_H

#include "recording/own_records.h"

/* Writes the locations that were read from binaries and are not stored yet, and marks them so. */
void own_write_symbols(struct encoder *out, struct code *code);

/* Gives the module that the chunk's next symbols belong to; 0 on failure. */
uint32_t own_read_symbol_module(struct profile *profile, struct cursor *in);

/* Unless it `replaces`, a symbol that was already read is kept. */
void own_read_symbol(struct profile *profile, struct cursor *in, uint32_t module, bool replaces);

#endif
