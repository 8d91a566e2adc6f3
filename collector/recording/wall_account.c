#include "recording/wall_account.h"

#include <math.h>

#include "base/numbers.h"
#include "base/units.h"
#include "recording/wait_names.h"

enum { WINDOW_SIGHTINGS = 32, WINDOW_US = 2 * SECOND_US, LABEL_WINDOW_US = SECOND_US };

/* Two looks, and the record that closes the account. */
enum { BRIEF_RECORDS = 3 };

static void give(struct wall_account *account, struct profile *profile, struct sample sample)
{
    if (sample.weight_us <= 0)
        return;
    sample.thread = sample.thread ? sample.thread : account->thread;
    sample.kinds = SAMPLE_WAITING | (account->times_labels ? SAMPLE_LABELS_TIMED : 0);
    profile_add_sample(profile, &sample);

    struct sample *credit = &account->credit;
    if (credit->stack == sample.stack && credit->wait == sample.wait &&
        credit->thread == sample.thread) {
        credit->weight_us += sample.weight_us;
        credit->end_us = sample.end_us > credit->end_us ? sample.end_us : credit->end_us;
    } else if (sample.weight_us > credit->weight_us) {
        *credit = sample;
    }
}

/* For time that a clock measured, in a place that is not in doubt. */
static void give_exactly(struct wall_account *account, struct profile *profile,
                         struct sighting place, int64_t start_us, int64_t weight_us)
{
    give(account, profile,
         (struct sample){.start_us = start_us,
                         .end_us = start_us + weight_us,
                         .weight_us = weight_us,
                         .thread = place.role,
                         .stack = place.stack,
                         .wait = place.wait});
}

static struct sighting unknown_wait(struct profile *profile)
{
    struct sighting place = {0};
    wait_name_plain(profile, WAIT_UNKNOWN, &place.stack, &place.wait);
    return place;
}

static void stay_in_last_wait(struct wall_account *account, struct profile *profile,
                              int64_t start_us, int64_t still_us, bool has_stays)
{
    if (still_us <= 0)
        return;
    if (!account->last_wait.stack)
        account->last_wait = unknown_wait(profile);
    account->has_kept_still = true;
    account->last_wait.end_us = start_us + still_us;
    struct sighting still = account->last_wait;
    still.weight_us = still_us;
    still.is_exact = true;
    if (has_stays)
        array_push(&account->blocked.seen, still);
    else
        give_exactly(account, profile, still, start_us, still_us);
}

/* Rounds the running total and not each share, so that the shares add up to what is owed. */
static void share(struct wall_account *account, struct profile *profile, struct sightings *window,
                  uint32_t count_each)
{
    double total_weight = 0;
    for (size_t i = 0; i < window->seen.count; i++)
        total_weight += (double)window->seen.items[i].weight_us;
    double weight_so_far = 0;
    int64_t given_us = 0;
    for (size_t i = 0; i < window->seen.count; i++) {
        const struct sighting *seen = &window->seen.items[i];
        weight_so_far += (double)seen->weight_us;
        int64_t share_us =
            llround((double)window->owed_us * (weight_so_far / total_weight)) - given_us;
        give(account, profile,
             (struct sample){.start_us = greater(seen->end_us - seen->weight_us,
                                                 lesser(account->opened_us, seen->end_us)),
                             .end_us = seen->end_us,
                             .weight_us = share_us,
                             .variance = (float)share_us * (float)share_us,
                             .count = count_each,
                             .thread = seen->role,
                             .stack = seen->stack,
                             .wait = seen->wait});
        given_us += share_us;
    }
    window->owed_us = 0;
}

static void add_sighting(struct sightings *window, struct sighting seen)
{
    if (seen.weight_us < 1)
        seen.weight_us = 1;
    array_push(&window->seen, seen);
}

/* Makes a window with no sighting spread what it owes over its whole length, in one place. */
static void stand_in(const struct wall_account *account, struct sightings *window,
                     struct sighting place)
{
    place.weight_us = account->last_us - window->start_us;
    place.end_us = account->last_us;
    add_sighting(window, place);
}

static void restart(const struct wall_account *account, struct sightings *window)
{
    window->seen.count = 0;
    window->start_us = account->last_us;
}

static struct sighting without_label(const struct profile *profile, struct sighting seen)
{
    seen.stack = profile->code.stacks.items[seen.stack].parent;
    return seen;
}

