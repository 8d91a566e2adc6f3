/* For start-up: looks for CPython among the loaded modules, for its frames and its allocator. */
#ifndef PROF_HOOKS_INTERPRETER_H
#define PROF_HOOKS_INTERPRETER_H

void interpreter_find(void);

#endif
