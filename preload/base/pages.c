#include "base/pages.h"

#include <sys/mman.h>

#include "base/compiler.h"
#include "base/sys.h"
#include "base/target.h"

static _Atomic bool may_be_locked;

void pages_expect_locking(void)
{
    atomic_store(&may_be_locked, true);
}

/* A new mapping is set against the target's limit on locked memory, and filled in, before it can be
 * unlocked. One that grows from an unlocked page is neither. */
long pages_map(size_t size_bytes)
{
    bool may_call = !target.is_sandboxed;
    size_t first_bytes = may_call && atomic_load(&may_be_locked) ? PAGE_BYTES : size_bytes;
    long start = sys(SYS_mmap, 0, first_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start < 0 || !may_call)
        return start;
    /* One touch of a huge page would cost 2 MiB. */
    sys(SYS_madvise, start, first_bytes, MADV_NOHUGEPAGE);
    sys(SYS_munlock, start, first_bytes);
    if (first_bytes == size_bytes)
        return start;
    long grown = sys(SYS_mremap, start, first_bytes, size_bytes, MREMAP_MAYMOVE);
    if (grown < 0)
        sys(SYS_munmap, start, first_bytes);
    return grown;
}
