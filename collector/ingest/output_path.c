#include "ingest/output_path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/strings.h"
#include "base/text.h"

enum { MAX_NAME_BYTES = 64 };

static bool skip(const char **next, const char *field)
{
    bool is_there = string_starts_with(*next, field);
    *next += is_there ? strlen(field) : 0;
    return is_there;
}

static void add_name(struct text *path, const char *name)
{
    for (size_t i = 0; name[i] && i < MAX_NAME_BYTES; i++) {
        bool is_plain = name[i] > ' ' && name[i] <= '~' && (i || name[i] != '-');
        text_add_bytes(path, is_plain ? &name[i] : "_", 1);
    }
}

/* In UTC, as the shim writes it. */
static void add_timestamp(struct text *path, time_t time)
{
    char stamp[sizeof "20240131-235959"];
    text_add_bytes(path, stamp, strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime(&time)));
}

char *output_path_expand(const char *pattern, const struct path_fields *fields)
{
    struct text path = {0};
    for (const char *next = pattern; *next;) {
        if (skip(&next, "{name}"))
            add_name(&path, fields->name);
        else if (skip(&next, "{pid}"))
            text_format(&path, "%u", fields->pid);
        else if (skip(&next, "{timestamp}"))
            add_timestamp(&path, fields->time);
        else
            text_add_bytes(&path, next++, 1);
    }
    return text_take(&path);
}

bool output_path_make_folders(const char *path, struct made_folders *made)
{
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        char *folder = memory_format("%.*s", (int)(slash - path), path);
        if (mkdir(folder, ACCESSPERMS) == 0) {
            array_push(&made->paths, folder);
            continue;
        }
        int number = errno;
        bool exists = access(folder, F_OK) == 0;
        free(folder);
        errno = number;
        if (!exists)
            return false;
    }
    return true;
}

void output_path_drop_unused(struct made_folders *made)
{
    for (size_t i = made->paths.count; i-- > 0;) {
        rmdir(made->paths.items[i]);
        free(made->paths.items[i]);
    }
    array_free(&made->paths);
}

bool output_path_is_same(const char *path, const char *other_path)
{
    struct stat first;
    struct stat second;
    return other_path && stat(path, &first) == 0 && stat(other_path, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
