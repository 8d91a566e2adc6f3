/* Makes an ELF file again from what the loader mapped of it. Section headers are not loaded, so
 * those of the exported names, the unwind table and the notes are worked out from the segments. */
#ifndef PROF_SYMBOLS_LOADED_IMAGE_H
#define PROF_SYMBOLS_LOADED_IMAGE_H

#include "symbols/elf_file.h"

/* `memory` is a descriptor in which an offset is an address. Nothing that it holds is trusted. */
bool loaded_image_read(struct elf_file *file, int memory, uint64_t start);

#endif
