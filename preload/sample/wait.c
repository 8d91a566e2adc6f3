#include "sample/wait.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "sample/thread_files.h"

enum { STACK_COPY_BYTES = 16384, KNOWN_WAIT_BITS = 9 };

/* What the last look found. A sighting points into it. */
static struct {
    uint8_t stack_copy[STACK_COPY_BYTES];
    struct walk walk;
    struct wait_cause cause;
    struct labels labels;
    struct python_stack *python_frames;
} seen;

/* Fingerprints of the waits in which a thread kept still for a whole look. */
static uint64_t known_waits[1 << KNOWN_WAIT_BITS];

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

static void copy_stack(const struct thread *thread, uintptr_t sp)
{
    struct stack_reader *stack = &seen.walk.stack;
    stack->window = seen.stack_copy;
    stack->window_bytes = sizeof seen.stack_copy;
    if (range_holds(thread->stack, sp))
        stack->window_bytes = LESSER(stack->window_bytes, thread->stack.end - sp + RED_ZONE_BYTES);
    stack_reader_copy(stack, sp);
}

/* Copies all that changes when the thread runs, so that it need only keep still for this.
 * Gives its Python frames, if it has any. */
static struct python_stack *copy_state(struct thread *thread, uintptr_t sp)
{
    copy_stack(thread, sp);
    wait_cause_capture(&seen.cause);
    seen.labels = thread->labels;
    if (!python.is_known)
        return NULL;
    return python_stack_read(&seen.python_frames, &thread->python, thread->pointer,
                             (struct address_range){0}, false);
}

static void check_for_moves(const struct thread *thread, struct sighting *sighting)
{
    uint64_t now_ns = clock_cpu_ns(clock_of_thread(thread->tid));
    sighting->has_moved |= now_ns != sighting->cpu_ns;
    sighting->cpu_ns = GREATER(now_ns, sighting->cpu_ns);
}

static uint64_t fingerprint_of_seen(uintptr_t sp)
{
    const struct trace *trace = &seen.walk.trace;
    uint64_t hash = hash_mix(hash_mix(sp, trace->cut), (uint64_t)seen.cause.system_call);
    hash = hash_mix(hash, seen.cause.arguments[0]);
    hash = hash_bytes(hash, seen.cause.object, strlen(seen.cause.object));
    hash = hash_bytes(hash, &seen.labels, sizeof seen.labels);
    return hash_bytes(hash, trace->frames, trace->depth * sizeof *trace->frames);
}

/* From another core, a look can last a third as long as a brief sleep, so many find that the thread
 * ran meanwhile. Its copy may then be torn, and counts only if it is just like a sound one. */
static bool is_believable(uint64_t fingerprint, bool has_moved)
{
    uint64_t *known = &known_waits[hash_index(fingerprint, KNOWN_WAIT_BITS)];
    if (!has_moved)
        *known = fingerprint;
    return *known == fingerprint;
}

static bool capture_wait(struct thread *thread, const char *line, struct sighting *sighting)
{
    struct walk *walk = &seen.walk;
    parse_blocked(line, &seen.cause, &walk->registers);
    uintptr_t sp = walk->registers.value[REGISTER_SP];
    struct python_stack *script = copy_state(thread, sp);
    check_for_moves(thread, sighting);

    walk->caller = UNWIND_IN_HELPER;
    walk->pc_is_return_address = seen.cause.system_call != WAIT_NO_SYSTEM_CALL;
    walk_stack(walk);
    if (walk->stack.refills)
        check_for_moves(thread, sighting);
    if (sighting->has_moved)
        thread->watch.brief_wait_sp = sp;
    if (script)
        python_stack_weave(script, &walk->trace);
    return is_believable(fingerprint_of_seen(sp), sighting->has_moved);
}

struct sighting wait_look(struct thread *thread, uint64_t cpu_ns)
{
    /* The caches are cold after the helper's sleep. A rehearsal makes the real copy quicker. */
    if (thread->watch.brief_wait_sp) {
        copy_stack(thread, thread->watch.brief_wait_sp);
        uint64_t later_ns = clock_cpu_ns(clock_of_thread(thread->tid));
        cpu_ns = GREATER(cpu_ns, later_ns);
    }
    struct sighting sighting = {.cpu_ns = cpu_ns};
    char line[THREAD_FILES_LINE_BYTES];
    bool is_shown = thread_files_read_system_call(thread, line);
    /* The thread starts that stopwatch before it blocks. */
    bool is_held_by_shim = stopwatch_read(&thread->own_waits, 0).is_running;
    if (!is_shown && !is_held_by_shim) {
        sighting.state = sys_thread_exists(thread->tid) ? WIRE_THREAD_HIDDEN : WIRE_THREAD_RUNNING;
    } else if (is_held_by_shim || text_starts_with(line, "running")) {
        sighting.state = WIRE_THREAD_RUNNING;
    } else if (!capture_wait(thread, line, &sighting)) {
        sighting.state = WIRE_THREAD_MOVED;
    } else {
        wait_cause_describe(&seen.cause, thread->tid);
        sighting.state = WIRE_THREAD_BLOCKED;
        sighting.trace = &seen.walk.trace;
        sighting.cause = &seen.cause;
        sighting.labels = &seen.labels;
    }
    return sighting;
}
