#include "hooks/thread_count.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/arena.h"
#include "base/sys.h"
#include "hooks/own_proc.h"

enum { SNAPSHOT_BYTES = 4 * PAGE_BYTES, FIELDS_FROM_NAME_TO_COUNT = 18, STDIO_TABLE_ENTRIES = 21 };

/* The kernel makes a file's text for a read at its start, and serves the reads that follow on from
 * that text. A snapshot does the same for the corrected text. */
struct marked_file {
    dev_t device;
    ino_t inode;
    char *snapshot;
    size_t snapshot_bytes;
    off_t next_offset; /* 0 if the snapshot is out of date. */
};

/* glibc's streams read through these tables, and so pass no hook. */
extern uint64_t _IO_file_jumps[STDIO_TABLE_ENTRIES];
extern uint64_t _IO_wfile_jumps[STDIO_TABLE_ENTRIES];
ssize_t _IO_file_read(FILE *stream, void *buffer, ssize_t size_bytes);

_Atomic int thread_count_marks[THREAD_COUNT_MARKS];
static struct marked_file files[THREAD_COUNT_MARKS];
static struct image libc_image;

void thread_count_init(const struct image *libc)
{
    libc_image = *libc;
}

static ssize_t read_for_stream(FILE *stream, void *buffer, ssize_t size_bytes)
{
    if (likely(!thread_count_is_marked(stream->_fileno)))
        return _IO_file_read(stream, buffer, size_bytes);
    return thread_count_correct(stream->_fileno, buffer, (size_t)size_bytes,
                                THREAD_COUNT_AT_POSITION,
                                _IO_file_read(stream, buffer, size_bytes));
}

/* Not at start-up, since few programs ever need it. */
static void hook_streams_once(void)
{
    static _Atomic bool is_done;
    uint64_t *const tables[] = {_IO_file_jumps, _IO_wfile_jumps};
    if (atomic_exchange(&is_done, true))
        return;
    for (size_t table = 0; table < LENGTH_OF(tables); table++) {
        for (size_t i = 0; tables[table] && i < STDIO_TABLE_ENTRIES; i++) {
            if (tables[table][i] == (uintptr_t)_IO_file_read)
                image_write(&libc_image, &tables[table][i], (uintptr_t)read_for_stream);
        }
    }
}

static void mark(int fd, dev_t device, ino_t inode)
{
    struct marked_file *file = &files[fd % THREAD_COUNT_MARKS];
    file->device = device;
    file->inode = inode;
    file->next_offset = 0;
    atomic_store(&thread_count_marks[fd % THREAD_COUNT_MARKS], ~fd);
}

static PROF_NOINLINE void mark_if_own(int fd, int folder_fd, const char *path, const char *name)
{
    struct stat status = {0};
    if (!own_proc_shows_helper() || sys(SYS_fstat, fd, &status) != 0 ||
        !own_proc_could_be(major(status.st_dev), status.st_size, status.st_blksize) ||
        !own_proc_is_entry(folder_fd, path, name))
        return;
    hook_streams_once();
    mark(fd, status.st_dev, status.st_ino);
}

int thread_count_opened(int fd, int folder_fd, const char *path)
{
    if (fd < 0 || !path)
        return fd;
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (unlikely(strcmp(name, "stat") == 0 || strcmp(name, "status") == 0))
        mark_if_own(fd, folder_fd, path, name);
    return fd;
}

int thread_count_duplicated(int fd, int original_fd)
{
    if (fd >= 0 && unlikely(thread_count_is_marked(original_fd))) {
        const struct marked_file *original = &files[original_fd % THREAD_COUNT_MARKS];
        mark(fd, original->device, original->inode);
    }
    return fd;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* NULL if the text has no count. In `stat`, only the thread's name can hold a bracket. */
static char *find_count(char *text, size_t size_bytes)
{
    static const char label[] = "\nThreads:\t";
    const char *end = text + size_bytes;
    if (!is_digit(*text)) {
        char *line = memmem(text, size_bytes, label, strlen(label));
        return line ? line + strlen(label) : NULL;
    }
    char *cursor = memrchr(text, ')', size_bytes);
    for (int field = 0; cursor && field < FIELDS_FROM_NAME_TO_COUNT; field++) {
        cursor = memchr(cursor, ' ', (size_t)(end - cursor));
        cursor = cursor ? cursor + 1 : NULL;
    }
    return cursor;
}

/* The text must keep its length, or offsets would no longer be the kernel's. So when 10 becomes 9,
 * the next number gains a leading zero: an obsolete field of `stat`, or SigQ. */
static void subtract_helper(char *text, size_t size_bytes)
{
    const char *end = text + size_bytes;
    char *count = find_count(text, size_bytes);
    char *after = count;
    while (after && after < end && is_digit(*after))
        after++;
    char *next_number = after;
    while (next_number && next_number < end && !is_digit(*next_number))
        next_number++;
    if (after == count || next_number == end || (after == count + 1 && *count < '2'))
        return;

    char *digit = after - 1;
    for (; digit > count && *digit == '0'; digit--)
        *digit = '9';
    (*digit)--;
    if (*count == '0') {
        memmove(count, count + 1, (size_t)(next_number - count - 1));
        next_number[-1] = '0';
    }
}

static bool take_snapshot(struct marked_file *file, int fd)
{
    if (!file->snapshot && !(file->snapshot = arena_allocate(SNAPSHOT_BYTES)))
        return false;
    long length = sys(SYS_pread64, fd, file->snapshot, SNAPSHOT_BYTES, 0);
    if (length <= 0 || length == SNAPSHOT_BYTES)
        return false;
    file->snapshot_bytes = (size_t)length;
    subtract_helper(file->snapshot, file->snapshot_bytes);
    return true;
}

/* NULL, and the mark is gone, if the descriptor has become another file's. */
static struct marked_file *file_at(int fd)
{
    struct marked_file *file = &files[fd % THREAD_COUNT_MARKS];
    struct stat status = {0};
    if (sys(SYS_fstat, fd, &status) == 0 && status.st_dev == file->device &&
        status.st_ino == file->inode)
        return file;
    int marked = ~fd;
    atomic_compare_exchange_strong(&thread_count_marks[fd % THREAD_COUNT_MARKS], &marked, 0);
    return NULL;
}

ssize_t thread_count_correct(int fd, void *buffer, size_t size_bytes, off_t offset, ssize_t result)
{
    struct marked_file *file = result >= 0 && own_proc_shows_helper() ? file_at(fd) : NULL;
    if (!file)
        return result;
    bool moves_position = offset == THREAD_COUNT_AT_POSITION;
    if (moves_position)
        offset = sys(SYS_lseek, fd, 0, SEEK_CUR) - result;
    bool follows_on = offset > 0 && offset == file->next_offset;
    file->next_offset = 0;
    if (offset == 0 && result > 0 && (size_t)result < size_bytes) {
        subtract_helper(buffer, (size_t)result);
        return result;
    }
    if (!follows_on && (offset < 0 || result == 0 || !take_snapshot(file, fd)))
        return result;

    size_t length = file->snapshot_bytes;
    size_t start = LESSER((size_t)offset, length);
    size_t count = LESSER(size_bytes, length - start);
    memcpy(buffer, file->snapshot + start, count);
    file->next_offset = offset + (off_t)count;
    if (moves_position && count != (size_t)result)
        sys(SYS_lseek, fd, file->next_offset, SEEK_SET);
    return (ssize_t)count;
}
