#include "base/proc_files.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct pids proc_list_pids(void)
{
    struct pids pids = {0};
    DIR *listing = opendir("/proc");
    if (!listing)
        return pids;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, DECIMAL);
        if (pid > 0)
            array_push(&pids.list, pid);
    }
    closedir(listing);
    return pids;
}

bool proc_read_path(const char *path, struct text *contents)
{
    text_truncate(contents, 0);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char bytes[BUFSIZ];
    ssize_t got;
    while ((got = read(descriptor, bytes, sizeof bytes)) > 0)
        text_add_bytes(contents, bytes, (size_t)got);
    close(descriptor);
    return got == 0;
}

bool proc_read(pid_t pid, const char *file, struct text *contents)
{
    char *path = memory_format("/proc/%d/%s", pid, file);
    bool ok = proc_read_path(path, contents);
    free(path);
    return ok;
}

char *proc_link(pid_t pid, const char *link)
{
    char target[PATH_MAX] = {0};
    char *path = memory_format("/proc/%d/%s", pid, link);
    bool ok = readlink(path, target, sizeof target - 1) > 0;
    free(path);
    string_cut_suffix(target, PROC_DELETED_MARK);
    return ok ? memory_copy_string(target) : NULL;
}

const char *proc_field(const struct text *contents, const char *key)
{
    for (const char *line = text_string(contents); *line; line += *line == '\n') {
        if (string_starts_with(line, key))
            return line + strlen(key);
        line += strcspn(line, "\n");
    }
    return NULL;
}

int64_t proc_number(const struct text *contents, const char *key)
{
    const char *field = proc_field(contents, key);
    return field ? strtoll(field, NULL, DECIMAL) : -1;
}

int64_t proc_last_number(const struct text *contents, const char *key)
{
    const char *field = proc_field(contents, key);
    const char *tab = field ? memrchr(field, '\t', strcspn(field, "\n")) : NULL;
    return tab ? strtoll(tab, NULL, DECIMAL) : -1;
}
