/* Leaves the helper out of the thread count that the target reads from its own `stat` and `status`.
 * The files stay the kernel's: a descriptor is marked when it is opened, and what is read from it
 * is corrected afterwards. For any thread, even in a signal handler. Nothing here changes errno. */
#ifndef PROF_HOOKS_THREAD_COUNT_H
#define PROF_HOOKS_THREAD_COUNT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/compiler.h"
#include "hooks/image.h"

enum { THREAD_COUNT_MARKS = 128, THREAD_COUNT_AT_POSITION = -1 };

/* A marked descriptor's complement, at the index that its low bits give. */
extern PROF_HIDDEN _Atomic int thread_count_marks[THREAD_COUNT_MARKS];

/* No hook watches close(), so a mark can outlast its file until the descriptor is next read. */
PROF_INLINE bool thread_count_is_marked(int fd)
{
    return atomic_load_explicit(&thread_count_marks[(unsigned)fd % THREAD_COUNT_MARKS],
                                memory_order_relaxed) == ~fd;
}

/* At start-up. */
void thread_count_init(const struct image *libc);

/* After a call that gave `fd`, which is negative if it failed. Both return it. */
int thread_count_opened(int fd, int folder_fd, const char *path);
int thread_count_duplicated(int fd, int original_fd);

/* After a read from a marked descriptor that gave `result`. Returns the result for the target. */
ssize_t thread_count_correct(int fd, void *buffer, size_t size_bytes, off_t offset, ssize_t result);

#endif
