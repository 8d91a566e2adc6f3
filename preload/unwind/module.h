/* The program and its libraries, each noted when first seen.
 * A module that is unloaded keeps its id and its record for as long as any stack refers to it. */
#ifndef PROF_UNWIND_MODULE_H
#define PROF_UNWIND_MODULE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/range.h"
#include "unwind/frame.h"
#include "wire/wire.h"

enum { MODULE_MAX_ID = 16383 };

enum module_state {
    MODULE_NOTED,
    MODULE_UNUSED, /* The last sweep found it unloaded, and in no stack. */
    MODULE_VACANT  /* So did the next, and its id is free. */
};

struct debug_frame;

struct module {
    uint32_t id;
    uint32_t flags; /* enum wire_module_flag */
    uintptr_t bias;
    struct address_range range;
    uintptr_t unwind_index;              /* Its .eh_frame_hdr, or 0. */
    struct address_range unwind_segment; /* The readable segment that holds it. */
    struct address_range data;           /* From its first writable segment to its last. */
    uintptr_t fingerprint_address;
    uint64_t fingerprint;
    const char *path;  /* Empty for the program. */
    bool path_is_sure; /* It was not made from a relative one, and names no descriptor. */
    bool permanent;    /* Loaded at start-up, so never unloaded. */
    bool is_shim;
    bool is_greenlet;         /* Python's extension of that name. */
    _Atomic bool lacks_rules; /* A walk has met code that its tables leave out. */
    bool was_searched;        /* For the following. */
    const struct debug_frame *debug_frame;
    enum module_state state; /* Changed under the unwind lock. */
    bool is_kept;            /* These two are the helper's. */
    uint32_t sent_in;        /* The checkpoint since which its readers know it. */
    uint8_t build_id_bytes;
    uint8_t build_id[WIRE_BUILD_ID_MAX_BYTES];
};

/* How to read a module. Code on the caller's own stack cannot be unloaded under it; any other
 * can, and is read only through copies. */
enum module_access { MODULE_IN_USE, MODULE_MAY_VANISH };

/* For start-up, with each entry of dl_iterate_phdr(). NULL when there is no room. */
struct module *module_add_permanent(const struct dl_phdr_info *info, uint32_t flags);

/* Whether any module is loaded at this address now. Quick, and needs no lock. */
bool module_covers(uintptr_t address);

/* The module loaded at this address now, or NULL. The caller holds the unwind lock. */
struct module *module_at(uintptr_t address, enum module_access access);

/* NULL past the last id. */
struct module *module_by_id(uint32_t id);

bool module_is_loaded(const struct module *module, enum module_access access);

/* For the helper: an address as a frame, with the id of any module that holds it. */
uint64_t module_frame_of_global(uintptr_t address);

/* For the helper: a sweep frees the ids of unloaded modules, but for those kept since the last. */
void module_keep(uint32_t id);
void modules_sweep(void);

#endif
