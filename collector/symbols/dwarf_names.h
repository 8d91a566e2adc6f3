/* What to call a function that DWARF describes, for debug_info.c. g++ gives a lambda, or a function
 * that is private to its file, no mangled name, so one is built from the scopes around it. */
#ifndef PROF_SYMBOLS_DWARF_NAMES_H
#define PROF_SYMBOLS_DWARF_NAMES_H

#include <elfutils/libdw.h>

#include "base/map.h"
#include "base/names.h"

struct dwarf_name {
    const char *name;    /* Perhaps mangled; may be NULL. */
    const char *variant; /* As in struct function. NULL if the mangled name says it. */
    bool is_built;       /* A symbol of the same function would spell it better. */
    bool is_vague;       /* Nothing but its entry tells it from others of its name. */
    Dwarf_Die place;     /* The entry that says where it is declared. */
};

/* The names that were worked out so far. All zeros is an empty one. */
struct dwarf_names {
    struct names strings;
    struct map by_entry;
    ARRAY(struct dwarf_name) list;
};

/* `language` is that of the unit that holds the code. The strings are borrowed. */
struct dwarf_name dwarf_names_find(struct dwarf_names *names, Dwarf_Die *function, int language);

void dwarf_names_free(struct dwarf_names *names);

/* The entry that every copy of a function leads back to. */
Dwarf_Die dwarf_names_declaration(Dwarf_Die *entry);

/* An attribute of the entry or of one that it leads back to; or NULL. */
const char *dwarf_names_string(Dwarf_Die *entry, unsigned int attribute_name);

#endif
