/* Source lines and inlined calls, from DWARF.
 * It indexes units and functions itself: libdw's look-ups need .debug_aranges, which clang leaves
 * out, and do not enter Rust's namespaces. */
#ifndef PROF_SYMBOLS_DEBUG_INFO_H
#define PROF_SYMBOLS_DEBUG_INFO_H

#include "symbols/elf_file.h"

struct debug_info;

/* A path that may be relative to the folder it was compiled in. Either may be NULL. */
struct source_place {
    const char *folder;
    const char *file;
    uint32_t line;
};

/* Its strings are borrowed from the debug_info. */
struct source_frame {
    const char *name;    /* Perhaps mangled; may be NULL. */
    const char *variant; /* As in struct function. NULL if the mangled name says it. */
    uint64_t copy;       /* Where a copy starts whose symbol names it better, or 0. */
    uint64_t entry;      /* If nothing else tells it from others, its entry's offset; or 0. */
    struct source_place declared;
    struct source_place running;
};

/* NULL if the file has no readable DWARF. Borrows the file. */
struct debug_info *debug_info_new(const struct elf_file *file);
void debug_info_free(struct debug_info *info);

/* Whether it was built with -gsplit-dwarf, and libdw did not find all that was split off. */
bool debug_info_lacks_split_units(const struct debug_info *info);

/* The path of the file into which dwz moved the entries that several binaries share, or NULL.
 * The caller frees the build id. */
const char *debug_info_shared_path(const struct debug_info *info, char **build_id);

/* Must be given that file before any frame is asked for, or libdw would open the path itself,
 * unchecked. Borrows it. False if it has no DWARF. */
bool debug_info_use_shared(struct debug_info *info, const struct elf_file *file);

/* Fills in the frames at an address, outermost first, and gives their number. */
size_t debug_info_frames(struct debug_info *info, uint64_t address, struct source_frame *frames,
                         size_t max_frames);

#endif
