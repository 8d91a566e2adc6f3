#include "recording/cpu_peers.h"

#include <math.h>

#include "base/numbers.h"

enum {
    BATCH_LOANS = 32,
    MIN_LOANS = 4,
    MAX_DEBTS = 4096,
    /* Where ticks miss threads more often than chance would, even a longer peer has some to lend.
     */
    LEAST_CREDIT_SHARE = 8,
    /* A sample stands for at most this many times its nominal weight. */
    MAX_STRETCH = 64
};

struct peer_group {
    ARRAY(struct loan) loans;
    ARRAY(struct sample) debts;
};

static struct peer_group *group_of(struct cpu_peers *peers, struct peer_key key)
{
    uint64_t hash = hash_mix(hash_pair((uintptr_t)key.program, key.address), key.is_forked);
    uint32_t *index = map_at(&peers->by_key, hash, key.module);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)peers->groups.count;
        array_push(&peers->groups, (struct peer_group){0});
    }
    return &peers->groups.items[*index];
}

/* A sample that stands for more than its own thread used stands for threads that were missed. */
static double credit_of(const struct loan *loan)
{
    double nominal_us = (double)loan->nominal_us;
    return fmax(nominal_us - (double)loan->clock_us, nominal_us / LEAST_CREDIT_SHARE);
}

/* Takes `owed_us` from the debts, starting at *next. They all rest on one sample, so the variances
 * of the pieces add up to the square of their sum. */
static void lend(struct peer_group *group, struct profile *profile, const struct loan *loan,
                 int64_t owed_us, size_t *next)
{
    for (int64_t left_us = owed_us; left_us > 0 && *next < group->debts.count;) {
        struct sample *debt = &group->debts.items[*next];
        struct sample piece = *debt;
        piece.weight_us = lesser(left_us, debt->weight_us);
        piece.end_us = piece.start_us + piece.weight_us;
        piece.variance = (double)piece.weight_us * (double)(owed_us + 2 * loan->clock_us);
        piece.stack = loan->stack;
        /* CPU time counts as wall time only on a thread that has never had a label. */
        if (!(debt->kinds & SAMPLE_RUNNING))
            piece.thread = context_role(profile, debt->thread, loan->context);
        profile_add_sample(profile, &piece);
        left_us -= piece.weight_us;
        debt->start_us += piece.weight_us;
        debt->weight_us -= piece.weight_us;
        *next += debt->weight_us == 0;
    }
}

static void pay_debts(struct peer_group *group, struct profile *profile)
{
    double owed_us = 0;
    double credit = 0;
    double most_us = 0;
    for (size_t i = 0; i < group->debts.count; i++)
        owed_us += (double)group->debts.items[i].weight_us;
    for (size_t i = 0; i < group->loans.count; i++) {
        credit += credit_of(&group->loans.items[i]);
        most_us += (double)group->loans.items[i].nominal_us * MAX_STRETCH;
    }
    size_t next = 0;
    double credit_so_far = 0;
    int64_t paid_us = 0;
    for (size_t i = 0; i < group->loans.count && group->loans.count >= MIN_LOANS; i++) {
        credit_so_far += credit_of(&group->loans.items[i]);
        int64_t share_us = llround(fmin(owed_us, most_us) * (credit_so_far / credit)) - paid_us;
        lend(group, profile, &group->loans.items[i], share_us, &next);
        paid_us += share_us;
    }
    for (; next < group->debts.count; next++)
        profile_add_unsampled(profile, group->debts.items[next]);
    group->debts.count = 0;
}

/* The last few loans are kept for the next batch, which may be the last and have none. */
static void close_batch(struct peer_group *group, struct profile *profile)
{
    pay_debts(group, profile);
    if (group->loans.count <= MIN_LOANS)
        return;
    for (size_t i = 0; i < MIN_LOANS; i++)
        group->loans.items[i] = group->loans.items[group->loans.count - MIN_LOANS + i];
    group->loans.count = MIN_LOANS;
}

void cpu_peers_lend(struct cpu_peers *peers, struct profile *profile, struct peer_key key,
                    struct loan loan)
{
    struct peer_group *group = group_of(peers, key);
    array_push(&group->loans, loan);
    if (group->loans.count == BATCH_LOANS + MIN_LOANS)
        close_batch(group, profile);
}

void cpu_peers_borrow(struct cpu_peers *peers, struct profile *profile, struct peer_key key,
                      const struct sample *sample)
{
    struct peer_group *group = group_of(peers, key);
    array_push(&group->debts, *sample);
    if (group->debts.count == MAX_DEBTS)
        close_batch(group, profile);
}

void cpu_peers_settle(struct cpu_peers *peers, struct profile *profile)
{
    for (size_t i = 0; i < peers->groups.count; i++)
        pay_debts(&peers->groups.items[i], profile);
}

void cpu_peers_free(struct cpu_peers *peers)
{
    for (size_t i = 0; i < peers->groups.count; i++) {
        array_free(&peers->groups.items[i].loans);
        array_free(&peers->groups.items[i].debts);
    }
    array_free(&peers->groups);
    map_free(&peers->by_key);
}
