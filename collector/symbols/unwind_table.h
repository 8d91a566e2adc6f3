/* Where functions start, from the unwind table that even a stripped binary keeps.
 * libdw tells only which row of a function's rules an address is in, so the index is read here. */
#ifndef PROF_SYMBOLS_UNWIND_TABLE_H
#define PROF_SYMBOLS_UNWIND_TABLE_H

#include "symbols/elf_file.h"

/* Borrows the file's sections. All zeros is an empty one. */
struct unwind_table {
    const Elf_Data *index;
    const Elf_Data *entries;
    uint64_t index_address;
    uint64_t entries_address;
};

void unwind_table_load(struct unwind_table *table, const struct elf_file *binary);

/* False when no function in the table holds the address. */
bool unwind_table_find(const struct unwind_table *table, uint64_t address, uint64_t *start);

#endif
