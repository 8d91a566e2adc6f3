/* Finds the files that describe a module: its binary, and its separate debug file.
 * A file whose build id differs is never used. */
#ifndef PROF_SYMBOLS_LOCATE_H
#define PROF_SYMBOLS_LOCATE_H

#include "profile/code.h"
#include "symbols/elf_file.h"

struct search {
    const char *folders; /* Separated by colons, and tried before the system's; may be NULL. */
    /* A binary with no build id that was changed after this is another build. 0 for no limit. */
    int64_t ran_until_unix_us;
};

/* On failure, says whether the binary is missing or replaced. */
bool locate_binary(struct elf_file *file, const struct module *module, const struct search *search,
                   enum module_symbols *why_not);

/* `binary` may be closed. */
bool locate_debug_file(struct elf_file *file, const struct elf_file *binary,
                       const struct module *module, const struct search *search);

#endif
