/* A program may test for a function by a weak reference or by dlsym. So where libc lacks one, the
 * shim's hook for it must not be found either. For start-up only. */
#ifndef PROF_HOOKS_ABSENT_H
#define PROF_HOOKS_ABSENT_H

/* Completes `next` with what dlsym did not find, and withdraws the hooks that are left over. */
void absent_withdraw_hooks(void);

#endif
