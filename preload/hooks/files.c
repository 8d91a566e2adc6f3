/* The calls that open, duplicate and read a file, which may be one that counts threads.
 * A path is looked at only after the kernel has accepted it, so a bad pointer still gets EFAULT. */
#include <stdarg.h>

#include "hooks/next.h"
#include "hooks/thread_count.h"

#define READ_HOOK(name, offset, parameters, arguments)                                             \
    static PROF_NOINLINE ssize_t name##_slowly parameters                                          \
    {                                                                                              \
        __auto_type call = NEXT(name);                                                             \
        ssize_t result = call arguments;                                                           \
        return thread_count_is_marked(fd)                                                          \
                   ? thread_count_correct(fd, buffer, size_bytes, offset, result)                  \
                   : result;                                                                       \
    }                                                                                              \
    PROF_EXPORT ssize_t name parameters                                                            \
    {                                                                                              \
        if (unlikely(thread_count_is_marked(fd) || !next.resolved))                                \
            return name##_slowly arguments;                                                        \
        return next.name arguments;                                                                \
    }

/* clang-format off */
READ_HOOK(read, THREAD_COUNT_AT_POSITION, (int fd, void *buffer, size_t size_bytes),
          (fd, buffer, size_bytes))
READ_HOOK(__read_chk, THREAD_COUNT_AT_POSITION,
          (int fd, void *buffer, size_t size_bytes, size_t room_bytes),
          (fd, buffer, size_bytes, room_bytes))
/* clang-format on */

#define PREAD_HOOKS(name, checked_name)                                                            \
    READ_HOOK(name, offset, (int fd, void *buffer, size_t size_bytes, off_t offset),               \
              (fd, buffer, size_bytes, offset))                                                    \
    READ_HOOK(checked_name, offset,                                                                \
              (int fd, void *buffer, size_t size_bytes, off_t offset, size_t room_bytes),          \
              (fd, buffer, size_bytes, offset, room_bytes))

PREAD_HOOKS(pread, __pread_chk)
PREAD_HOOKS(pread64, __pread64_chk)

#define TAKE_MODE(flags)                                                                           \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0;                             \
    va_end(rest)

#define OPEN_HOOKS(name, checked_name)                                                             \
    PROF_EXPORT int name(const char *path, int flags, ...)                                         \
    {                                                                                              \
        TAKE_MODE(flags);                                                                          \
        return thread_count_opened(NEXT(name)(path, flags, mode), AT_FDCWD, path);                 \
    }                                                                                              \
    PROF_EXPORT int checked_name(const char *path, int flags)                                      \
    {                                                                                              \
        return thread_count_opened(NEXT(checked_name)(path, flags), AT_FDCWD, path);               \
    }

OPEN_HOOKS(open, __open_2)
OPEN_HOOKS(open64, __open64_2)

#define OPENAT_HOOKS(name, checked_name)                                                           \
    PROF_EXPORT int name(int folder_fd, const char *path, int flags, ...)                          \
    {                                                                                              \
        TAKE_MODE(flags);                                                                          \
        return thread_count_opened(NEXT(name)(folder_fd, path, flags, mode), folder_fd, path);     \
    }                                                                                              \
    PROF_EXPORT int checked_name(int folder_fd, const char *path, int flags)                       \
    {                                                                                              \
        return thread_count_opened(NEXT(checked_name)(folder_fd, path, flags), folder_fd, path);   \
    }

OPENAT_HOOKS(openat, __openat_2)
OPENAT_HOOKS(openat64, __openat64_2)

static FILE *stream_opened(FILE *stream, const char *path)
{
    if (stream)
        thread_count_opened(fileno(stream), AT_FDCWD, path);
    return stream;
}

#define STREAM_HOOKS(name, reopening_name)                                                         \
    PROF_EXPORT FILE *name(const char *path, const char *mode)                                     \
    {                                                                                              \
        return stream_opened(NEXT(name)(path, mode), path);                                        \
    }                                                                                              \
    PROF_EXPORT FILE *reopening_name(const char *path, const char *mode, FILE *stream)             \
    {                                                                                              \
        return stream_opened(NEXT(reopening_name)(path, mode, stream), path);                      \
    }

STREAM_HOOKS(fopen, freopen)
STREAM_HOOKS(fopen64, freopen64)

PROF_EXPORT int dup(int fd)
{
    return thread_count_duplicated(NEXT(dup)(fd), fd);
}

PROF_EXPORT int dup2(int fd, int wanted_fd)
{
    return thread_count_duplicated(NEXT(dup2)(fd, wanted_fd), fd);
}

PROF_EXPORT int dup3(int fd, int wanted_fd, int flags)
{
    return thread_count_duplicated(NEXT(dup3)(fd, wanted_fd, flags), fd);
}
