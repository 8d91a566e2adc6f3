#include "hooks/task_folder.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include "base/task_path.h"
#include "base/text.h"
#include "hooks/next.h"
#include "hooks/own_proc.h"
#include "stream/helper_thread.h"

/* The folder's own two links, one for a thread of the target's, and one for the helper. */
enum { FEWEST_LINKS = 4 };

static PROF_NOINLINE bool is_task_folder(int folder_fd, const char *path)
{
    return own_proc_shows_helper() && own_proc_is_entry(folder_fd, path ? path : "", "task");
}

/* struct stat64 is the same. */
static int correct_stat(int result, int folder_fd, const char *path, void *attributes)
{
    struct stat *status = attributes;
    if (result == 0 &&
        unlikely(own_proc_could_be(major(status->st_dev), status->st_size, status->st_blksize)) &&
        status->st_nlink >= FEWEST_LINKS && is_task_folder(folder_fd, path))
        status->st_nlink--;
    return result;
}

static int correct_statx(int result, int folder_fd, const char *path, struct statx *status)
{
    if (result == 0 &&
        unlikely(own_proc_could_be(status->stx_dev_major, (int64_t)status->stx_size,
                                   status->stx_blksize)) &&
        status->stx_nlink >= FEWEST_LINKS && is_task_folder(folder_fd, path))
        status->stx_nlink--;
    return result;
}

/* Programs that were built for glibc before 2.33 call the older names, with a version first. */
#define PATH_HOOKS(name, older_name, type)                                                         \
    PROF_EXPORT int name(const char *path, struct type *status)                                    \
    {                                                                                              \
        return correct_stat(NEXT(name)(path, status), AT_FDCWD, path, status);                     \
    }                                                                                              \
    PROF_EXPORT int older_name(int version, const char *path, struct type *status)                 \
    {                                                                                              \
        return correct_stat(NEXT(older_name)(version, path, status), AT_FDCWD, path, status);      \
    }

PATH_HOOKS(stat, __xstat, stat)
PATH_HOOKS(stat64, __xstat64, stat64)
PATH_HOOKS(lstat, __lxstat, stat)
PATH_HOOKS(lstat64, __lxstat64, stat64)

#define DESCRIPTOR_HOOKS(name, older_name, type)                                                   \
    PROF_EXPORT int name(int fd, struct type *status)                                              \
    {                                                                                              \
        return correct_stat(NEXT(name)(fd, status), fd, NULL, status);                             \
    }                                                                                              \
    PROF_EXPORT int older_name(int version, int fd, struct type *status)                           \
    {                                                                                              \
        return correct_stat(NEXT(older_name)(version, fd, status), fd, NULL, status);              \
    }

DESCRIPTOR_HOOKS(fstat, __fxstat, stat)
DESCRIPTOR_HOOKS(fstat64, __fxstat64, stat64)

#define RELATIVE_HOOKS(name, older_name, type)                                                     \
    PROF_EXPORT int name(int fd, const char *path, struct type *status, int flags)                 \
    {                                                                                              \
        return correct_stat(NEXT(name)(fd, path, status, flags), fd, path, status);                \
    }                                                                                              \
    PROF_EXPORT int older_name(int version, int fd, const char *path, struct type *status,         \
                               int flags)                                                          \
    {                                                                                              \
        return correct_stat(NEXT(older_name)(version, fd, path, status, flags), fd, path, status); \
    }

RELATIVE_HOOKS(fstatat, __fxstatat, stat)
RELATIVE_HOOKS(fstatat64, __fxstatat64, stat64)

PROF_EXPORT int statx(int fd, const char *path, int flags, unsigned mask, struct statx *status)
{
    return correct_statx(NEXT(statx)(fd, path, flags, mask, status), fd, path, status);
}

/* struct dirent is the same, and so are the kernel's entries. */
static bool has_helpers_number(const void *any_entry)
{
    const struct dirent64 *entry = any_entry;
    const char *cursor = entry->d_name;
    return entry->d_type == DT_DIR && *cursor > '0' && *cursor <= '9' && own_proc_shows_helper() &&
           text_read_decimal(&cursor) == (uint64_t)helper_thread_id() && !*cursor;
}

/* Only a folder of threads has both that number and a name under it. */
static PROF_NOINLINE bool lists_helper(int folder_fd)
{
    struct statfs system = {0};
    struct task_path name;
    text_format(name.text, sizeof name.text, "%d/comm", helper_thread_id());
    return sys(SYS_fstatfs, folder_fd, &system) == 0 && system.f_type == PROC_SUPER_MAGIC &&
           sys(SYS_faccessat, folder_fd, name.text, F_OK) == 0;
}

#define LISTING_HOOKS(reading_name, scanning_name, type)                                           \
    PROF_EXPORT struct type *reading_name(DIR *folder)                                             \
    {                                                                                              \
        struct type *entry = NEXT(reading_name)(folder);                                           \
        if (entry && unlikely(has_helpers_number(entry)) && lists_helper(dirfd(folder)))           \
            return next.reading_name(folder);                                                      \
        return entry;                                                                              \
    }                                                                                              \
    PROF_EXPORT int scanning_name(const char *path, struct type ***entries,                        \
                                  int (*wants)(const struct type *),                               \
                                  int (*compare)(const struct type **, const struct type **))      \
    {                                                                                              \
        int count = NEXT(scanning_name)(path, entries, wants, compare);                            \
        return count > 0 ? correct_scan(path, (void **)*entries, count) : count;                   \
    }

static int correct_scan(const char *path, void **entries, int count)
{
    for (int i = 0; i < count; i++) {
        if (has_helpers_number(entries[i]) && is_task_folder(AT_FDCWD, path)) {
            free(entries[i]);
            memmove(&entries[i], &entries[i + 1], (size_t)(count - i - 1) * sizeof *entries);
            return count - 1;
        }
    }
    return count;
}

LISTING_HOOKS(readdir, scandir, dirent)
LISTING_HOOKS(readdir64, scandir64, dirent64)

static long correct_entries(long result, int folder_fd, char *buffer, size_t size_bytes)
{
    for (long at = 0; at < result;) {
        const struct dirent64 *entry = (const struct dirent64 *)(buffer + at);
        long end = at + entry->d_reclen;
        if (unlikely(has_helpers_number(entry)) && lists_helper(folder_fd)) {
            memmove(buffer + at, buffer + end, (size_t)(result - end));
            result -= end - at;
            /* An empty answer would mean that the folder has ended. */
            return result ? result : NEXT(getdents64)(folder_fd, buffer, size_bytes);
        }
        at = end;
    }
    return result;
}

PROF_EXPORT ssize_t getdents64(int fd, void *buffer, size_t size_bytes)
{
    return correct_entries(NEXT(getdents64)(fd, buffer, size_bytes), fd, buffer, size_bytes);
}

long task_folder_correct(const struct system_call *call, long result)
{
    const long *argument = call->arguments;
    int fd = (int)argument[0];
    switch (call->number) {
    case SYS_getdents64:
        return correct_entries(result, fd, (char *)argument[1], (unsigned)argument[2]);
    case SYS_newfstatat:
        return correct_stat((int)result, fd, (const char *)argument[1], (void *)argument[2]);
    case SYS_statx:
        return correct_statx((int)result, fd, (const char *)argument[1], (void *)argument[4]);
    default:
        return result;
    }
}
