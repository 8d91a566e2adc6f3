/* What an ELF file shows of how well it can be profiled. Private to this folder. */
#ifndef PROF_DOCTOR_TRAITS_H
#define PROF_DOCTOR_TRAITS_H

#include "symbols/advice.h"
#include "symbols/locate.h"

struct traits {
    enum module_symbols symbols; /* With its debug file, if one is found. */
    enum advice advice;
    const char *allocator; /* The entry point of one that it holds, or NULL. */
    bool has_build_id;
    bool lacks_unwind_tables; /* For most of its code. */
    bool is_sanitized;
    bool is_go;
    bool has_auditor; /* It names a library that the loader runs even to list the others. */
};

/* Reads the file at `path`, which a recording would know as `known_path`. The two differ for a
 * running program, whose `path` is prof's own. False if it is not ELF, or cannot be read. */
bool traits_read(struct traits *traits, const char *path, const char *known_path,
                 const struct search *search);

#endif
