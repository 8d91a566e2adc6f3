/* The calls by which a target gives up privileges or enters a namespace. */
#include <limits.h>
#include <stdarg.h>

#include "hooks/confinement.h"
#include "hooks/next.h"

enum { UNCHANGED = -1 };

/* The rest are the number and arguments of the system call that has the same effect. */
#define RETURN_CONFINED(real_call, number, ...)                                                    \
    struct system_call call = {number, {__VA_ARGS__}};                                             \
    enum confinement confinement = confinement_begin(&call);                                       \
    int result = real_call;                                                                        \
    confinement_end(confinement, &call, result >= 0);                                              \
    return result

PROF_EXPORT int setuid(uid_t user)
{
    RETURN_CONFINED(NEXT(setuid)(user), SYS_setuid, user);
}

PROF_EXPORT int seteuid(uid_t effective)
{
    RETURN_CONFINED(NEXT(seteuid)(effective), SYS_setresuid, UNCHANGED, effective, UNCHANGED);
}

PROF_EXPORT int setreuid(uid_t real, uid_t effective)
{
    RETURN_CONFINED(NEXT(setreuid)(real, effective), SYS_setreuid, real, effective);
}

PROF_EXPORT int setresuid(uid_t real, uid_t effective, uid_t saved)
{
    RETURN_CONFINED(NEXT(setresuid)(real, effective, saved), SYS_setresuid, real, effective, saved);
}

PROF_EXPORT int setgid(gid_t group)
{
    RETURN_CONFINED(NEXT(setgid)(group), SYS_setgid, group);
}

PROF_EXPORT int setegid(gid_t effective)
{
    RETURN_CONFINED(NEXT(setegid)(effective), SYS_setresgid, UNCHANGED, effective, UNCHANGED);
}

PROF_EXPORT int setregid(gid_t real, gid_t effective)
{
    RETURN_CONFINED(NEXT(setregid)(real, effective), SYS_setregid, real, effective);
}

PROF_EXPORT int setresgid(gid_t real, gid_t effective, gid_t saved)
{
    RETURN_CONFINED(NEXT(setresgid)(real, effective, saved), SYS_setresgid, real, effective, saved);
}

PROF_EXPORT int setgroups(size_t count, const gid_t *groups)
{
    RETURN_CONFINED(NEXT(setgroups)(count, groups), SYS_setgroups, (long)count, (long)groups);
}

PROF_EXPORT int initgroups(const char *user, gid_t group)
{
    static gid_t groups[NGROUPS_MAX];
    struct system_call call = {SYS_setgroups, {0, (long)groups}};
    enum confinement confinement = confinement_begin(&call);
    int result = NEXT(initgroups)(user, group);
    if (confinement != CONFINEMENT_NONE)
        call.arguments[0] = sys(SYS_getgroups, NGROUPS_MAX, groups);
    confinement_end(confinement, &call, result == 0);
    return result;
}

PROF_EXPORT int capset(void *header, const void *data)
{
    RETURN_CONFINED(NEXT(capset)(header, data), SYS_capset, (long)header, (long)data);
}

PROF_EXPORT int unshare(int flags)
{
    RETURN_CONFINED(NEXT(unshare)(flags), SYS_unshare, flags);
}

PROF_EXPORT int setns(int fd, int kind)
{
    RETURN_CONFINED(NEXT(setns)(fd, kind), SYS_setns, fd, kind);
}

PROF_EXPORT int prctl(int option, ...)
{
    va_list rest;
    va_start(rest, option);
    long a = va_arg(rest, long);
    long b = va_arg(rest, long);
    long c = va_arg(rest, long);
    long d = va_arg(rest, long);
    va_end(rest);
    RETURN_CONFINED(NEXT(prctl)(option, a, b, c, d), SYS_prctl, option, a, b, c, d);
}
