/* What the shim needs of the kernel and of libc. Where it can be tried, it is tried. */
#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/proc_files.h"
#include "base/units.h"
#include "doctor/binaries.h"
#include "doctor/doctor.h"
#include "doctor/trial.h"
#include "ingest/shim_path.h"
#include "wire/requirements.h"

enum { SECOND_NS = 1000000000 };

/* Below `ample`, a limit can cut a profile short. */
static const struct limit {
    int resource;
    rlim_t ample;
    enum unit unit;
    const char *option;
    const char *what;
    const char *effect;
} limits[] = {
    {RLIMIT_FSIZE, 64 << 20, UNIT_BYTES, "-f", "The size of a file", "the recording stops there"},
    {RLIMIT_AS, 1 << 30, UNIT_BYTES, "-v", "Address space", "the shim's tables count against it"},
    {RLIMIT_SIGPENDING, 256, UNIT_COUNT, "-i", "The number of timers",
     "each thread needs one for CPU samples"},
    {RLIMIT_NPROC, 256, UNIT_COUNT, "-u", "The number of threads", "each process needs one more"},
    {RLIMIT_NOFILE, 256, UNIT_COUNT, "-n", "The number of open files",
     "prof needs one for each running process"},
};

static void check_versions(struct checkup *checkup)
{
    struct utsname names = {0};
    uname(&names);
    const char *libc = gnu_get_libc_version();
    bool is_new =
        strverscmp(names.release, REQUIRED_KERNEL) >= 0 && strverscmp(libc, REQUIRED_LIBC) >= 0;
    checkup_add(checkup, is_new ? CHECK_OK : CHECK_PROBLEM, is_new ? "system" : "old-system",
                "This is Linux %s, with glibc %s.", names.release, libc);
    if (!is_new)
        checkup_advise(checkup,
                       "Use Linux " REQUIRED_KERNEL " and glibc " REQUIRED_LIBC ", or later.");
}

/* On standby a shim that starts says nothing. One that cannot, or else the loader, says why. */
static void try_shim(struct checkup *checkup, const char *shim)
{
    char *preload = memory_format("LD_PRELOAD=%s", shim);
    struct text said = {0};
    int status = trial_run(
        (const char *[]){"/bin/sh", "-c", ":", NULL},
        (const char *[]){preload, "PROF_MODE=standby", "PROF_DIR=/dev/null", NULL}, &said);
    const char *words = text_string(&said);
    if (status < 0) {
        checkup_add(checkup, CHECK_NOTE, "shim-untried", "The shim was not tried in /bin/sh: %s.",
                    strerror(errno));
        checkup_advise(checkup, "Try it with `prof record -- COMMAND`.");
    } else if (status || *words) {
        if (!*words)
            words = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the shell failed";
        checkup_add(checkup, CHECK_PROBLEM, "broken-shim",
                    "The shim does not start in /bin/sh: %.*s", (int)strcspn(words, "\n"), words);
        checkup_advise(checkup, "Mend that, or build prof again on this machine.");
    } else {
        checkup_add(checkup, CHECK_OK, "shim", "The shim starts: %s", shim);
    }
    text_free(&said);
    free(preload);
}

static void check_shim(struct checkup *checkup)
{
    struct error error;
    char *shim = shim_path_find(&error);
    if (shim)
        try_shim(checkup, shim);
    else
        checkup_add_error(checkup, "no-shim", &error);
    free(shim);
}

static void check_libunwind(struct checkup *checkup)
{
    void *library = dlopen(REQUIRED_LIBUNWIND, RTLD_NOW | RTLD_LOCAL);
    if (library) {
        checkup_add(checkup, CHECK_OK, "libunwind", "libunwind loads, so stacks can be complete.");
        dlclose(library);
        return;
    }
    checkup_add(checkup, CHECK_WARNING, "no-libunwind",
                "Stacks will follow frame pointers, and may be cut short: %s.", dlerror());
    checkup_advise(checkup, "Install libunwind8.");
}

/* As the shim does, it does not ask under a filter, which might kill it for that. */
static bool allows_perf_events(void)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
    return prctl(PR_GET_SECCOMP) == 0 &&
           close((int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0)) == 0;
}

