#include "recording/family.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "recording/decoder.h"

/* What the events say of one process. */
struct life {
    int64_t reaped_cpu_us;
    int64_t children_cpu_us;
    bool has_children_cpu; /* It said so itself, as it exited. */
    bool is_whole;         /* It was seen from its start. */
    bool is_met;
    bool has_child_elsewhere; /* In another pid namespace, and so known to it by another pid. */
};

struct settler {
    const struct family *family;
    struct profile *profile;
    ARRAY(struct life) lives;                  /* By process. */
    ARRAY(const struct family_event *) strays; /* The reapings of children that have no stream. */
    /* Of the pid whose events are being read. */
    uint32_t process;
    const struct family_event *program; /* No stream has started since. */
    bool has_failed_exec;
    bool was_reaped_by_tracer; /* Its parent, if that is another process, hears of it next. */
};

static enum obstacle obstacle_of(const struct family *family, const struct family_event *program)
{
    if (program->flags & WIRE_PROGRAM_FOREIGN)
        return OBSTACLE_FOREIGN;
    if (program->flags & WIRE_PROGRAM_NO_PRELOAD)
        return OBSTACLE_ENVIRONMENT;
    uint32_t stored = map_get(&family->obstacles, (uintptr_t)program->raw_path, 0);
    if (stored != MAP_ABSENT)
        return stored;
    return program->flags & WIRE_PROGRAM_OTHER_USER ? OBSTACLE_OTHER_USER : OBSTACLE_UNKNOWN;
}

static void add_unseen_process(struct settler *settler, const struct family_event *program)
{
    struct profile *profile = settler->profile;
    settler->process = profile_add_process(profile, program->pid);
    uint32_t thread = profile_add_thread(profile, settler->process, 0);
    profile->threads.items[thread].start_us = profile->threads.items[thread].end_us =
        program->time_us;
    struct process *process = &profile->processes.items[settler->process];
    process->start_us = process->end_us = process->program_start_us = program->time_us;
    process->parent_pid = profile->processes.items[program->reporter].pid;
    process->pid_namespace = program->pid_namespace;
    process->ending = PROCESS_EXECED;
    profile_cover(profile, program->time_us);
    array_push(&settler->lives, (struct life){.is_whole = true, .is_met = true});
}

static void give_up_on_program(struct settler *settler)
{
    const struct family_event *program = settler->program;
    if (!program)
        return;
    settler->program = NULL;
    if (!settler->process)
        add_unseen_process(settler, program);
    struct process *process = &settler->profile->processes.items[settler->process];
    process->obstacle = obstacle_of(settler->family, program);
    process->raw_program = program->raw_path;
    process->unprofiled_from_us = program->time_us;
    process->command = program->command;
    process->title = NULL;
    if (*program->raw_path)
        process->name = code_name(&settler->profile->code, path_base_name(program->raw_path));
}

static void start(struct settler *settler, const struct family_event *event)
{
    struct life *life = &settler->lives.items[event->reporter];
    struct process *process = &settler->profile->processes.items[event->reporter];
    life->is_whole = (life->is_whole || !life->is_met) && !event->is_late;
    life->is_met = true;
    /* The exec, and the loader, came before the shim. */
    if (settler->program && !event->is_late && settler->program->time_us < process->start_us) {
        process->start_us = settler->program->time_us;
        profile_cover(settler->profile, process->start_us);
    }
    settler->program = NULL;
    settler->process = event->reporter;
}

