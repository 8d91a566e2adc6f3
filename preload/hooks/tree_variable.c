#include "hooks/tree_variable.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/peek.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"
#include "hooks/environment.h"
#include "scan/layout.h"
#include "wire/control.h"

enum { TREE_NUMBERS_BYTES = 160 };

#define SERVER_MARK "@"
#define PASSED_OVER_MARK "-"

static uint64_t hash_of_output(void)
{
    uint64_t hash = 0;
    for (const char *character = target.settings.output; *character; character++)
        hash = hash_mix(hash, (uint8_t)*character);
    return (uint32_t)hash;
}

bool tree_variable_predates_filters(uint64_t seccomp_filters)
{
    const char *cursor = secure_getenv(CONTROL_TREE_VARIABLE);
    return cursor && seccomp_filters > text_read_decimal(&cursor);
}

/* The value is "FILTERS HASH PID START COLLECTOR PLACE". The collector is four numbers, and the
 * place is a file, or a mark and a socket. */
struct tree tree_variable_read(void)
{
    const char *cursor = environment_copy(CONTROL_TREE_VARIABLE);
    struct tree tree = {0};
    if (!cursor)
        return tree;
    tree.seccomp_filters = text_read_decimal(&cursor);
    tree.inherited = text_read_hex(&cursor) == hash_of_output();
    tree.first_pid = text_read_decimal(&cursor);
    tree.start_us = text_read_decimal(&cursor);
    tree.collector.device = text_read_hex(&cursor);
    tree.collector.inode = text_read_hex(&cursor);
    tree.collector.changed_ns = text_read_hex(&cursor);
    tree.collector.is_roots = text_read_decimal(&cursor);
    text_skip_blanks(&cursor);
    tree.file_path = tree.inherited && *cursor == '/' ? cursor : NULL;
    tree.server = tree.inherited && *cursor == *SERVER_MARK ? cursor + 1 : NULL;
    tree.is_passed_over = tree.inherited && *cursor == *PASSED_OVER_MARK;
    return tree;
}

/* NULL if nothing changes. */
static char *absolute_preload(const char *entry, const char *shim_path)
{
    static char folder[PATH_BYTES];
    const char *relative = strstr(entry, shim_path);
    if (*shim_path == '/' || !relative || !strchr("=: ", relative[-1]) ||
        sys(SYS_getcwd, folder, sizeof folder) <= 0 || strpbrk(folder, ": "))
        return NULL;
    size_t capacity = strlen(entry) + strlen(folder) + sizeof "/";
    char *changed = arena_allocate(capacity);
    if (changed) {
        struct text text = text_over(changed, capacity);
        text_add_bytes(&text, entry, (size_t)(relative - entry));
        text_add(&text, "%s/%s", folder, relative);
    }
    return changed;
}

/* Not by setenv: shells have their own, which is not ready yet. */
void tree_variable_publish(struct tree tree, const char *shim_path)
{
    static char tree_entry[PATH_BYTES + TREE_NUMBERS_BYTES];
    size_t count = 0;
    while (environ[count])
        count++;
    char **entries = arena_allocate((count + 2) * sizeof *entries);
    if (!entries)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        char *changed = NULL;
        if (text_starts_with(environ[i], "LD_PRELOAD="))
            changed = absolute_preload(environ[i], shim_path);
        if (!text_starts_with(environ[i], CONTROL_TREE_VARIABLE "="))
            entries[kept++] = changed ? changed : environ[i];
    }
    const char *mark = tree.is_passed_over ? PASSED_OVER_MARK : tree.server ? SERVER_MARK : "";
    const char *place = tree.server ? tree.server : tree.file_path;
    text_format(tree_entry, sizeof tree_entry,
                CONTROL_TREE_VARIABLE "=%ld %lx %d %ld %lx %lx %lx %d %s%s", tree.seccomp_filters,
                hash_of_output(), target.pid, target.start_us, tree.collector.device,
                tree.collector.inode, tree.collector.changed_ns, tree.collector.is_roots, mark,
                place ? place : "");
    entries[kept] = tree_entry;
    environ = entries;
    layout.environment =
        (struct address_range){(uintptr_t)entries, (uintptr_t)(entries + kept + 1)};
}

/* A bad pointer must get EFAULT from the real call. Entries lie close together, so few are tried.
 */
static bool is_readable(const void *address, uintptr_t *last_good_page)
{
    char byte;
    uintptr_t page = (uintptr_t)address / PAGE_BYTES + 1;
    if (page != *last_good_page && !peek(&byte, (uintptr_t)address, sizeof byte))
        return false;
    *last_good_page = page;
    return true;
}

char *const *tree_variable_find(char *const *environment, const char *prefix)
{
    char *const *found = NULL;
    uintptr_t list_page = 0;
    uintptr_t entry_page = 0;
    for (; is_readable(environment, &list_page); environment++) {
        if (!*environment)
            return found;
        if (!is_readable(*environment, &entry_page))
            break;
        found = text_starts_with(*environment, prefix) ? environment : found;
    }
    return NULL;
}

bool tree_variable_is_passed_on(char *const *environment)
{
    const char *destination = target.settings.collector && !target.found_server
                                  ? "PROF_COLLECTOR="
                                  : CONTROL_TREE_VARIABLE "=";
    char *const *preload = tree_variable_find(environment, "LD_PRELOAD=");
    return preload && strstr(*preload, "libprof") && tree_variable_find(environment, destination);
}
