#include "hooks/confinement.h"

#include <linux/capability.h>
#include <linux/seccomp.h>

#include "base/message.h"
#include "base/notes.h"
#include "base/target.h"
#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "stream/helper.h"
#include "stream/thread_records.h"

enum {
    NEW_TIME_NAMESPACE = 0x80,
    /* Either the call needs a single thread, or the helper would be left outside. */
    UNSHARING_THE_HELPER = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC |
                           CLONE_NEWUTS | CLONE_NEWCGROUP | CLONE_NEWPID | NEW_TIME_NAMESPACE |
                           CLONE_THREAD | CLONE_VM | CLONE_SIGHAND | CLONE_FS
};

/* Libraries probe for seccomp with calls that have no filter, and are meant to fail. */
static bool installs_filter(const struct system_call *call)
{
    const long *argument = call->arguments;
    if (call->number == SYS_seccomp)
        return (argument[0] == SECCOMP_SET_MODE_STRICT && !argument[1] && !argument[2]) ||
               (argument[0] == SECCOMP_SET_MODE_FILTER && argument[2]);
    return call->number == SYS_prctl && (int)argument[0] == PR_SET_SECCOMP &&
           (argument[1] == SECCOMP_MODE_STRICT ||
            (argument[1] == SECCOMP_MODE_FILTER && argument[2]));
}

static bool changes_credentials(const struct system_call *call)
{
    int option = (int)call->arguments[0];
    switch (call->number) {
    case SYS_setuid:
    case SYS_setreuid:
    case SYS_setresuid:
    case SYS_setgid:
    case SYS_setregid:
    case SYS_setresgid:
    case SYS_setgroups:
    case SYS_capset:
        return true;
    case SYS_prctl:
        return option == PR_SET_KEEPCAPS || option == PR_CAPBSET_DROP ||
               option == PR_SET_SECUREBITS || option == PR_SET_NO_NEW_PRIVS ||
               (option == PR_CAP_AMBIENT && call->arguments[1] != PR_CAP_AMBIENT_IS_SET);
    default:
        return false;
    }
}

static bool enters_namespace(const struct system_call *call)
{
    return call->number == SYS_setns ||
           (call->number == SYS_unshare && (call->arguments[0] & UNSHARING_THE_HELPER));
}

static bool enters_pid_namespace(const struct system_call *call)
{
    return call->arguments[call->number == SYS_setns] & CLONE_NEWPID;
}

static void open_files_while_allowed(void *unused)
{
    (void)unused;
    thread_records_open_files();
}

enum confinement confinement_begin(const struct system_call *call)
{
    bool sandboxes = installs_filter(call) || call->number == SYS_landlock_restrict_self;
    /* A child of a bare clone has nothing to stop, but its hooks must keep quiet too. */
    if (sandboxes && !target_is_known())
        target.is_sandboxed = true;
    if ((!sandboxes && !changes_credentials(call) && !enters_namespace(call)) ||
        !lifecycle_is_active())
        return CONFINEMENT_NONE;
    if (sandboxes) {
        /* A filter may kill on any call that the shim makes. */
        message_debug("stopping: the target is entering a sandbox");
        lifecycle_step_aside(installs_filter(call) ? WIRE_NOTE_SECCOMP : WIRE_NOTE_PRIVILEGES);
        return CONFINEMENT_NONE;
    }
    if (!enters_namespace(call)) {
        helper_run(open_files_while_allowed, NULL);
        return CONFINEMENT_FOLLOW;
    }
    message_debug("pausing the helper thread: the target is changing its namespaces");
    /* No thread can be made after that, so the note cannot wait. */
    if (enters_pid_namespace(call))
        notes_add(WIRE_NOTE_NAMESPACE, NULL);
    bool had_helper = helper_stop(false);
    notes_remove(WIRE_NOTE_NAMESPACE);
    return had_helper ? CONFINEMENT_RESTART : CONFINEMENT_NONE;
}

void confinement_end(enum confinement confinement, const struct system_call *call, bool succeeded)
{
    if (confinement == CONFINEMENT_RESTART)
        helper_start();
    if (confinement != CONFINEMENT_FOLLOW || !succeeded)
        return;
    message_debug("the helper thread follows a change of privileges (system call %ld)",
                  call->number);
    struct system_call own = *call;
    struct __user_cap_header_struct header;
    if (call->number == SYS_capset) {
        /* The header may name the calling thread. */
        header = *(const struct __user_cap_header_struct *)call->arguments[0];
        header.pid = 0;
        own.arguments[0] = (long)&header;
    }
    helper_follow(own.number, own.arguments);
}
