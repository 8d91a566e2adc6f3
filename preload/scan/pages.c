#include "scan/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/compiler.h"
#include "base/sys.h"

/* The kernel holds the lock on the process's mappings for each batch. */
enum { BATCH_PAGES = 4096, MAP_ENTRIES = 512, PRESENT_OR_SWAPPED_SHIFT = 62, OF_FILE_SHIFT = 61 };

static void ask_page_map(uintptr_t start, size_t count, uint8_t *is_used)
{
    int fd = (int)sys(SYS_open, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
    for (size_t done = 0; done < count; done += MAP_ENTRIES) {
        uint64_t entries[MAP_ENTRIES];
        /* What the kernel will not tell of must be read. */
        memset(entries, UINT8_MAX, sizeof entries);
        sys(SYS_pread64, fd, entries, sizeof entries,
            (start / PAGE_BYTES + done) * sizeof *entries);
        for (size_t i = 0; i < MAP_ENTRIES && done + i < count; i++)
            is_used[done + i] |= entries[i] >> PRESENT_OR_SWAPPED_SHIFT != 0;
    }
    sys_close(&fd);
}

/* The call fails if part of the range has been unmapped since it was listed. */
static void ask_kernel(uintptr_t start, size_t count, uint8_t *is_used)
{
    long result = sys(SYS_mincore, start, count * PAGE_BYTES, is_used);
    if (result == -ENOMEM && count > 1) {
        ask_kernel(start, count / 2, is_used);
        ask_kernel(start + count / 2 * PAGE_BYTES, count - count / 2, is_used + count / 2);
    } else if (result != 0) {
        memset(is_used, result != -ENOMEM, count);
    }
}

bool pages_walk(struct address_range range, bool or_swapped, pages_visitor *visit, void *context)
{
    uint8_t is_used[BATCH_PAGES] = {0};
    for (uintptr_t start = range.start & -(uintptr_t)PAGE_BYTES; start < range.end;
         start += BATCH_PAGES * PAGE_BYTES) {
        size_t count = LESSER(ROUND_UP(range.end - start, PAGE_BYTES) / PAGE_BYTES, BATCH_PAGES);
        ask_kernel(start, count, is_used);
        if (or_swapped)
            ask_page_map(start, count, is_used);
        for (const uint8_t *first = is_used;
             (first = memchr(first, 1, count - (size_t)(first - is_used)));) {
            const uint8_t *end = memchr(first, 0, count - (size_t)(first - is_used));
            end = end ? end : is_used + count;
            struct address_range run = {start + (size_t)(first - is_used) * PAGE_BYTES,
                                        start + (size_t)(end - is_used) * PAGE_BYTES};
            if (!visit((struct address_range){GREATER(run.start, range.start),
                                              LESSER(run.end, range.end)},
                       context))
                return false;
            first = end;
        }
    }
    return true;
}

void pages_walk_written(struct address_range range, pages_visitor *visit, void *context)
{
    uint64_t entries[MAP_ENTRIES] = {0};
    int fd = (int)sys(SYS_open, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
    for (uintptr_t page = range.start; page < range.end;) {
        size_t count = LESSER((range.end - page) / PAGE_BYTES, MAP_ENTRIES);
        if (sys(SYS_pread64, fd, entries, count * sizeof *entries,
                page / PAGE_BYTES * sizeof *entries) != (long)(count * sizeof *entries))
            break;
        for (size_t i = 0; i < count; i++, page += PAGE_BYTES) {
            if (entries[i] >> PRESENT_OR_SWAPPED_SHIFT && !(entries[i] >> OF_FILE_SHIFT & 1))
                visit((struct address_range){page, page + PAGE_BYTES}, context);
        }
    }
    sys_close(&fd);
}

static bool add_run(struct address_range run, void *total_bytes)
{
    *(uint64_t *)total_bytes += run.end - run.start;
    return true;
}

uint64_t pages_resident_bytes(struct address_range range)
{
    uint64_t total_bytes = 0;
    pages_walk(range, false, add_run, &total_bytes);
    return total_bytes;
}
