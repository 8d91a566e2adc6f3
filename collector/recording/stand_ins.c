#include "recording/stand_ins.h"

#include "base/units.h"
#include "recording/wait_names.h"

enum {
    MOST_LENDERS = 256,
    ENOUGH_LENDERS = 32,
    MOST_BORROWERS = 1 << 12,
    LONGEST_HOLD_US = 2 * SECOND_US
};

/* The latest sightings, which are lent in turn. */
struct lenders {
    ARRAY(struct sighting) seen;
    size_t added_count;
    size_t lent_count;
    double lent_us;
};

struct stand_in_group {
    struct lenders running;
    struct lenders blocked;
    double habit_us[RUN_STATES];
};

struct borrower {
    struct sample sample;
    uint32_t group;
    enum run_state state;
};

uint32_t stand_ins_group(struct peers peers, const struct profile *profile, uint32_t role)
{
    struct stand_ins *stand_ins = peers.stand_ins;
    const struct thread *thread = &profile->threads.items[role];
    const struct process *process = &profile->processes.items[thread->process];
    uint64_t hash = hash_pair((uintptr_t)process->name, peers.kind);
    for (uint32_t i = context_of_thread(profile, role); i; i = profile->contexts.items[i].parent) {
        const struct context *context = &profile->contexts.items[i];
        hash = hash_mix(hash, (uintptr_t)(*context->key ? context->key : context->value));
    }
    uint32_t *group = map_at(&stand_ins->index, hash, 0);
    if (*group == MAP_ABSENT) {
        *group = (uint32_t)stand_ins->groups.count;
        array_push(&stand_ins->groups, (struct stand_in_group){0});
    }
    return *group;
}

static struct lenders *lenders_of(struct stand_ins *stand_ins, uint32_t group, bool is_blocked)
{
    struct stand_in_group *peers = &stand_ins->groups.items[group];
    return is_blocked ? &peers->blocked : &peers->running;
}

void stand_ins_lend(struct stand_ins *stand_ins, uint32_t group, struct sighting sighting)
{
    struct lenders *lenders = lenders_of(stand_ins, group, sighting.wait != 0);
    size_t place = lenders->added_count++ % MOST_LENDERS;
    array_extend(&lenders->seen, place + 1);
    lenders->seen.items[place] = sighting;
}

double *stand_ins_habit(struct stand_ins *stand_ins, uint32_t group)
{
    return stand_ins->groups.items[group].habit_us;
}

/* Another process has files, peers and threads of its own. */
static uint32_t wait_for_borrower(struct profile *profile, const struct sighting *lender,
                                  uint32_t borrower)
{
    if (profile->threads.items[lender->role].process == profile->threads.items[borrower].process)
        return lender->wait;
    struct wait wait = profile->waits.items[lender->wait];
    wait.object = profile->waits.items[0].object;
    wait.holder = 0;
    return profile_wait(profile, wait);
}

static void give(struct stand_ins *stand_ins, struct profile *profile, struct borrower borrower)
{
    struct lenders *lenders =
        lenders_of(stand_ins, borrower.group, borrower.state == STATE_BLOCKED);
    struct sample sample = borrower.sample;
    double weight_us = (double)sample.weight_us;
    uint32_t wait = 0;
    sample.stack = 0;
    sample.variance = weight_us * weight_us;
    if (lenders->seen.count) {
        const struct sighting *lender =
            &lenders->seen.items[lenders->lent_count++ % lenders->seen.count];
        sample.stack = lender->stack;
        wait = lender->wait ? wait_for_borrower(profile, lender, sample.thread) : 0;
        /* A sighting errs alike for all who borrow it. The variances of its borrowers add up to the
         * square of all that it was lent for. */
        sample.variance += 2 * weight_us * lenders->lent_us / (double)lenders->added_count;
        lenders->lent_us += weight_us;
    } else if (borrower.state == STATE_RUNNING) {
        sample.stack = code_labelled_stack(&profile->code, 0, LABEL_UNSAMPLED);
    } else if (borrower.state == STATE_BLOCKED) {
        wait_name_plain(profile, WAIT_UNKNOWN, &sample.stack, &wait);
    }
    if (borrower.state == STATE_QUEUED)
        wait_name_plain(profile, WAIT_CPU, &sample.stack, &wait);
    sample.wait = wait;
    profile_add_sample(profile, &sample);
}

void stand_ins_settle(struct stand_ins *stand_ins, struct profile *profile)
{
    for (size_t i = 0; i < stand_ins->borrowers.count; i++)
        give(stand_ins, profile, stand_ins->borrowers.items[i]);
    stand_ins->borrowers.count = 0;
}

void stand_ins_borrow(struct stand_ins *stand_ins, struct profile *profile, uint32_t group,
                      enum run_state state, struct sample sample)
{
    struct borrower borrower = {sample, group, state};
    if (lenders_of(stand_ins, group, state == STATE_BLOCKED)->seen.count >= ENOUGH_LENDERS)
        give(stand_ins, profile, borrower);
    else
        array_push(&stand_ins->borrowers, borrower);
    size_t held_count = stand_ins->borrowers.count;
    if (held_count >= MOST_BORROWERS ||
        (held_count && sample.end_us - stand_ins->borrowers.items->sample.end_us > LONGEST_HOLD_US))
        stand_ins_settle(stand_ins, profile);
}

void stand_ins_free(struct stand_ins *stand_ins)
{
    for (size_t i = 0; i < stand_ins->groups.count; i++) {
        array_free(&stand_ins->groups.items[i].running.seen);
        array_free(&stand_ins->groups.items[i].blocked.seen);
    }
    array_free(&stand_ins->groups);
    array_free(&stand_ins->borrowers);
    map_free(&stand_ins->index);
}
