/* The heaps that a language's runtime manages itself, whose objects pass no hook. */
#include "base/memory.h"
#include "coverage/audit.h"

static const struct {
    const char *heap;
    const char *headline;
    const char *tool;
} advice[WIRE_RUNTIMES] = {
    [WIRE_RUNTIME_V8] = {"JavaScript", "the JavaScript heap was not seen", "node --heap-prof"},
    [WIRE_RUNTIME_JVM] = {"Java", "the Java heap was not seen", "jcmd PID GC.class_histogram"},
    [WIRE_RUNTIME_GO] = {"Go", "the Go heap was not seen", "runtime/pprof"},
    [WIRE_RUNTIME_PHP] = {"PHP", "the PHP heap was not seen", "memory_get_usage()"},
    [WIRE_RUNTIME_RUBY] = {"Ruby", "the Ruby heap was not seen", "ObjectSpace.dump_all"},
    [WIRE_RUNTIME_ERLANG] = {"Erlang", "the Erlang heap was not seen", "erlang:memory()"},
};

static bool has_runtime(const struct audit *audit, size_t index, const void *runtime)
{
    const struct process *process = &audit->profile->processes.items[index];
    return process->runtime == *(const enum wire_runtime *)runtime && process->heap_mode &&
           audit_judges(audit, index) && process->end_us >= audit->scope->from_us &&
           process->start_us < audit->scope->to_us;
}

static void add_runtime(struct audit *audit, enum wire_runtime runtime)
{
    const struct process *first;
    size_t count = audit_count_processes(audit, has_runtime, &runtime, &first);
    if (!count)
        return;
    struct text cause = {0};
    text_format(&cause, "The %s heap of ", advice[runtime].heap);
    audit_name_processes(&cause, first, count);
    text_add(&cause, " cannot be seen: memory figures are of native memory only.");
    char *next_step = memory_format("Look into it with `%s`, or add --native-only to leave it out.",
                                    advice[runtime].tool);
    struct unseen *part = audit_add(
        audit, warning_make("unseen-heap", ON_HEAP, text_take(&cause), next_step), ON_HEAP);
    part->headline = advice[runtime].headline;
    part->process_count = count;
    part->is_elsewhere = part->is_unbounded = true;
    free(next_step);
}

void audit_runtimes(struct audit *audit)
{
    if (audit->scope->is_native_only)
        return;
    for (enum wire_runtime runtime = WIRE_RUNTIME_NONE + 1; runtime < WIRE_RUNTIMES; runtime++)
        add_runtime(audit, runtime);
}
