/* The ELF files under the user's symbol folders, by build id, whatever they are called.
 * The folders are walked when first needed, within limits. For one thread at a time. */
#ifndef PROF_SYMBOLS_SHELF_H
#define PROF_SYMBOLS_SHELF_H

#include "base/array.h"
#include "base/text.h"

enum { SHELF_MAX_DEPTH = 8, SHELF_MAX_ENTRIES = 50000 };

/* From the most telling to the least. */
enum shelf_worth { SHELF_LINES, SHELF_NAMES, SHELF_STRIPPED, SHELF_DAMAGED };

struct shelf_file {
    char *path;
    char *build_id;
    enum shelf_worth worth;
    bool has_code;
};

struct shelf {
    ARRAY(char *) folders;
    ARRAY(struct shelf_file) files;
    size_t entry_count;
    const char *cut_folder; /* The first in which a limit was met, or NULL. */
    bool is_walked;
};

/* Adds a folder to a list as shelf_new() takes it. */
void shelf_list_add(struct text *list, const char *folder);

/* The folders are separated by colons, and `\:` is a colon in a name. They may be NULL. */
struct shelf *shelf_new(const char *folders);
void shelf_free(struct shelf *shelf);

/* The most telling file of that build, or NULL. Borrowed. */
const struct shelf_file *shelf_find(struct shelf *shelf, const char *build_id, bool needs_code);

#endif
