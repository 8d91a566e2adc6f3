/* Unwind rules from .debug_frame, where -g puts them if the build has no .eh_frame.
 * That section is not loaded, so it is copied from the file and rewritten as an .eh_frame. */
#ifndef PROF_UNWIND_DEBUG_FRAME_H
#define PROF_UNWIND_DEBUG_FRAME_H

#include "unwind/lock.h"
#include "unwind/module.h"

/* It starts as a row of .eh_frame_hdr does, so that libunwind takes it for a table of one. */
struct debug_frame_row {
    int32_t start; /* From the module's start. */
    int32_t entry; /* From the copy's. */
    uint64_t size_bytes;
};

/* It lives as long as the process. */
struct debug_frame {
    struct address_range copy; /* The entries, and then the rows. */
    const struct debug_frame_row *rows;
    size_t row_count;
};

/* Looks in the module's file, once. For start-up and the helper, which may open files. */
void debug_frame_load(struct module *module, enum unwind_caller caller);

/* NULL if the module has no such rules for the address. The caller holds the unwind lock. */
const struct debug_frame_row *debug_frame_find(const struct module *module, uintptr_t address);

#endif
