#include "hooks/preload_variable.h"

#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"
#include "hooks/tree_variable.h"

#define PREFIX "LD_PRELOAD="
#define SEPARATORS ": "

static const char *own_path;

void preload_variable_init(const char *shim_path)
{
    own_path = shim_path;
}

/* access() asks for the real user, without the capabilities that an exec would take away. */
static bool is_out_of_reach(const char *path)
{
    long result = sys(SYS_access, path, R_OK);
    return result == -EACCES || result == -ENOENT;
}

/* NULL unless the environment has to change. */
static char *const *find_entry(char *const *environment)
{
    if (!own_path || target.is_sandboxed || !is_out_of_reach(own_path))
        return NULL;
    return tree_variable_find(environment, PREFIX);
}

/* Gives whether it left anything out. The copy needs as much room as the entry. */
static bool copy_entry(char *copy, const char *entry)
{
    bool has_changed = false;
    char *end = copy + strlen(PREFIX);
    memcpy(copy, PREFIX, sizeof PREFIX);
    for (const char *library = entry + strlen(PREFIX); *library;) {
        size_t length = strcspn(library, SEPARATORS);
        size_t separator_bytes = library[length] != '\0';
        memcpy(end, library, length);
        end[length] = '\0';
        if (*end == '/' && strstr(strrchr(end, '/'), "libprof.") && is_out_of_reach(end)) {
            has_changed = true;
        } else {
            end[length] = library[length];
            end += length + separator_bytes;
        }
        library += length + separator_bytes;
    }
    *end = '\0';
    return has_changed;
}

static size_t list_bytes(char *const *environment)
{
    size_t count = 0;
    while (environment[count])
        count++;
    return (count + 1) * sizeof *environment;
}

size_t preload_variable_room_bytes(char *const *environment)
{
    char *const *entry = find_entry(environment);
    return entry ? list_bytes(environment) + strlen(*entry) + 1 : 0;
}

char *const *preload_variable_copy(char *const *environment, void *room)
{
    size_t size_bytes = list_bytes(environment);
    char **list = memcpy(room, environment, size_bytes);
    char **entry = (char **)tree_variable_find(list, PREFIX);
    if (entry && copy_entry((char *)room + size_bytes, *entry))
        *entry = (char *)room + size_bytes;
    return list;
}

void preload_variable_mend_own(void)
{
    char **entry = (char **)find_entry(environ);
    char *copy = entry ? alloca(strlen(*entry) + 1) : NULL;
    if (copy && copy_entry(copy, *entry) && (copy = arena_copy_text(copy)))
        *entry = copy;
}
