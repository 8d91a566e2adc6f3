#include "sample/wait.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/lines.h"
#include "base/text.h"

enum {
    STACK_COPY_BYTES = 16384,
    LINE_BYTES = 256,
    PROC_PATH_BYTES = 64,
    SPARE_DESCRIPTORS = 32 /* For sockets, and for files that are opened for one read. */
};

static int open_file(const struct thread *thread, const char *name)
{
    char path[PROC_PATH_BYTES];
    text_format(path, sizeof path, "/proc/self/task/%d/%s", thread->tid, name);
    return (int)sys(SYS_open, path, O_RDONLY | O_CLOEXEC);
}

static int open_to_keep(const struct thread *thread, const char *name)
{
    struct rlimit limit = {0};
    int fd = open_file(thread, name);
    sys(SYS_getrlimit, RLIMIT_NOFILE, &limit);
    if (fd < 0 || (rlim_t)fd + SPARE_DESCRIPTORS >= limit.rlim_cur)
        sys_close(&fd);
    return fd;
}

void wait_open_thread(struct thread *thread)
{
    thread->watch.syscall_fd = open_to_keep(thread, "syscall");
    thread->watch.schedstat_fd = open_to_keep(thread, "schedstat");
}

void wait_close_thread(struct thread *thread)
{
    sys_close(&thread->watch.syscall_fd);
    sys_close(&thread->watch.schedstat_fd);
}

static bool read_file(const struct thread *thread, int kept_fd, const char *name,
                      char line[LINE_BYTES])
{
    int fd = kept_fd >= 0 ? kept_fd : open_file(thread, name);
    long length = sys(SYS_pread64, fd, line, LINE_BYTES - 1, 0);
    if (fd != kept_fd)
        sys_close(&fd);
    line[GREATER(length, 0)] = '\0';
    return length > 0;
}

bool wait_read_queued_ns(struct thread *thread, uint64_t *queued_ns)
{
    char line[LINE_BYTES];
    const char *cursor = line;
    if (!read_file(thread, thread->watch.schedstat_fd, "schedstat", line))
        return false;
    text_skip_words(&cursor, 1);
    *queued_ns = text_read_decimal(&cursor);
    return true;
}

static bool find_sleeps(const char *line, void *count)
{
    if (!text_starts_with(line, "voluntary_ctxt_switches:"))
        return true;
    text_skip_words(&line, 1);
    *(uint64_t *)count = text_read_decimal(&line);
    return false;
}

bool wait_read_sleeps(const struct thread *thread, uint64_t *count)
{
    char path[PROC_PATH_BYTES];
    text_format(path, sizeof path, "/proc/self/task/%d/status", thread->tid);
    return lines_walk(path, find_sleeps, count);
}

bool wait_read_name(const struct thread *thread, char name[TASK_NAME_BYTES])
{
    char line[LINE_BYTES];
    if (!read_file(thread, -1, "comm", line))
        return false;
    line[strlen(line) - (line[0] != '\0')] = '\0';
    text_format(name, TASK_NAME_BYTES, "%s", line);
    return true;
}

/* The line is "NUMBER ARGUMENT*6 SP PC", or "-1 SP PC" outside a system call. */
static void parse_blocked(const char *line, struct wait_cause *cause, struct registers *registers)
{
    registers->known = 0;
    if (*line == '-') {
        cause->system_call = WAIT_NO_SYSTEM_CALL;
        text_skip_words(&line, 1);
    } else {
        cause->system_call = (long)text_read_decimal(&line);
        for (int i = 0; i < SYS_ARGUMENTS; i++)
            cause->arguments[i] = text_read_hex(&line);
        registers_add_arguments(registers, cause->arguments);
    }
    registers_set(registers, REGISTER_SP, text_read_hex(&line));
    registers_set(registers, REGISTER_PC, text_read_hex(&line));
}

static bool has_moved(const struct thread *thread, struct sighting *sighting)
{
    uint64_t before_ns = sighting->cpu_ns;
    uint64_t now_ns = clock_cpu_ns(clock_of_thread(thread->tid));
    sighting->cpu_ns = GREATER(now_ns, before_ns);
    return now_ns != before_ns;
}

/* The stack is copied before it is unwound, so that the thread need only keep still for that. */
static void look(struct thread *thread, struct sighting *sighting)
{
    static uint8_t stack_copy[STACK_COPY_BYTES];
    static struct walk walk;
    static struct wait_cause cause;
    static struct labels labels;
    static struct python_stack *python_frames;
    char line[LINE_BYTES];
    if (!read_file(thread, thread->watch.syscall_fd, "syscall", line)) {
        sighting->state = WIRE_THREAD_HIDDEN;
        return;
    }
    if (text_starts_with(line, "running"))
        return;

    sighting->state = WIRE_THREAD_MOVED;
    parse_blocked(line, &cause, &walk.registers);
    uintptr_t sp = walk.registers.value[REGISTER_SP];
    walk.caller = UNWIND_IN_HELPER;
    walk.pc_is_return_address = cause.system_call != WAIT_NO_SYSTEM_CALL;
    walk.stack.window = stack_copy;
    walk.stack.window_bytes = sizeof stack_copy;
    if (range_holds(thread->stack, sp))
        walk.stack.window_bytes =
            LESSER(sizeof stack_copy, thread->stack.end - sp + RED_ZONE_BYTES);
    stack_reader_copy(&walk.stack, sp);
    wait_cause_capture(&cause);
    labels = thread->labels;
    struct python_stack *script =
        python.is_known ? python_stack_read(&python_frames, &thread->python, thread->pointer,
                                            (struct address_range){0}, false)
                        : NULL;
    if (has_moved(thread, sighting))
        return;
    walk_stack(&walk);
    if (walk.stack.refills && has_moved(thread, sighting))
        return;
    if (script)
        python_stack_weave(script, &walk.trace);
    wait_cause_describe(&cause, thread->tid);
    sighting->state = WIRE_THREAD_BLOCKED;
    sighting->trace = &walk.trace;
    sighting->cause = &cause;
    sighting->labels = &labels;
}

struct sighting wait_look(struct thread *thread, uint64_t cpu_ns)
{
    struct sighting sighting = {.state = WIRE_THREAD_RUNNING, .cpu_ns = cpu_ns};
    look(thread, &sighting);
    return sighting;
}
