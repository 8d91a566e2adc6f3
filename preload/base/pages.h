/* Fresh private memory from the kernel, for the shim's own use. Any thread may call these. */
#ifndef PROF_BASE_PAGES_H
#define PROF_BASE_PAGES_H

#include <stddef.h>

/* As mmap, but never locked, and never in huge pages. The address, or -errno. */
long pages_map(size_t size_bytes);

/* Before the target asks that all later mappings be locked. */
void pages_expect_locking(void);

#endif
