/* A seccomp filter that gives one answer to the listed calls, and another to the rest. */
#ifndef PROF_TESTS_HARMLESS_SANDBOX_H
#define PROF_TESTS_HARMLESS_SANDBOX_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

#include "harmless/witness.h"

FRAME void install_filter(const int *calls, size_t count, uint32_t listed, uint32_t other)
{
    struct sock_filter steps[BPF_MAXINSNS];
    struct sock_fprog program = {0, steps};
    steps[program.len++] =
        (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
    for (size_t i = 0; i < count; i++) {
        steps[program.len++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, calls[i], 0, 1);
        steps[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET, listed);
    }
    steps[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET, other);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0);
}

/* With `listed_kill`, it is the listed calls that kill. */
FRAME void enter_sandbox(const int *calls, size_t count, bool listed_kill)
{
    install_filter(calls, count, listed_kill ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ALLOW,
                   listed_kill ? SECCOMP_RET_ALLOW : SECCOMP_RET_KILL_PROCESS);
}

#endif
