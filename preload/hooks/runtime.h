/* Notices a runtime that keeps a heap of its own, such as V8. For start-up. */
#ifndef PROF_HOOKS_RUNTIME_H
#define PROF_HOOKS_RUNTIME_H

/* Sets target.runtime. The unwinder has noted the modules. */
void runtime_find(void);

#endif
