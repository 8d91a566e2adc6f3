/* Leaves the helper out of /proc/self/task: out of its entries, and out of its link count. */
#ifndef PROF_HOOKS_TASK_FOLDER_H
#define PROF_HOOKS_TASK_FOLDER_H

#include "hooks/confinement.h"

/* After any call through syscall(). Returns the result for the target. */
long task_folder_correct(const struct system_call *call, long result);

#endif
