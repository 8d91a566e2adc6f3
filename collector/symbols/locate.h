/* Finds the files that describe a module: its binary, and its separate debug file.
 * A file that is damaged, or whose build id differs, is never used. */
#ifndef PROF_SYMBOLS_LOCATE_H
#define PROF_SYMBOLS_LOCATE_H

#include "base/namespaces.h"
#include "symbols/debuginfod.h"
#include "symbols/elf_file.h"
#include "symbols/root.h"
#include "symbols/shelf.h"

/* Gets a descriptor of a binary from the shim of the process that has it loaded, or -1. */
struct lender {
    int (*borrow)(const char *directory, struct identity owner, const char *build_id);
    const char *directory;
};

/* Where to look. All is borrowed, and all but the shelf may be zero. */
struct search {
    struct shelf *shelf;
    const struct root *root; /* The process's, if it is not prof's own. */
    bool shuns_own_files;    /* The module's path says nothing of prof's own files. */
    pid_t runner_pid;        /* A process whose own program may be opened, wherever that lies. */
    struct elf_file *mapped; /* What mapped_open() gave. It is moved out if it is used. */
    struct lender lender;
    struct identity owner;
    struct debuginfod *servers;
    /* A binary with no build id that was changed after this is another build. 0 for no limit. */
    int64_t ran_until_unix_us;
};

/* What turned up in place of the right file. It starts as all zeros. */
struct misses {
    bool has_other_build; /* At the module's own path. */
    char *damaged_path;   /* The caller frees it. */
};

/* Opens a path that the process named. */
bool locate_path(struct elf_file *file, const char *path, const struct search *search);

bool locate_binary(struct elf_file *file, const struct module *module, const struct search *search,
                   struct misses *misses);

/* `binary` may be closed. */
bool locate_debug_file(struct elf_file *file, const struct elf_file *binary,
                       const struct module *module, const struct search *search,
                       struct misses *misses);

/* The file that dwz split off `holder`, which gave the path and the build id in `shared`. */
bool locate_shared_file(struct elf_file *file, const struct elf_file *holder,
                        const struct module *shared, const struct search *search,
                        struct misses *misses);

#endif
