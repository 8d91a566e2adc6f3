/* A binary's named functions and variables, by address. All zeros is an empty one.
 * Names are mangled, and borrowed from the files. */
#ifndef PROF_SYMBOLS_SYMBOL_TABLE_H
#define PROF_SYMBOLS_SYMBOL_TABLE_H

#include "symbols/elf_file.h"
#include "symbols/ranges.h"

struct symbol_table {
    struct elf_file embedded; /* The binary's MiniDebugInfo, if that was needed. */
    ARRAY(const char *) names;
    struct ranges functions; /* One with no size is given a single byte. */
    struct ranges variables;
    struct ranges stubs; /* Entries of the linkage table, under the names they jump to. */
    bool is_full;        /* More than the exported names were found. */
};

/* Either file may be closed. */
void symbol_table_load(struct symbol_table *table, const struct elf_file *binary,
                       const struct elf_file *debug_file);

/* The most readable name of what holds the address, among one of the table's lists; or NULL. */
const char *symbol_table_find(const struct symbol_table *table, const struct ranges *list,
                              uint64_t address);

void symbol_table_free(struct symbol_table *table);

#endif