/* For a thread that was never seen in that state. */
static void borrow(struct wall_account *account, struct profile *profile, struct sightings *window,
                   enum run_state state)
{
    stand_ins_borrow(account->peers.stand_ins, profile,
                     stand_ins_group(account->peers, profile, account->thread), state,
                     (struct sample){.start_us = window->start_us,
                                     .end_us = account->last_us,
                                     .weight_us = window->owed_us,
                                     .thread = account->thread,
                                     .kinds = SAMPLE_WAITING});
    window->owed_us = 0;
}

/* A thread that no look met resembles those that few did, and not one that sat in a long wait. */
static void lend_if_brief(const struct wall_account *account, struct profile *profile,
                          const struct sightings *window)
{
    bool is_brief = account->record_count <= BRIEF_RECORDS && !account->has_kept_still;
    for (size_t i = 0; is_brief && i < window->seen.count; i++) {
        struct sighting seen = window->seen.items[i];
        seen.role = seen.role ? seen.role : account->thread;
        stand_ins_lend(account->peers.stand_ins,
                       stand_ins_group(account->peers, profile, seen.role), seen);
    }
}

static void close_queued(struct wall_account *account, struct profile *profile)
{
    struct sightings *queued = &account->queued;
    if (queued->owed_us > 0 && !account->last_run.stack && !account->last_wait.stack) {
        borrow(account, profile, queued, STATE_QUEUED);
    } else if (queued->owed_us > 0) {
        /* A thread that was never caught running queued as it woke from its waits. */
        bool never_ran = !queued->seen.count;
        for (size_t i = 0; never_ran && i < account->blocked.seen.count; i++)
            add_sighting(queued, without_label(profile, account->blocked.seen.items[i]));
        if (!queued->seen.count) {
            bool ran_last = account->last_run.end_us > account->last_wait.end_us;
            stand_in(account, queued,
                     ran_last ? account->last_run : without_label(profile, account->last_wait));
        }
        for (size_t i = 0; i < queued->seen.count; i++) {
            struct sighting *seen = &queued->seen.items[i];
            wait_name_plain(profile, WAIT_CPU, &seen->stack, &seen->wait);
        }
        share(account, profile, queued, 0);
    }
    restart(account, queued);
}

/* The kernel counts queued time late, so some of it may already have been given out as blocked. */
static void take_back(struct wall_account *account, struct profile *profile)
{
    struct sample correction = account->credit;
    correction.weight_us = -lesser(-account->blocked.owed_us, account->credit.weight_us);
    correction.variance = 0;
    correction.count = 0;
    if (correction.weight_us)
        profile_add_sample(profile, &correction);
    account->credit.weight_us += correction.weight_us;
    account->blocked.owed_us -= correction.weight_us;
}

static void close_blocked(struct wall_account *account, struct profile *profile)
{
    struct sightings *blocked = &account->blocked;
    if (blocked->owed_us < 0) {
        take_back(account, profile);
    } else if (blocked->seen.count) {
        share(account, profile, blocked, 1);
    } else if (blocked->owed_us && !account->last_wait.stack) {
        borrow(account, profile, blocked, STATE_BLOCKED);
    } else if (blocked->owed_us) {
        bool waited_just_before = account->last_us - account->last_wait.end_us <= WINDOW_US;
        stand_in(account, blocked, waited_just_before ? account->last_wait : unknown_wait(profile));
        share(account, profile, blocked, 0);
    }
    restart(account, blocked);
}

/* Queued time that is counted late makes a total negative, which the others then make up for. */
static void close_label_window(struct wall_account *account, struct profile *profile)
{
    struct label_window window = {
        .thread = account->thread,
        .peers = account->peers,
        .start_us = account->blocked.start_us,
        .end_us = account->last_us,
        .totals_us = {account->running_owed_us, account->queued.owed_us, account->blocked.owed_us},
        .stays = account->stays.items,
        .stay_count = account->stays.count,
        .ran = &account->queued,
        .blocked = &account->blocked};
    for (size_t i = 0; i < account->blocked.seen.count; i++) {
        const struct sighting *seen = &account->blocked.seen.items[i];
        window.totals_us[STATE_BLOCKED] += seen->is_exact ? seen->weight_us : 0;
    }
    static const enum run_state order[] = {STATE_RUNNING, STATE_BLOCKED, STATE_QUEUED,
                                           STATE_RUNNING};
    int64_t lack_us = 0;
    for (size_t i = 0; i < LENGTH_OF(order); i++) {
        int64_t total_us = window.totals_us[order[i]] + lack_us;
        window.totals_us[order[i]] = greater(total_us, 0);
        lack_us = lesser(total_us, 0);
    }
    label_window_give(&window, profile);
    account->running_owed_us = account->queued.owed_us = account->blocked.owed_us = 0;
    account->stays.count = 0;
    restart(account, &account->queued);
    restart(account, &account->blocked);
}

