#include "analysis/idle.h"

#include <string.h>

#include "analysis/idle_stacks.h"
#include "base/memory.h"
#include "profile/system.h"

/* An idle thread lives about as long as any in its process, and stays in one wait. */
static const double min_life_share = 0.8;
static const double min_wait_share = 0.95;
/* A server's supervisors and helpers also have to start and to stop. */
static const double min_helper_share = 0.75;

struct habit {
    int64_t wall_us; /* Less queued_us. */
    int64_t queued_us;
    int64_t resting_us;
    int64_t longest_us;             /* In one place. */
    const struct selected *longest; /* One of that place's; NULL if it never blocked. */
};

struct judge {
    const struct profile *profile;
    const struct selection *wall;
    struct habit *habits;     /* By real thread. */
    int64_t *longest_life_us; /* By process. Index 0 has the longest of all. */
    bool *is_in_family;       /* By process: it forked others that run its program, or is one. */
    uint64_t *places;         /* By stack. */
    struct map verdicts;      /* By stack. */
};

/* Waiting for something else in the program to finish or to send work. */
static bool is_passive(const struct wait *wait)
{
    return wait_is(wait, WAIT_LOCK) || wait_is(wait, WAIT_CHILD) || wait_is(wait, WAIT_SIGNAL);
}

/* A wait that is a finding however long it lasts. */
static bool is_held_up(const struct wait *wait)
{
    bool is_transfer = wait->object_kind == WIRE_OBJECT_FILE ||
                       (wait->object_kind == WIRE_OBJECT_SOCKET && !wait_is(wait, WAIT_ACCEPT));
    return wait->holder || is_transfer;
}

static const struct wait *wait_of(const struct judge *judge, const struct selected *entry)
{
    return &judge->profile->waits.items[entry ? entry->wait : 0];
}

static const struct thread *real_thread(const struct judge *judge, const struct selected *entry)
{
    return &judge->profile->threads.items[judge->profile->threads.items[entry->thread].real];
}

/* How long an idle thread queues when it wakes depends on the machine, not on it. */
static bool is_queued(const struct judge *judge, const struct selected *entry)
{
    return wait_is(wait_of(judge, entry), WAIT_CPU);
}

static enum stack_wait judge_stack(struct judge *judge, const struct selected *entry)
{
    bool is_futex = wait_is(wait_of(judge, entry), WAIT_LOCK);
    if (!is_futex && !wait_is(wait_of(judge, entry), WAIT_SLEEP) && !is_queued(judge, entry))
        return STACK_WAIT_UNCLEAR;
    uint32_t *verdict = map_at(&judge->verdicts, entry->stack, 0);
    if (*verdict == MAP_ABSENT)
        *verdict = idle_stack_judge(&judge->profile->code, entry->stack);
    return is_futex || *verdict == STACK_WAIT_PARKED ? *verdict : STACK_WAIT_UNCLEAR;
}

/* An interpreter reaches one line's wait by several ways, which are one place. */
static uint64_t *find_places(const struct code *code)
{
    bool *is_interpreter = memory_zeroed(code->modules.count, sizeof *is_interpreter);
    for (size_t i = 1; i < code->modules.count; i++)
        is_interpreter[i] = system_is_interpreter(&code->modules.items[i]);
    uint64_t *places = memory_zeroed(code->stacks.count, sizeof *places);
    for (uint32_t i = 1; i < code->stacks.count; i++) {
        const struct stack *stack = &code->stacks.items[i];
        places[i] = is_interpreter[code_innermost(code, i)->module]
                        ? places[stack->parent]
                        : hash_pair(places[stack->parent], stack->location);
    }
    free(is_interpreter);
    return places;
}

static void find_habits(struct judge *judge)
{
    /* Each place's sum is kept with its first entry. */
    int64_t *sums_us = memory_zeroed(judge->wall->entries.count, sizeof *sums_us);
    struct map sum_index = {0};
    for (size_t i = 0; i < judge->wall->entries.count; i++) {
        const struct selected *entry = &judge->wall->entries.items[i];
        uint32_t real = real_thread(judge, entry)->real;
        struct habit *habit = &judge->habits[real];
        *(is_queued(judge, entry) ? &habit->queued_us : &habit->wall_us) += entry->cost.weight;
        if (!entry->wait || is_queued(judge, entry))
            continue;
        uint32_t *sum =
            map_at(&sum_index, hash_pair(judge->places[entry->stack], entry->wait), real);
        if (*sum == MAP_ABSENT)
            *sum = (uint32_t)i;
        sums_us[*sum] += entry->cost.weight;
        if (sums_us[*sum] > habit->longest_us) {
            habit->longest_us = sums_us[*sum];
            habit->longest = entry;
        }
    }
    free(sums_us);
    map_free(&sum_index);
}

static void find_lives(struct judge *judge)
{
    const struct profile *profile = judge->profile;
    for (size_t i = 0; i < profile->threads.count; i++) {
        int64_t life_us = judge->habits[i].wall_us + judge->habits[i].queued_us;
        int64_t *longest_us = &judge->longest_life_us[profile->threads.items[i].process];
        if (life_us > *longest_us)
            *longest_us = life_us;
        if (life_us > judge->longest_life_us[0])
            judge->longest_life_us[0] = life_us;
    }
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (process->parent &&
            process->command == profile->processes.items[process->parent].command)
            judge->is_in_family[i] = judge->is_in_family[process->parent] = true;
    }
}

static bool is_main(const struct judge *judge, const struct thread *thread)
{
    return thread->tid == judge->profile->processes.items[thread->process].own_pid;
}

