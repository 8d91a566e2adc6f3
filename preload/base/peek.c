#include "base/peek.h"

#include <sys/uio.h>

#include "base/sys.h"

size_t peek_some(void *copy, uintptr_t address, size_t size_bytes)
{
    struct iovec local = {copy, size_bytes};
    struct iovec remote = {(void *)address, size_bytes};
    /* By thread, not by process: a main thread that has exited has no memory. */
    long copied = sys(SYS_process_vm_readv, sys(SYS_gettid), &local, 1, &remote, 1, 0);
    return copied > 0 ? (size_t)copied : 0;
}

bool peek(void *copy, uintptr_t address, size_t size_bytes)
{
    return peek_some(copy, address, size_bytes) == size_bytes;
}

void peek_text(char *copy, uintptr_t address, size_t capacity)
{
    copy[peek_some(copy, address, capacity - 1)] = '\0';
}
