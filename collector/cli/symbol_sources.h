/* Where a command looks for symbols: the --symbols flag, and the progress of downloads. */
#ifndef PROF_CLI_SYMBOL_SOURCES_H
#define PROF_CLI_SYMBOL_SOURCES_H

#include "symbols/symbols.h"

/* A command's last symbols_resolve(), which may ask debuginfod and shows how that goes. */
void symbol_sources_resolve(struct symbols *symbols);

#endif
