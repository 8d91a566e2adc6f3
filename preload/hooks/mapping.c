/* mmap, munmap and mremap. libc's own calls do not come here, and another allocator's are passed
 * over, so no block is counted twice. */
#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>

#include "base/sys.h"
#include "hooks/allocation.h"
#include "hooks/hidden_allocator.h"
#include "hooks/next.h"
#include "sample/heap.h"
#include "sample/heap_stack.h"
#include "sample/mappings.h"
#include "sample/pin.h"
#include "scan/layout.h"
#include "unwind/frame.h"

/* An allocator maps its first memory from inside the dlsym that would find the real function. */
#define REAL_CALL(name, ...)                                                                       \
    (next.name ? (long)next.name(__VA_ARGS__) : with_errno(sys(SYS_##name, __VA_ARGS__)))

static long with_errno(long result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

static void note(enum mapping_change_kind kind, const void *start, size_t size_bytes,
                 struct call_site site)
{
    struct mapping_change change = {
        kind, {(uintptr_t)start, (uintptr_t)start + ROUND_UP(size_bytes, PAGE_BYTES)}, {0}, NULL};
    if (heap_mode() == WIRE_HEAP_OFF || in_unwind_lock ||
        range_holds(layout.allocator, site.return_address) || change.range.start % PAGE_BYTES ||
        change.range.end <= change.range.start || change.range.end >> FRAME_ADDRESS_BITS)
        return;
    int saved_errno = errno;
    struct thread *thread = change.mover = allocation_enter();
    if (thread) {
        struct pin pin = pin_for_lookup(thread);
        if (kind != MAPPING_REMOVED && kind != MAPPING_LEAVING)
            change.origin = (struct live_origin){.birth_us = heap_birth_us(),
                                                 .stack = heap_stack_id(thread, &site),
                                                 .thread = thread->id};
        mappings_change(&change);
        pin_release(pin);
        allocation_pass_on_alarm();
    }
    allocation_leave(thread);
    errno = saved_errno;
}

PROF_EXPORT void *mmap(void *wanted, size_t size_bytes, int protection, int flags, int fd,
                       off_t offset)
{
    void *start = (void *)REAL_CALL(mmap, wanted, size_bytes, protection, flags, fd, offset);
    if (flags & MAP_ANONYMOUS)
        hidden_allocator_see_mapping(CALL_SITE().return_address, size_bytes, protection, flags);
    if (start != MAP_FAILED && (flags & MAP_ANONYMOUS))
        note(protection == PROT_NONE ? MAPPING_RESERVED : MAPPING_ADDED, start, size_bytes,
             CALL_SITE());
    else if (start != MAP_FAILED && (flags & MAP_FIXED))
        note(MAPPING_REMOVED, start, size_bytes, CALL_SITE());
    return start;
}

PROF_EXPORT void *mmap64(void *wanted, size_t size_bytes, int protection, int flags, int fd,
                         off64_t offset) __attribute__((alias("mmap")));

PROF_EXPORT int munmap(void *start, size_t size_bytes)
{
    note(MAPPING_REMOVED, start, size_bytes, CALL_SITE());
    return (int)REAL_CALL(munmap, start, size_bytes);
}

PROF_EXPORT void *mremap(void *start, size_t size_bytes, size_t new_size_bytes, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
    va_end(rest);

    note(MAPPING_LEAVING, start, size_bytes, CALL_SITE());
    void *moved = (void *)REAL_CALL(mremap, start, size_bytes, new_size_bytes, flags, wanted);
    if (moved == MAP_FAILED || (flags & MREMAP_DONTUNMAP))
        note(MAPPING_ARRIVED, start, size_bytes, CALL_SITE());
    /* A size of zero makes a second view of shared memory, and nothing left. */
    if (moved != MAP_FAILED)
        note(size_bytes ? MAPPING_ARRIVED : MAPPING_REMOVED, moved, new_size_bytes, CALL_SITE());
    return moved;
}
