#include "analysis/idle.h"

#include <string.h>

#include "base/memory.h"

/* An idle thread lives about as long as any in its process, and stays in one wait. */
static const double min_life_share = 0.8;
static const double min_wait_share = 0.95;

struct habit {
    int64_t wall_us; /* Less queued_us. */
    int64_t queued_us;
    int64_t longest_us; /* In one stack. */
    uint32_t longest_wait;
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

static struct habit *find_habits(const struct profile *profile, const struct selection *wall)
{
    struct habit *habits = memory_zeroed(profile->threads.count, sizeof *habits);
    for (size_t i = 0; i < wall->entries.count; i++) {
        const struct selected *entry = &wall->entries.items[i];
        struct habit *habit = &habits[profile->threads.items[entry->thread].real];
        /* How long an idle thread queues when it wakes depends on the machine, not on it. */
        bool is_queued = wait_is(&profile->waits.items[entry->wait], WAIT_CPU);
        if (is_queued)
            habit->queued_us += entry->cost.weight;
        else
            habit->wall_us += entry->cost.weight;
        if (!is_queued && entry->cost.weight > habit->longest_us) {
            habit->longest_us = entry->cost.weight;
            habit->longest_wait = entry->wait;
        }
    }
    return habits;
}

static bool stood_by(const struct profile *profile, const struct thread *thread,
                     const struct habit *habit, int64_t longest_life_us)
{
    const struct wait *wait = &profile->waits.items[habit->longest_wait];
    bool is_main = thread->tid == profile->processes.items[thread->process].own_pid;
    return habit->longest_wait && !is_held_up(wait) && (!is_main || is_passive(wait)) &&
           (double)habit->longest_us >= min_wait_share * (double)habit->wall_us &&
           (double)(habit->wall_us + habit->queued_us) >= min_life_share * (double)longest_life_us;
}

/* When every thread stood by, the run's time went to the waits that were not on other threads;
 * and if there are none, to all of them. */
static void keep_some(const struct profile *profile, const struct habit *habits, bool *is_idle)
{
    bool has_active_wait = false;
    for (size_t i = 0; i < profile->threads.count; i++) {
        if (profile->threads.items[i].tid && habits[i].wall_us && !is_idle[i])
            return;
        has_active_wait |= is_idle[i] && !is_passive(&profile->waits.items[habits[i].longest_wait]);
    }
    for (size_t i = 0; i < profile->threads.count; i++)
        is_idle[i] &= has_active_wait && is_passive(&profile->waits.items[habits[i].longest_wait]);
}

bool *idle_threads(const struct profile *profile, const struct selection *wall)
{
    struct habit *habits = find_habits(profile, wall);
    int64_t *longest_life_us = memory_zeroed(profile->processes.count, sizeof *longest_life_us);
    for (size_t i = 0; i < profile->threads.count; i++) {
        int64_t *longest_us = &longest_life_us[profile->threads.items[i].process];
        if (habits[i].wall_us + habits[i].queued_us > *longest_us)
            *longest_us = habits[i].wall_us + habits[i].queued_us;
    }
    bool *is_idle = memory_zeroed(profile->threads.count, sizeof *is_idle);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        is_idle[i] = stood_by(profile, thread, &habits[i], longest_life_us[thread->process]);
    }
    keep_some(profile, habits, is_idle);
    for (size_t i = 0; i < profile->threads.count; i++)
        is_idle[i] = is_idle[profile->threads.items[i].real];
    free(longest_life_us);
    free(habits);
    return is_idle;
}
