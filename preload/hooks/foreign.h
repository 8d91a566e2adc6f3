/* A program that is linked with another C library, such as musl. The shim cannot profile it, so its
 * hooks only pass calls on. For start-up only. */
#ifndef PROF_HOOKS_FOREIGN_H
#define PROF_HOOKS_FOREIGN_H

#include <stdbool.h>

bool foreign_libc_is_loaded(void);

/* Writes a stream that only names the program, from the calling thread. Its parent may be unable
 * to: a static program has no shim, and a script's name does not show its interpreter. */
void foreign_announce(void);

#endif
