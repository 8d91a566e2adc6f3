#include "scan/reader.h"

#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>

#include "base/compiler.h"
#include "base/sys.h"
#include "scan/pages.h"

enum {
    BULK_BYTES = 64 << 10,
    KEPT_PAGES = 32,
    SMALL_RANGE_BYTES = 2 * PAGE_BYTES,
    WORK_BETWEEN_CHECKS_BYTES = 512 << 10,
    WORK_OF_A_VISIT_BYTES = 256,
    STRIDE_BYTES = 256 << 20
};

struct copies {
    uint64_t bulk[BULK_BYTES / WORD_BYTES];
    uint64_t pages[KEPT_PAGES][PAGE_BYTES / WORD_BYTES];
    uintptr_t page_addresses[KEPT_PAGES];
};

struct visit {
    struct reader *reader;
    words_visitor *visitor;
    void *context;
};

bool reader_open(struct reader *reader)
{
    reader->tid = (int)sys(SYS_gettid);
    reader->memory_fd = (int)sys(SYS_open, "/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    return scratch_reserve(&reader->memory, sizeof(struct copies));
}

void reader_close(struct reader *reader)
{
    sys_close(&reader->memory_fd);
    scratch_free(&reader->memory);
}

void reader_forget(struct reader *reader)
{
    struct copies *copies = reader->memory.items;
    memset(copies->page_addresses, 0, sizeof copies->page_addresses);
}

static bool may_work(struct reader *reader, size_t work_bytes)
{
    reader->work_bytes += work_bytes;
    if (reader->work_bytes >= WORK_BETWEEN_CHECKS_BYTES && !reader->stopped) {
        reader->work_bytes = 0;
        reader->stopped = !reader->goes_on();
    }
    return !reader->stopped;
}

/* Written to ourselves, not read: the kernel pins the far side's pages, and to pin a page that is
 * shared with a forked process it would copy it. The file is slower, and reads what is protected.
 */
static size_t copy(struct reader *reader, void *destination, uintptr_t address, size_t size_bytes)
{
    struct iovec source = {(void *)address, size_bytes};
    struct iovec far_side = {destination, size_bytes};
    long copied = sys(SYS_process_vm_writev, reader->tid, &source, 1, &far_side, 1, 0);
    if (copied == -EFAULT)
        copied = sys(SYS_pread64, reader->memory_fd, destination, size_bytes, address);
    size_t copied_bytes = copied > 0 ? (size_t)copied : 0;
    reader->read_bytes += copied_bytes;
    return copied_bytes;
}

bool reader_is_allowed(struct reader *reader)
{
    uint64_t words[2] = {0};
    return copy(reader, &words[0], (uintptr_t)&words[1], WORD_BYTES) == WORD_BYTES;
}

static const uint64_t *words_at(struct reader *reader, uintptr_t address)
{
    struct copies *copies = reader->memory.items;
    uintptr_t page = address & -(uintptr_t)PAGE_BYTES;
    size_t slot = page / PAGE_BYTES % KEPT_PAGES;
    if (copies->page_addresses[slot] != page) {
        copies->page_addresses[slot] = page;
        reader->work_bytes += PAGE_BYTES;
        if (copy(reader, copies->pages[slot], page, PAGE_BYTES) != PAGE_BYTES)
            memset(copies->pages[slot], 0, PAGE_BYTES);
    }
    return &copies->pages[slot][(address - page) / WORD_BYTES];
}

uint64_t reader_word(struct reader *reader, uintptr_t address)
{
    return *words_at(reader, address);
}

static bool visit_run(struct address_range run, void *context)
{
    const struct visit *visit = context;
    struct copies *copies = visit->reader->memory.items;
    while (run.start < run.end) {
        size_t wanted_bytes = LESSER(run.end - run.start, BULK_BYTES);
        if (!may_work(visit->reader, wanted_bytes))
            return false;
        size_t copied_bytes = copy(visit->reader, copies->bulk, run.start, wanted_bytes);
        visit->visitor(run.start, copies->bulk, copied_bytes / WORD_BYTES, visit->context);
        run.start += copied_bytes;
        if (!copied_bytes)
            run.start = ROUND_UP(run.start + 1, PAGE_BYTES);
    }
    return true;
}

void reader_visit(struct reader *reader, struct address_range range, words_visitor *visit,
                  void *context)
{
    range = (struct address_range){ROUND_UP(range.start, WORD_BYTES),
                                   range.end / WORD_BYTES * WORD_BYTES};
    if (range.start >= range.end || !may_work(reader, WORK_OF_A_VISIT_BYTES))
        return;
    if (range.end - range.start > SMALL_RANGE_BYTES) {
        /* Even a reservation that holds nothing takes time to walk. */
        for (uintptr_t start = range.start; start < range.end; start += STRIDE_BYTES) {
            struct address_range part = {start, LESSER(start + STRIDE_BYTES, range.end)};
            if (may_work(reader, (part.end - part.start) / PAGE_BYTES))
                pages_walk(part, reader->has_swap, visit_run,
                           &(struct visit){reader, visit, context});
        }
        return;
    }
    while (range.start < range.end) {
        uintptr_t end = LESSER(range.end, ROUND_UP(range.start + 1, PAGE_BYTES));
        visit(range.start, words_at(reader, range.start), (end - range.start) / WORD_BYTES,
              context);
        range.start = end;
    }
}