static void reap(struct settler *settler, const struct family_event *event)
{
    bool is_repeated = settler->was_reaped_by_tracer && !event->is_from_tracer;
    settler->was_reaped_by_tracer = settler->process && event->is_from_tracer;
    /* A child of vfork has no stream until its exec succeeds. */
    if (!settler->process && event->reporter && !settler->has_failed_exec &&
        !event->is_from_tracer && !is_repeated)
        array_push(&settler->strays, event);
    if (!settler->process)
        return;
    struct process *process = &settler->profile->processes.items[settler->process];
    /* A parent can be slow to wait, so a process's own word on when it ended counts for more. */
    if (process->ending != PROCESS_EXITED && event->time_us > process->end_us)
        process->end_us = event->time_us;
    if (process->ending != PROCESS_OUT_OF_MEMORY) {
        process->ending = event->ending;
        process->status = event->status;
    }
    profile_cover(settler->profile, process->end_us);
    settler->lives.items[settler->process].reaped_cpu_us = event->cpu_us;
    settler->process = 0;
}

static void follow(struct settler *settler, const struct family_event *event)
{
    bool is_new_life = event->kind == FAMILY_FORKED ||
                       (event->kind == FAMILY_PROGRAM && !(event->flags & WIRE_PROGRAM_FAILED) &&
                        event->reporter != settler->process);
    if (is_new_life || event->kind == FAMILY_REAPED)
        give_up_on_program(settler);
    if (is_new_life)
        settler->process = 0;

    if (event->kind == FAMILY_PROGRAM) {
        settler->program = event->flags & WIRE_PROGRAM_FAILED ? NULL : event;
    } else if (event->kind == FAMILY_REAPED) {
        reap(settler, event);
    } else if (event->kind == FAMILY_EXITED) {
        settler->lives.items[event->reporter].children_cpu_us = event->cpu_us;
        settler->lives.items[event->reporter].has_children_cpu = true;
    } else {
        start(settler, event);
    }
    settler->has_failed_exec = event->kind == FAMILY_PROGRAM && event->flags & WIRE_PROGRAM_FAILED;
}

static int compare_events(const void *left, const void *right)
{
    const struct family_event *first = left;
    const struct family_event *second = right;
    if (first->pid_namespace != second->pid_namespace)
        return COMPARE(first->pid_namespace, second->pid_namespace);
    if (first->pid != second->pid)
        return COMPARE(first->pid, second->pid);
    if (first->time_us != second->time_us)
        return COMPARE(first->time_us, second->time_us);
    return first->kind != second->kind
               ? COMPARE(first->kind, second->kind)
               : COMPARE(first->flags & WIRE_PROGRAM_FAILED, second->flags & WIRE_PROGRAM_FAILED);
}

/* Pids are reused, so a parent is the latest process to have started with that pid. */
static void link_parents(struct profile *profile, const uint32_t *order, size_t count)
{
    struct map latest = {0};
    for (size_t i = 0; i < count; i++) {
        struct process *process = &profile->processes.items[order[i]];
        uint32_t parent = map_get(&latest, process->parent_pid, process->pid_namespace);
        bool has_parent_outside =
            !process->parent_pid && process->parent &&
            profile->processes.items[process->parent].start_us < process->start_us;
        if (!has_parent_outside)
            process->parent = parent == MAP_ABSENT ? 0 : parent;
        *map_at(&latest, process->pid, process->pid_namespace) = order[i];
    }
    map_free(&latest);
}

/* What is left of the parent's figure went to exiting, or to a program that was not profiled. */
static void add_unseen_cpu(struct profile *profile, uint32_t index, const struct life *life,
                           uint32_t thread)
{
    struct process *process = &profile->processes.items[index];
    int64_t unseen_us =
        life->reaped_cpu_us - life->children_cpu_us - process->cpu_us - process->helper_cpu_us;
    process->has_kernel_cpu = life->is_whole && life->reaped_cpu_us;
    if (!life->is_whole || unseen_us <= 0 || profile->amount_total > (double)MAX_AMOUNT)
        return;
    profile->amount_total += (double)unseen_us;
    process->cpu_us += unseen_us;
    process->last_cpu_us = unseen_us;
    /* Exiting comes after the shim's last word. */
    int64_t end_us = lesser(process->end_us + unseen_us, profile->end_us);
    struct sample exiting = {.start_us = greater(end_us - unseen_us, process->start_us),
                             .end_us = end_us,
                             .weight_us = unseen_us,
                             .thread = thread,
                             .kinds = SAMPLE_CPU | (process->wall_hz ? SAMPLE_RUNNING : 0)};
    if (process->obstacle)
        process->missing_cpu_us = unseen_us;
    else if (process->cpu_hz && !process->gates)
        profile_add_unsampled(profile, exiting);
}

