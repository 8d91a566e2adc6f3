#include "recording/label_window.h"

#include <math.h>

#include "base/numbers.h"
#include "recording/state_fit.h"
#include "recording/wait_names.h"

/* A place that is due part of a row's time. One with no stack borrows it. */
struct share {
    struct sighting place;
    enum run_state state;
    double guess_us;
    int64_t weight_us;
    bool is_observation;
};

/* One set of labels. */
struct row {
    uint32_t role;
    uint32_t peers;
    bool lacks_tags;
    ARRAY(struct stay) stays;
    ARRAY(struct share) shares;
};

struct sharer {
    const struct label_window *window;
    struct stand_ins *stand_ins;
    struct profile *profile;
    struct map by_context;
    ARRAY(struct row) rows;
    ARRAY(struct fit_row) fits; /* Beside `rows`. */
};

static void add_stay(struct sharer *sharer, struct stay stay)
{
    if (stay.elapsed_us <= 0)
        return;
    uint32_t *index = map_at(&sharer->by_context, context_of_thread(sharer->profile, stay.role), 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)sharer->rows.count;
        uint32_t peers = stand_ins_group(sharer->window->peers, sharer->profile, stay.role);
        array_push(&sharer->rows, (struct row){.role = stay.role, .peers = peers});
        array_push(&sharer->fits, (struct fit_row){0});
    }
    array_push(&sharer->rows.items[*index].stays, stay);
    sharer->rows.items[*index].lacks_tags |= stay.lacks_tags;
    sharer->fits.items[*index].total_us += stay.elapsed_us;
}

/* Labels come first, so that if the stays exceed the thread's time, time with none gives way. */
static void add_stays(struct sharer *sharer)
{
    const struct label_window *window = sharer->window;
    int64_t left_us = 0;
    for (enum run_state state = 0; state < RUN_STATES; state++)
        left_us += window->totals_us[state];
    for (int is_plain = 0; is_plain <= 1; is_plain++) {
        for (size_t i = 0; i < window->stay_count; i++) {
            struct stay stay = window->stays[i];
            if ((stay.role == window->thread) != is_plain)
                continue;
            stay.elapsed_us = lesser(stay.elapsed_us, left_us);
            left_us -= stay.elapsed_us;
            add_stay(sharer, stay);
        }
    }
    add_stay(sharer,
             (struct stay){window->start_us, window->end_us, left_us, .role = window->thread});
}

/* A trace or tags with no time of their own share that of the labels around them. */
static uint32_t row_of(const struct sharer *sharer, uint32_t role)
{
    struct profile *profile = sharer->profile;
    uint32_t context = context_of_thread(profile, role);
    uint32_t index = map_get(&sharer->by_context, context, 0);
    if (index == MAP_ABSENT)
        index = map_get(&sharer->by_context, context_without_trace(profile, context), 0);
    if (index != MAP_ABSENT)
        return index;
    index = map_get(&sharer->by_context, context_without_tags(profile, role, context), 0);
    return index < sharer->rows.count && sharer->rows.items[index].lacks_tags ? index : MAP_ABSENT;
}

static void add_share(struct sharer *sharer, uint32_t index, struct share share)
{
    sharer->fits.items[index].guess_us[share.state] += share.guess_us;
    if (!share.place.is_exact)
        stand_ins_habit(sharer->stand_ins, sharer->rows.items[index].peers)[share.state] +=
            share.guess_us;
    array_push(&sharer->rows.items[index].shares, share);
}

static double weight_of_inexact(const struct sightings *sightings)
{
    double sum_us = 0;
    for (size_t i = 0; i < sightings->seen.count; i++)
        sum_us +=
            sightings->seen.items[i].is_exact ? 0 : (double)sightings->seen.items[i].weight_us;
    return sum_us;
}

/* A thread queues where it runs, or else as it wakes from its waits. */
static void add_sightings(struct sharer *sharer, enum run_state state)
{
    const struct label_window *window = sharer->window;
    const struct sightings *sightings = state == STATE_RUNNING ? window->ran : window->blocked;
    double owed_us = (double)greater(
        state == STATE_RUNNING ? window->totals_us[STATE_RUNNING] : sightings->owed_us, 1);
    double whole_us = weight_of_inexact(sightings);
    for (size_t i = 0; i < sightings->seen.count; i++) {
        struct sighting seen = sightings->seen.items[i];
        seen.role = seen.role ? seen.role : window->thread;
        uint32_t index = row_of(sharer, seen.role);
        if (index >= sharer->rows.count)
            continue;
        if (seen.is_exact) {
            add_share(sharer, index,
                      (struct share){seen, state, .guess_us = (double)seen.weight_us});
            continue;
        }
        double part = (double)seen.weight_us / whole_us;
        /* A wait that lasts until the next look is not one that looks could have missed. */
        if (i + 1 == sightings->seen.count || !sightings->seen.items[i + 1].is_exact)
            stand_ins_lend(sharer->stand_ins, sharer->rows.items[index].peers, seen);
        add_share(sharer, index,
                  (struct share){seen, state, part * owed_us, .is_observation = true});
        if (!window->totals_us[STATE_QUEUED] ||
            (state == STATE_BLOCKED && sharer->fits.items[index].guess_us[STATE_RUNNING] > 0))
            continue;
        if (state == STATE_BLOCKED)
            seen.stack = sharer->profile->code.stacks.items[seen.stack].parent;
        wait_name_plain(sharer->profile, WAIT_CPU, &seen.stack, &seen.wait);
        add_share(sharer, index,
                  (struct share){seen, STATE_QUEUED,
                                 .guess_us = part * (double)window->totals_us[STATE_QUEUED]});
    }
}

