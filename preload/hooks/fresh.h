/*
 * Keeps stale pointers out of a scan from the roots, where each one hides a leak.
 * For the allocation hooks, while every block is known.
 */
#ifndef PROF_HOOKS_FRESH_H
#define PROF_HOOKS_FRESH_H

#include "base/compiler.h"
#include "base/range.h"

/* At start-up. `usable_size` is the allocator's malloc_usable_size, and may be NULL. */
void fresh_set_allocator(struct address_range code, size_t (*usable_size)(void *));

/* The bytes that the program may use of a block from that function, or 0 if that is unknown. */
size_t fresh_usable_bytes(const void *function, void *block);

/* Zeroes what earlier blocks left in a part of a new one. */
void fresh_clear(struct address_range part);

/* The allocator and the shim leave copies of a block's address in the stack below the hook, where
 * the padding of the program's next frames would keep them, and in scratch registers. */
PROF_INLINE void fresh_clear_traces(void)
{
    enum { TRACE_BYTES = 512, STORE_BYTES = 16 };
    __asm__ volatile(".irp name, ecx, edx, esi, edi, r8d, r9d, r10d, r11d\n"
                     "xor %%\\name, %%\\name\n"
                     ".endr\n"
                     ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
                     "pxor %%xmm\\number, %%xmm\\number\n"
                     ".endr\n"
                     ".set .Ldepth, 0\n"
                     ".rept %c0 / %c1\n"
                     ".set .Ldepth, .Ldepth - %c1\n"
                     "movups %%xmm0, .Ldepth(%%rsp)\n"
                     ".endr"
                     :
                     : "i"(TRACE_BYTES), "i"(STORE_BYTES)
                     : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2",
                       "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
                       "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
}

#endif