/* Whether it lived about as long as any thread of the process, or for 0 of the profile. */
static bool is_long_lived(const struct judge *judge, const struct thread *thread, uint32_t process)
{
    const struct habit *habit = &judge->habits[thread->real];
    return (double)(habit->wall_us + habit->queued_us) >=
           min_life_share * (double)judge->longest_life_us[process];
}

/* A pool may start late, but it is still there near the end. A thread for one job is not. */
static bool is_of_pool(const struct judge *judge, const struct thread *thread)
{
    const struct process *process = &judge->profile->processes.items[thread->process];
    int64_t life_us = thread->end_us - thread->start_us;
    return is_long_lived(judge, thread, thread->process) ||
           (double)life_us >= min_life_share * (double)(process->end_us - thread->start_us);
}

/* Whether the thread was waiting for work. */
static bool is_rest(struct judge *judge, const struct selected *entry)
{
    const struct thread *thread = real_thread(judge, entry);
    const struct wait *wait = wait_of(judge, entry);
    if (!entry->wait || is_held_up(wait))
        return false;
    enum stack_wait verdict = judge_stack(judge, entry);
    if (verdict == STACK_WAIT_PARKED)
        return true;
    const struct habit *habit = &judge->habits[thread->real];
    if (is_main(judge, thread))
        return judge->is_in_family[thread->process] && is_long_lived(judge, thread, 0) &&
               (wait_is(wait, WAIT_POLL) || wait_is(wait, WAIT_ACCEPT)) && habit->longest &&
               judge->places[entry->stack] == judge->places[habit->longest->stack] &&
               (double)habit->longest_us >= min_helper_share * (double)habit->wall_us;
    return verdict == STACK_WAIT_IN_RUNTIME ||
           (verdict == STACK_WAIT_IN_LOOP && is_of_pool(judge, thread));
}

static bool stood_by(struct judge *judge, const struct thread *thread, const struct habit *habit)
{
    const struct wait *wait = wait_of(judge, habit->longest);
    double most_us = min_wait_share * (double)habit->wall_us;
    if (!habit->longest)
        return false;
    if ((double)habit->resting_us >= most_us)
        return true;
    if ((double)habit->longest_us < most_us || is_held_up(wait) ||
        judge_stack(judge, habit->longest) == STACK_WAIT_CONTENDED)
        return false;
    if (is_passive(wait))
        return is_of_pool(judge, thread);
    return !is_main(judge, thread) && is_long_lived(judge, thread, thread->process);
}

/* When every thread stood by, the run's time went to the waits that were not on other threads;
 * and if there are none, to all of them. Those threads then keep all their time. */
static void keep_some(const struct judge *judge, bool *is_idle, bool *is_kept_whole)
{
    const struct profile *profile = judge->profile;
    bool has_active_wait = false;
    for (size_t i = 0; i < profile->threads.count; i++) {
        if (profile->threads.items[i].tid && judge->habits[i].wall_us && !is_idle[i])
            return;
        has_active_wait |= is_idle[i] && !is_passive(wait_of(judge, judge->habits[i].longest));
    }
    for (size_t i = 0; i < profile->threads.count; i++) {
        is_idle[i] &= has_active_wait && is_passive(wait_of(judge, judge->habits[i].longest));
        is_kept_whole[i] = !is_idle[i];
    }
}

static void judge_threads(struct judge *judge, struct idleness *idleness)
{
    const struct profile *profile = judge->profile;
    const struct selected *entries = judge->wall->entries.items;
    for (size_t i = 0; i < judge->wall->entries.count; i++) {
        if (!is_queued(judge, &entries[i]) && is_rest(judge, &entries[i]))
            judge->habits[real_thread(judge, &entries[i])->real].resting_us +=
                entries[i].cost.weight;
    }
    bool *is_idle = idleness->is_idle;
    for (size_t i = 0; i < profile->threads.count; i++)
        is_idle[i] = stood_by(judge, &profile->threads.items[i], &judge->habits[i]);
    bool *is_kept_whole = memory_zeroed(profile->threads.count, sizeof *is_kept_whole);
    keep_some(judge, is_idle, is_kept_whole);
    for (size_t i = 0; i < profile->threads.count; i++)
        is_idle[i] = is_idle[profile->threads.items[i].real];
    for (size_t i = 0; i < judge->wall->entries.count; i++) {
        uint32_t real = real_thread(judge, &entries[i])->real;
        if (!is_idle[real] && !is_kept_whole[real] && is_rest(judge, &entries[i]))
            *map_at(&idleness->rests, entries[i].thread, entries[i].stack) = 0;
    }
    free(is_kept_whole);
}

struct idleness idleness_find(const struct profile *profile, const struct selection *wall)
{
    struct judge judge = {
        .profile = profile,
        .wall = wall,
        .places = find_places(&profile->code),
        .habits = memory_zeroed(profile->threads.count, sizeof *judge.habits),
        .longest_life_us = memory_zeroed(profile->processes.count, sizeof *judge.longest_life_us),
        .is_in_family = memory_zeroed(profile->processes.count, sizeof *judge.is_in_family)};
    struct idleness idleness = {
        .is_idle = memory_zeroed(profile->threads.count, sizeof *idleness.is_idle)};
    find_habits(&judge);
    find_lives(&judge);
    judge_threads(&judge, &idleness);
    map_free(&judge.verdicts);
    free(judge.is_in_family);
    free(judge.longest_life_us);
    free(judge.places);
    free(judge.habits);
    return idleness;
}

bool *idle_threads(const struct profile *profile, const struct selection *wall)
{
    struct idleness idleness = idleness_find(profile, wall);
    map_free(&idleness.rests);
    return idleness.is_idle;
}

void idleness_free(struct idleness *idleness)
{
    free(idleness->is_idle);
    map_free(&idleness->rests);
}
