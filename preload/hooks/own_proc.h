/* Tells which paths lead into this process's own folder of /proc.
 * For any thread, even in a signal handler. The kernel must have accepted the path already. */
#ifndef PROF_HOOKS_OWN_PROC_H
#define PROF_HOOKS_OWN_PROC_H

#include <stdbool.h>
#include <stdint.h>

/* Whether /proc counts a thread that the target knows nothing of. */
bool own_proc_shows_helper(void);

/* Whether these attributes are those of a process's file or folder in /proc. */
static inline bool own_proc_could_be(uint32_t device_major, int64_t size_bytes, int64_t block_bytes)
{
    enum { PROC_BLOCK_BYTES = 1024 };
    return block_bytes == PROC_BLOCK_BYTES && size_bytes == 0 && device_major == 0;
}

/* Whether the path, taken as openat() takes it, is the entry `name` of this process or of one of
 * its threads. An empty path stands for the descriptor itself. */
bool own_proc_is_entry(int folder_fd, const char *path, const char *name);

#endif
