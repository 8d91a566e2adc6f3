#include "stream/backlog.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/compiler.h"
#include "base/sys.h"
#include "wire/control.h"

enum { MEMORY_BYTES = 512 << 10, PEEK_BYTES = 64 << 10 };

/* RLIMIT_FSIZE holds for a memfd too, and a write that starts beyond it raises a signal. */
static bool write_at(int fd, const uint8_t *bytes, size_t size_bytes, size_t offset)
{
    return offset + size_bytes <= sys_file_limit_bytes() &&
           sys(SYS_pwrite64, fd, bytes, size_bytes, offset) == (long)size_bytes;
}

static bool move_to_file(struct backlog *backlog)
{
    if (backlog->is_in_file)
        return true;
    size_t size_bytes = backlog_bytes(backlog);
    int fd = (int)sys(SYS_memfd_create, "prof-backlog", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || !write_at(fd, backlog->memory + backlog->start, size_bytes, 0)) {
        sys_close(&fd);
        return false;
    }
    backlog_clear(backlog);
    *backlog = (struct backlog){backlog->memory, .is_in_file = true, .fd = fd, .end = size_bytes};
    return true;
}

static void add_to_memory(struct backlog *backlog, const uint8_t *bytes, size_t size_bytes)
{
    if (backlog->end + size_bytes > MEMORY_BYTES) {
        backlog->end -= backlog->start;
        memmove(backlog->memory, backlog->memory + backlog->start, backlog->end);
        backlog->start = 0;
    }
    memcpy(backlog->memory + backlog->end, bytes, size_bytes);
}

bool backlog_add(struct backlog *backlog, const uint8_t *bytes, size_t size_bytes)
{
    if (!backlog->memory && !(backlog->memory = arena_allocate(MEMORY_BYTES)))
        return false;
    if (!backlog->is_in_file && backlog_bytes(backlog) + size_bytes <= MEMORY_BYTES)
        add_to_memory(backlog, bytes, size_bytes);
    else if (!move_to_file(backlog) || !write_at(backlog->fd, bytes, size_bytes, backlog->end))
        return false;
    backlog->end += size_bytes;
    return true;
}

size_t backlog_peek(struct backlog *backlog, const uint8_t **bytes)
{
    *bytes = backlog->memory + (backlog->is_in_file ? 0 : backlog->start);
    if (!backlog->is_in_file)
        return backlog_bytes(backlog);
    long got = sys(SYS_pread64, backlog->fd, backlog->memory,
                   LESSER(backlog_bytes(backlog), PEEK_BYTES), backlog->start);
    return got > 0 ? (size_t)got : 0;
}

void backlog_remove(struct backlog *backlog, size_t size_bytes)
{
    backlog->start += size_bytes;
    if (!backlog_bytes(backlog))
        backlog_clear(backlog);
    else if (backlog->is_in_file && size_bytes)
        sys(SYS_fallocate, backlog->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
            backlog->start);
}

int backlog_seal(struct backlog *backlog, uint8_t *first_byte)
{
    if (!move_to_file(backlog))
        return -1;
    /* A write that failed part-way has left bytes past the end. */
    sys(SYS_ftruncate, backlog->fd, backlog->end);
    bool is_sealed = sys(SYS_lseek, backlog->fd, backlog->start, SEEK_SET) >= 0 &&
                     sys(SYS_read, backlog->fd, first_byte, 1) == 1 &&
                     sys(SYS_fcntl, backlog->fd, F_ADD_SEALS, CONTROL_HANDOVER_SEALS) == 0;
    return is_sealed ? backlog->fd : -1;
}

void backlog_clear(struct backlog *backlog)
{
    if (backlog->is_in_file)
        sys_close(&backlog->fd);
    if (backlog->end)
        arena_clear(backlog->memory, MEMORY_BYTES);
    *backlog = (struct backlog){.memory = backlog->memory};
}
