/* A binary that has lost its name, because it was deleted or replaced or is a memfd, taken from a
 * process that still has it mapped. */
#ifndef PROF_SYMBOLS_MAPPED_H
#define PROF_SYMBOLS_MAPPED_H

#include <sys/types.h>

#include "profile/code.h"
#include "symbols/elf_file.h"

/* Gives the whole file if the kernel allows that, and otherwise an image of what was loaded, which
 * has only the exported names. False for a library whose file still has its name. */
bool mapped_open(struct elf_file *file, pid_t pid, const struct module *module);

#endif
