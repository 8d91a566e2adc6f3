/* What a program can ask of the shim: the functions behind prof.h, and the toggle signal. */
#ifndef PROF_HOOKS_API_H
#define PROF_HOOKS_API_H

/* For start-up, once there is a helper. Until then, every call does nothing. */
void api_init(void);

#endif
