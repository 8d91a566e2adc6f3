/* Keeps the helper thread as confined as the target: no thread keeps a privilege that the target
 * dropped. glibc does not know the helper, so it passes nothing on to it. */
#ifndef PROF_HOOKS_CONFINEMENT_H
#define PROF_HOOKS_CONFINEMENT_H

#include "base/sys.h"

struct system_call {
    long number;
    long arguments[SYS_ARGUMENTS];
};

/* What a call means for the helper. */
enum confinement {
    CONFINEMENT_NONE,
    CONFINEMENT_FOLLOW, /* It makes the same call, if the target's succeeds. */
    CONFINEMENT_RESTART /* It is gone during the call, and the caller then makes a new one. */
};

/* Call these around a system call that the target asked for. Both leave errno alone. */
enum confinement confinement_begin(const struct system_call *call);
void confinement_end(enum confinement confinement, const struct system_call *call, bool succeeded);

#endif