/* A thread that is queued now has time that the kernel has yet to count, so prefer not to close. */
static bool label_window_is_full(const struct wall_account *account,
                                 const struct wall_record *record)
{
    bool is_queued = !account->is_blocked && record->cpu_us < record->elapsed_us / 2;
    return account->has_fresh_stays && account->last_us - account->blocked.start_us >=
                                           (is_queued ? WINDOW_US : LABEL_WINDOW_US);
}

static void close_full_windows(struct wall_account *account, struct profile *profile)
{
    const struct sightings *blocked = &account->blocked;
    /* While a thread is blocked none of its queued time is uncounted, so prefer to close then. */
    int64_t longest_us = account->is_blocked ? WINDOW_US : 2 * WINDOW_US;
    bool is_old = blocked->seen.count && account->last_us - blocked->start_us >= longest_us;
    bool closes_blocked = is_old || blocked->seen.count >= WINDOW_SIGHTINGS;
    if (account->last_us - account->queued.start_us >= WINDOW_US ||
        (closes_blocked && !account->last_run.stack))
        close_queued(account, profile);
    if (closes_blocked)
        close_blocked(account, profile);
}

void wall_account_add(struct wall_account *account, struct profile *profile,
                      const struct wall_record *record)
{
    int64_t start_us = record->time_us - record->elapsed_us;
    if (!account->is_open)
        account->opened_us = account->blocked.start_us = account->queued.start_us = start_us;
    account->is_open = true;
    account->record_count++;
    account->last_us = record->time_us;
    account->is_blocked = record->state != WIRE_THREAD_RUNNING;

    int64_t still_us = lesser(record->still_us, record->elapsed_us);
    int64_t rest_us = record->elapsed_us - still_us;
    stay_in_last_wait(account, profile, start_us, still_us, account->times_labels);
    account->running_owed_us += record->cpu_us;
    account->blocked.owed_us += rest_us - record->cpu_us - record->queued_us;
    account->queued.owed_us += record->queued_us;

    if (account->is_blocked && record->state != WIRE_THREAD_UNCHANGED) {
        account->last_wait =
            (struct sighting){record->stack, record->wait, greater(rest_us, record->gap_us),
                              record->time_us, .role = record->role};
        add_sighting(&account->blocked, account->last_wait);
    }
    if (!account->times_labels)
        close_full_windows(account, profile);
    else if (label_window_is_full(account, record))
        close_label_window(account, profile);
    account->has_fresh_stays = false;
}

void wall_account_stay(struct wall_account *account, struct stay stay)
{
    account->has_fresh_stays = true;
    array_push(&account->stays, stay);
}

uint32_t wall_account_claim_running(struct wall_account *account, int64_t cpu_us)
{
    if (account->times_labels)
        return 0;
    account->running_owed_us -= cpu_us;
    return SAMPLE_RUNNING;
}

void wall_account_ran(struct wall_account *account, struct profile *profile,
                      const struct sample *sample)
{
    account->last_run = (struct sighting){sample->stack, 0, sample->weight_us, sample->end_us,
                                          .role = sample->thread};
    if (!account->times_labels && account->queued.seen.count >= WINDOW_SIGHTINGS)
        close_queued(account, profile);
    add_sighting(&account->queued, account->last_run);
}

static void close_windows(struct wall_account *account, struct profile *profile)
{
    lend_if_brief(account, profile, &account->queued);
    lend_if_brief(account, profile, &account->blocked);
    if (account->blocked.owed_us < 0)
        take_back(account, profile);
    if (account->blocked.owed_us < 0) {
        account->queued.owed_us += account->blocked.owed_us;
        account->blocked.owed_us = 0;
    }
    close_queued(account, profile);
    close_blocked(account, profile);
}

void wall_account_close(struct wall_account *account, struct profile *profile, int64_t until_us)
{
    if (account->is_open) {
        if (account->is_blocked && until_us > account->last_us) {
            profile->amount_total += (double)(until_us - account->last_us);
            stay_in_last_wait(account, profile, account->last_us, until_us - account->last_us,
                              false);
            account->last_us = until_us;
        }
        (account->times_labels ? close_label_window : close_windows)(account, profile);
    }
    wall_account_free(account);
    *account = (struct wall_account){.thread = account->thread,
                                     .peers = account->peers,
                                     .is_listed = account->is_listed,
                                     .times_labels = account->times_labels,
                                     .running_owed_us = account->running_owed_us};
}

void wall_account_free(struct wall_account *account)
{
    array_free(&account->blocked.seen);
    array_free(&account->queued.seen);
    array_free(&account->stays);
}