/* The coarse clock moves once a tick, and CPU timers are looked at as often. */
static void check_tick(struct checkup *checkup)
{
    struct timespec tick;
    if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) != 0 || !tick.tv_nsec)
        return;
    long tick_hz = (SECOND_NS + tick.tv_nsec / 2) / tick.tv_nsec;
    if (allows_perf_events()) {
        checkup_add(checkup, CHECK_OK, "tick",
                    "Perf events allow CPU samples between the kernel's %ld ticks a second.",
                    tick_hz);
        return;
    }
    if (checkup->settings.cpu_hz <= tick_hz) {
        checkup_add(checkup, CHECK_OK, "tick",
                    "The kernel's tick allows %ld CPU samples a second in each thread.", tick_hz);
        return;
    }
    checkup_add(checkup, CHECK_WARNING, "low-rate",
                "The kernel's tick allows %ld CPU samples a second in each thread, not %u.",
                tick_hz, checkup->settings.cpu_hz);
    checkup_advise(checkup, "Record for longer, or allow perf events: kernel.perf_event_paranoid "
                            "of 2 or less, and no seccomp filter.");
}

static bool has_own_file(const char *name, const char *blank)
{
    struct text contents = {0};
    proc_read_path(name, &contents);
    bool is_there = contents.length && strcmp(contents.bytes, blank) != 0;
    text_free(&contents);
    return is_there;
}

static bool can_copy_own_memory(void)
{
    char from = 1;
    char into = 0;
    return process_vm_readv(getpid(), &(struct iovec){&into, 1}, 1, &(struct iovec){&from, 1}, 1,
                            0) == 1;
}

static void check_view_of_waits(struct checkup *checkup)
{
    size_t count_before = checkup->checks.count;
    if (!has_own_file("/proc/thread-self/syscall", "")) {
        checkup_add(checkup, CHECK_WARNING, "hidden-waits",
                    "/proc does not show threads' system calls, so waits will have no stacks.");
        checkup_advise(checkup, "Mount /proc, or run outside this sandbox.");
    }
    if (!has_own_file("/proc/thread-self/schedstat", "0 0 0\n")) {
        checkup_add(checkup, CHECK_WARNING, "no-schedstat",
                    "/proc has no schedstat, so waiting for a core will count as being blocked.");
        checkup_advise(checkup, "Use a kernel that is built with CONFIG_SCHED_INFO.");
    }
    if (!can_copy_own_memory()) {
        checkup_add(checkup, CHECK_WARNING, "no-memory-reads",
                    "process_vm_readv fails (%s): waits will have no stacks, and leaks no scan.",
                    strerror(errno));
        checkup_advise(checkup, "Allow it, and process_vm_writev, in the seccomp profile.");
    }
    if (checkup->checks.count == count_before)
        checkup_add(checkup, CHECK_OK, "waits", "Waiting threads and their stacks can be seen.");
}

static void check_limits(struct checkup *checkup)
{
    size_t count_before = checkup->checks.count;
    for (const struct limit *limit = limits; limit < limits + LENGTH_OF(limits); limit++) {
        struct rlimit found;
        if (getrlimit(limit->resource, &found) != 0 || found.rlim_cur >= limit->ample)
            continue;
        bool allows_no_file = limit->resource == RLIMIT_FSIZE && !found.rlim_cur;
        checkup_add(checkup, allows_no_file ? CHECK_PROBLEM : CHECK_WARNING, "low-limit",
                    "%s is limited to %s, and %s.", limit->what,
                    units_show(limit->unit, (double)found.rlim_cur).text, limit->effect);
        checkup_advise(checkup, "Raise it with `ulimit %s`.", limit->option);
    }
    if (checkup->checks.count == count_before)
        checkup_add(checkup, CHECK_OK, "limits", "No resource limit is in the way.");
}

static void check_libc_symbols(struct checkup *checkup)
{
    Dl_info libc;
    if (!dladdr(gnu_get_libc_version(), &libc))
        return;
    if (binaries_symbols_at(checkup, libc.dli_fname) != MODULE_STRIPPED) {
        checkup_add(checkup, CHECK_OK, "libc-symbols", "libc's inner functions have names.");
        return;
    }
    checkup_add(checkup, CHECK_NOTE, "no-libc-symbols",
                "libc's inner functions, such as those behind memcpy, will have no names.");
    checkup_advise(checkup, "Install libc6-dbg, or glibc-debuginfo.");
}

void doctor_check_machine(struct checkup *checkup)
{
    check_versions(checkup);
    check_shim(checkup);
    check_libunwind(checkup);
    check_tick(checkup);
    check_view_of_waits(checkup);
    check_limits(checkup);
    check_libc_symbols(checkup);
}
