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
};

static void add_runtime(struct audit *audit, enum wire_runtime runtime)
{
    const struct process *first = NULL;
    size_t count = 0;
    for (uint32_t i = 1; i < audit->profile->processes.count; i++) {
        const struct process *process = &audit->profile->processes.items[i];
        if (process->runtime != runtime || !process->heap_mode || !audit_judges(audit, i) ||
            process->end_us < audit->scope->from_us || process->start_us >= audit->scope->to_us)
            continue;
        first = first ? first : process;
        count++;
    }
    if (!first)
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
