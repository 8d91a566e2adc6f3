/* System calls made without libc, for every part of the shim.
 * They leave errno alone, are no cancellation points and pass no hook. A failure is -errno. */
#ifndef PROF_BASE_SYS_H
#define PROF_BASE_SYS_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

enum { SYS_ARGUMENTS = 6 };

static inline long sys_call6(long number, long a, long b, long c, long d, long e, long f)
{
    register long fourth __asm__("r10") = d;
    register long fifth __asm__("r8") = e;
    register long sixth __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

/* sys(SYS_close, fd): any system call, with up to six integers or pointers. */
#define sys(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(number, a, b, c, d, e, f, ...)                                                  \
    sys_call6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* The kernel's signal set: bit n - 1 is signal n. */
static inline uint64_t sys_signal_bit(int number)
{
    return UINT64_C(1) << (number - 1);
}

/* As sigprocmask. Returns the mask as it was. */
uint64_t sys_change_mask(int how, uint64_t signals);

/* Blocks every signal. Returns the mask to give back to sys_restore_mask(). */
uint64_t sys_block_signals(void);
void sys_restore_mask(uint64_t mask);

#define SYS_FOREVER UINT64_MAX

void sys_sleep(uint64_t time_us);
/* Sleeps while *word holds expected. It may return early. */
void sys_futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t timeout_us);
void sys_futex_wake(_Atomic uint32_t *word);

/* Whether this process still has that thread. */
bool sys_thread_exists(int tid);

/* Reads the start of a small file as a string, and returns its length or -errno.
 * It takes a descriptor for a moment, so it is for the helper thread and for start-up. */
long sys_read_text(const char *path, char *text, size_t capacity);

/* RLIMIT_FSIZE, as it is now. */
uint64_t sys_file_limit_bytes(void);

/* Closes *fd if it is open, and sets it to -1. */
void sys_close(int *fd);

#endif
