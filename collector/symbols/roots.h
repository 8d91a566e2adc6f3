/* The root of each process of a profile that is being recorded. Call it from one thread. */
#ifndef PROF_SYMBOLS_ROOTS_H
#define PROF_SYMBOLS_ROOTS_H

#include "base/namespaces.h"
#include "profile/profile.h"
#include "symbols/root.h"

/* Starts as all zeros but for `profile`, which is borrowed. */
struct roots {
    const struct profile *profile;
    ARRAY(struct root *) distinct;
    ARRAY(const struct root *) by_process;
    struct identity expected;
    const struct root *expected_root;
};

struct identity identity_of(const struct process *process);

/* Takes hold of the root of a process that the profile has yet to hear from. */
void roots_expect(struct roots *roots, pid_t pid);

/* Takes hold of the roots of new processes, before they can end. */
void roots_update(struct roots *roots);

/* The root that the process has now, or else had last, or else its parent's. NULL if it is out of
 * sight. Borrowed until roots_free(). */
const struct root *roots_of(struct roots *roots, uint32_t process);

/* The same if that root has this user's rights, and otherwise prof's own files with those rights.
 */
const struct root *roots_as_user(struct roots *roots, uint32_t process, uid_t uid);

/* The pid of a process that is still running as that user, or 0. */
pid_t roots_pid_of(const struct process *process, uid_t uid);

/* Opens a regular file that any stream of the profile may have named, with the rights that all of
 * its senders have. -1 on failure. */
int roots_open_for_all(const struct profile *profile, const char *path);

void roots_free(struct roots *roots);

#endif
