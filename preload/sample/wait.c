#include "sample/wait.h"

#include "base/clock.h"
#include "base/text.h"
#include "sample/thread_files.h"

enum { STACK_COPY_BYTES = 16384 };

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
    char line[THREAD_FILES_LINE_BYTES];
    if (!thread_files_read_system_call(thread, line)) {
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