/* Labels that no sample met are taken to behave as their peers have, or else as the thread did. */
static void guess_unmet(struct sharer *sharer, size_t index)
{
    const double *habit_us = stand_ins_habit(sharer->stand_ins, sharer->rows.items[index].peers);
    bool has_habit = habit_us[STATE_RUNNING] + habit_us[STATE_BLOCKED] > 0;
    for (enum run_state state = 0; state < RUN_STATES; state++)
        sharer->fits.items[index].guess_us[state] =
            has_habit ? habit_us[state] : (double)sharer->window->totals_us[state];
}

/* Rounds the running total and not each share, so that the shares add up. */
static void weigh_shares(struct row *row, enum run_state state, int64_t total_us)
{
    double whole_us = 0;
    for (size_t i = 0; i < row->shares.count; i++)
        whole_us += row->shares.items[i].state == state ? row->shares.items[i].guess_us : 0;
    double so_far_us = 0;
    int64_t given_us = 0;
    for (size_t i = 0; i < row->shares.count; i++) {
        struct share *share = &row->shares.items[i];
        if (share->state != state)
            continue;
        so_far_us += share->guess_us;
        share->weight_us = llround((double)total_us * (so_far_us / whole_us)) - given_us;
        given_us += share->weight_us;
    }
    if (given_us < total_us)
        array_push(&row->shares, (struct share){{.role = row->role, .end_us = INT64_MAX},
                                                state,
                                                .weight_us = total_us - given_us});
}

static int compare_shares(const void *left, const void *right)
{
    const struct share *first = left;
    const struct share *second = right;
    int order = COMPARE(first->place.end_us, second->place.end_us);
    return order ? order : COMPARE(second->state, first->state);
}

static void give_part(struct sharer *sharer, const struct row *row, struct share *share,
                      struct sample part)
{
    part.thread = share->place.role;
    part.kinds =
        (share->state == STATE_RUNNING ? SAMPLE_RUNNING : SAMPLE_WAITING) | SAMPLE_LABELS_TIMED;
    if (row->lacks_tags || part.thread != row->role)
        part.kinds |= SAMPLE_TAGS_SAMPLED;
    if (!share->place.stack) {
        stand_ins_borrow(sharer->stand_ins, sharer->profile, row->peers, share->state, part);
        return;
    }
    part.stack = share->place.stack;
    part.wait = share->place.wait;
    part.variance = share->place.is_exact ? 0 : (double)part.weight_us * (double)share->weight_us;
    part.count = share->is_observation;
    share->is_observation = false;
    profile_add_sample(sharer->profile, &part);
}

static int64_t time_within(const struct stay *stay, int64_t used_us)
{
    double part = (double)used_us / (double)stay->elapsed_us;
    return stay->start_us + llround(part * (double)(stay->end_us - stay->start_us));
}

/* Lays the shares, in the order in which they were seen, along the stays. So a range of time holds
 * as much of the row as the clocks say. */
static void give_row(struct sharer *sharer, struct row *row)
{
    array_sort(&row->shares, compare_shares);
    size_t stay_index = 0;
    int64_t used_us = 0;
    for (size_t i = 0; i < row->shares.count; i++) {
        struct share *share = &row->shares.items[i];
        for (int64_t left_us = share->weight_us; left_us > 0 && stay_index < row->stays.count;) {
            const struct stay *stay = &row->stays.items[stay_index];
            int64_t part_us = lesser(left_us, stay->elapsed_us - used_us);
            give_part(sharer, row, share,
                      (struct sample){.start_us = time_within(stay, used_us),
                                      .end_us = time_within(stay, used_us + part_us),
                                      .weight_us = part_us});
            left_us -= part_us;
            used_us = (used_us + part_us) % stay->elapsed_us;
            stay_index += used_us == 0;
        }
    }
}

void label_window_give(const struct label_window *window, struct profile *profile)
{
    struct sharer sharer = {
        .window = window, .stand_ins = window->peers.stand_ins, .profile = profile};
    add_stays(&sharer);
    add_sightings(&sharer, STATE_RUNNING);
    add_sightings(&sharer, STATE_BLOCKED);
    for (size_t i = 0; i < sharer.rows.count; i++) {
        if (!sharer.rows.items[i].shares.count)
            guess_unmet(&sharer, i);
    }
    state_fit(sharer.fits.items, sharer.fits.count, window->totals_us);
    for (size_t i = 0; i < sharer.rows.count; i++) {
        struct row *row = &sharer.rows.items[i];
        for (enum run_state state = 0; state < RUN_STATES; state++)
            weigh_shares(row, state, sharer.fits.items[i].fitted_us[state]);
        give_row(&sharer, row);
        array_free(&row->stays);
        array_free(&row->shares);
    }
    array_free(&sharer.rows);
    array_free(&sharer.fits);
    map_free(&sharer.by_context);
}
