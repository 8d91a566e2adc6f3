/* Keeps the shim out of LD_PRELOAD for a program that could not load it, as after a change of user
 * or of root. The loader would complain on that program's stderr. */
#ifndef PROF_HOOKS_PRELOAD_VARIABLE_H
#define PROF_HOOKS_PRELOAD_VARIABLE_H

#include <alloca.h>
#include <stddef.h>

/* Borrows the path. */
void preload_variable_init(const char *shim_path);

/* The room that a copy of the environment without the shim needs; 0 if it can be used as it is. */
size_t preload_variable_room_bytes(char *const *environment);
char *const *preload_variable_copy(char *const *environment, void *room);

/* The environment to give a new program. A copy lies in the caller's frame, so that a child of
 * vfork leaves nothing behind. */
#define LOADABLE(environment)                                                                      \
    __extension__({                                                                                \
        size_t room_bytes = preload_variable_room_bytes(environment);                              \
        room_bytes ? preload_variable_copy(environment, alloca(room_bytes)) : (environment);       \
    })

/* The same for the process's own environment, before a call that can be given no other. */
void preload_variable_mend_own(void);

#endif