/* Children come before their parents, whose figures include theirs. */
static void settle_cpu(struct settler *settler, const uint32_t *order, size_t count)
{
    struct profile *profile = settler->profile;
    uint32_t *unknown_threads = memory_zeroed(profile->processes.count, sizeof *unknown_threads);
    for (uint32_t i = 1; i < profile->threads.count; i++) {
        if (!profile->threads.items[i].tid && !profile->threads.items[i].context)
            unknown_threads[profile->threads.items[i].process] = i;
    }
    while (count--) {
        const struct life *life = &settler->lives.items[order[count]];
        const struct process *process = &profile->processes.items[order[count]];
        add_unseen_cpu(profile, order[count], life, unknown_threads[order[count]]);
        struct life *parent = &settler->lives.items[process->parent];
        if (process->parent && !parent->has_children_cpu &&
            parent->children_cpu_us < (int64_t)MAX_AMOUNT &&
            process->end_us <= profile->processes.items[process->parent].end_us)
            parent->children_cpu_us +=
                process->cpu_us + process->helper_cpu_us + life->children_cpu_us;
    }
    free(unknown_threads);
}

/* The children of a process that was attached to were never meant to be in the recording. */
static void add_strays(struct settler *settler)
{
    struct profile *profile = settler->profile;
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *child = &profile->processes.items[i];
        settler->lives.items[child->parent].has_child_elsewhere |=
            child->pid_namespace != profile->processes.items[child->parent].pid_namespace;
    }
    for (size_t i = 0; i < settler->strays.count; i++) {
        const struct family_event *reaping = settler->strays.items[i];
        const struct life *parent = &settler->lives.items[reaping->reporter];
        int64_t start_us = greater(reaping->time_us - reaping->cpu_us,
                                   profile->processes.items[reaping->reporter].start_us);
        struct hole hole =
            hole_between(reaping->reporter, HOLE_NEVER_ARRIVED, start_us, reaping->time_us);
        hole.cpu_us = reaping->cpu_us;
        if (parent->is_whole && !parent->has_child_elsewhere)
            holes_add(&profile->holes, hole);
    }
}

void family_settle(struct family *family, struct profile *profile, size_t first)
{
    struct settler settler = {.family = family, .profile = profile};
    array_extend(&settler.lives, profile->processes.count);
    for (size_t i = 0; i < family->events.count; i++) {
        struct family_event *event = &family->events.items[i];
        if (event->reporter)
            event->pid_namespace = profile->processes.items[event->reporter].pid_namespace;
    }
    array_sort(&family->events, compare_events);
    for (size_t i = 0;
         i < family->events.count && profile->processes.count - first <= DECODER_MAX_STREAMS; i++) {
        follow(&settler, &family->events.items[i]);
        if (i + 1 == family->events.count ||
            family->events.items[i + 1].pid != family->events.items[i].pid ||
            family->events.items[i + 1].pid_namespace != family->events.items[i].pid_namespace) {
            give_up_on_program(&settler);
            settler.process = 0;
            settler.has_failed_exec = settler.was_reaped_by_tracer = false;
        }
    }

    uint32_t *order = profile_processes_by_birth(profile, first);
    link_parents(profile, order, profile->processes.count - first);
    settle_cpu(&settler, order, profile->processes.count - first);
    add_strays(&settler);
    family->events.count = 0;
    free(order);
    array_free(&settler.strays);
    array_free(&settler.lives);
}
