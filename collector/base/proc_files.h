/* Reads the files of /proc, where a process may end at any moment. */
#ifndef PROF_BASE_PROC_FILES_H
#define PROF_BASE_PROC_FILES_H

#include "base/array.h"
#include "base/text.h"

#include <stdint.h>
#include <sys/types.h>

/* The kernel puts it after the path of a file that is gone. */
#define PROC_DELETED_MARK " (deleted)"

struct pids {
    ARRAY(pid_t) list;
};

/* Every process in sight. The caller frees the list. */
struct pids proc_list_pids(void);

/* Each replaces the text with a file's bytes, or with nothing if it cannot be read. */
bool proc_read_path(const char *path, struct text *contents);
bool proc_read(pid_t pid, const char *file, struct text *contents);

/* Where a link such as "exe" leads, or NULL. The caller frees it. */
char *proc_link(pid_t pid, const char *link);

/* What follows the key on the first line that starts with it, or NULL. */
const char *proc_field(const struct text *contents, const char *key);

/* The number there, or -1. */
int64_t proc_number(const struct text *contents, const char *key);

/* The last number on that line, or -1. */
int64_t proc_last_number(const struct text *contents, const char *key);

#endif
