#include "analysis/growth.h"

#include <math.h>

#include "analysis/growth_evidence.h"
#include "base/units.h"

const char *const verdict_names[VERDICT_COUNT] = {[VERDICT_LOST] = "lost",
                                                  [VERDICT_GROWING] = "growing",
                                                  [VERDICT_UNSURE] = "unsure",
                                                  [VERDICT_STEADY] = "steady"};

enum {
    SIGMAS = 3,
    DRAWDOWNS = 3,
    FEWEST_RISES = 3,
    TAIL_START = GROWTH_SEGMENTS - GROWTH_SEGMENTS / QUARTERS,
    FEW_SAMPLES = 4,
    QUIET_GAPS = 5, /* Steady births pause for this many mean gaps less than 1% of the time. */
    MIN_WATCH_US = 10 * SECOND_US,
    MAX_WATCH_PERIODS = 100
};

/* Shares of the growth. An even rise has 0.5 in its second half and 0.25 in its last quarter. */
static const double min_half_share = 0.25;
static const double min_tail_share = 0.075;
static const double max_step_share = 0.6;

static const double min_quarter_share = 0.1; /* Of the live bytes, by birth. */
static const double max_quarter_share = 0.5;
static const double min_life_periods = 1.25;

int64_t period_point_us(const struct period *period, size_t point)
{
    return period->start_us +
           (period->end_us - period->start_us) * (int64_t)point / GROWTH_SEGMENTS;
}

size_t period_point_at(const struct period *period, int64_t time_us)
{
    if (time_us <= period->start_us)
        return 0;
    if (time_us > period->end_us)
        return GROWTH_POINTS;
    int64_t length_us = period->end_us - period->start_us;
    return (size_t)(((time_us - period->start_us) * GROWTH_SEGMENTS + length_us - 1) / length_us);
}

static bool exceeds_noise(double amount, double variance)
{
    return amount > SIGMAS * sqrt(variance);
}

/* Thinning frees about as much as it presents again, so only frees well beyond that are real. */
static bool are_real_frees(const struct history *history, double freed_bytes)
{
    return freed_bytes > history->reweighed_bytes + history->reweighed_bytes / 2;
}

static double rise_since(const struct evidence *seen, size_t point)
{
    return seen->history->levels[GROWTH_SEGMENTS] - seen->history->levels[point];
}

static bool rose_since(const struct evidence *seen, size_t point, double min_share)
{
    return seen->growth > 0 && rise_since(seen, point) >= min_share * seen->growth;
}

/* What the rise since a point would vary by from blocks replacing one another. */
static double churn_variance(const struct evidence *seen, size_t point)
{
    const struct history *history = seen->history;
    double share = (double)(GROWTH_SEGMENTS - point) / GROWTH_SEGMENTS;
    double freed_bytes = fmax(history->freed_bytes - history->reweighed_bytes, 0) * share;
    double per_byte = (seen->new_variance + seen->new_arrival_variance) / fmax(seen->new_bytes, 1);
    return 2 * fmin(freed_bytes, fmax(history->levels[point], 0)) * per_byte;
}

static bool is_sustained(const struct evidence *seen)
{
    return seen->growth > DRAWDOWNS * seen->drawdown && seen->rises >= FEWEST_RISES &&
           seen->largest_step <= max_step_share * seen->growth &&
           rose_since(seen, GROWTH_SEGMENTS / 2, min_half_share) &&
           rose_since(seen, TAIL_START, min_tail_share) &&
           exceeds_noise(rise_since(seen, GROWTH_SEGMENTS / 2),
                         churn_variance(seen, GROWTH_SEGMENTS / 2));
}

/* A vector is one block however large it gets, and it doubles ever more rarely. */
static bool was_enlarged(const struct evidence *seen)
{
    const struct history *history = seen->history;
    return seen->drawdown == 0 && are_real_frees(history, history->freed_bytes) &&
           seen->blocks <= fmax(history->start_blocks, 1) &&
           exceeds_noise(seen->growth, seen->growth_variance);
}

static bool gains_entries(const struct evidence *seen)
{
    return exceeds_noise(seen->entry_growth, seen->entry_variance) &&
           seen->entry_growth > DRAWDOWNS * seen->drawdown && seen->rises >= TAIL_START &&
           rise_since(seen, GROWTH_SEGMENTS / 2) >= min_half_share * seen->entry_growth &&
           rise_since(seen, TAIL_START) >= min_tail_share * seen->entry_growth;
}

static bool was_born_evenly(const struct evidence *seen)
{
    if (seen->life_us < min_life_periods * seen->period_us || seen->samples < ENOUGH_SAMPLES ||
        are_real_frees(seen->history, seen->history->old_freed_bytes))
        return false;
    for (size_t bin = 0; bin < AGE_BINS; bin += 2) {
        double share = (seen->by_birth[bin] + seen->by_birth[bin + 1]) / seen->bytes;
        if (share < min_quarter_share || share > max_quarter_share)
            return false;
    }
    double expected = seen->bytes * seen->period_us / seen->life_us;
    return seen->quiet_us <
               QUIET_GAPS * seen->life_us / seen->samples + seen->period_us / QUARTERS &&
           !exceeds_noise(expected - seen->new_bytes, expected * seen->bytes / seen->samples);
}

static bool has_stopped_allocating(const struct evidence *seen)
{
    if (seen->life_us < GROWTH_MIN_PERIOD_US)
        return false;
    /* The gaps between a vector's doublings are up to half of its life. */
    bool is_well_seen =
        !was_enlarged(seen) && (seen->variance == 0 || seen->samples >= FEW_SAMPLES);
    return seen->quiet_us >= seen->life_us / 2 ||
           (is_well_seen && seen->quiet_us >= fmax(seen->period_us / 2, GROWTH_MIN_PERIOD_US) &&
            seen->quiet_us >= QUIET_GAPS * seen->birth_span_us / seen->samples);
}

/* A leak under a sawtooth lifts the last quarter clear of the first. */
static bool has_rising_floor(const struct evidence *seen)
{
    const double *levels = seen->history->levels;
    double early = levels[0];
    double late = levels[GROWTH_SEGMENTS];
    for (size_t i = 1; i <= GROWTH_SEGMENTS - TAIL_START; i++) {
        early = fmax(early, levels[i]);
        late = fmin(late, levels[GROWTH_SEGMENTS - i]);
    }
    return late > early;
}

/* A pause in the last quarter alone may be a gap between bursts, unless blocks are freed too. */
static bool has_levelled(const struct evidence *seen, bool turns_over)
{
    double tail = rise_since(seen, TAIL_START);
    double variance = churn_variance(seen, TAIL_START);
    bool is_tail_flat = !rose_since(seen, TAIL_START, min_tail_share);
    if (!rose_since(seen, GROWTH_SEGMENTS / 2, min_half_share))
        return is_tail_flat || !exceeds_noise(tail, variance);
    return turns_over && is_tail_flat && exceeds_noise(seen->growth / QUARTERS - tail, variance);
}

/* NULL if nothing shows the site to be bounded. */
static const char *why_steady(const struct evidence *seen, bool has_risen)
{
    const struct history *history = seen->history;
    bool turns_over = !(was_enlarged(seen) && history->levels[0] > 0) &&
                      are_real_frees(history, history->freed_bytes) &&
                      seen->growth <= history->born_bytes / 2;
    bool is_tail_flat = !rose_since(seen, TAIL_START, min_tail_share);
    if (has_risen && has_levelled(seen, turns_over))
        return "it filled, then levelled off";
    if (turns_over && !(has_risen && has_rising_floor(seen)))
        return "blocks come and go, with no trend";
    if (has_stopped_allocating(seen))
        return "its blocks are all old";
    if (seen->period->has_exited && (is_tail_flat || seen->rises < FEWEST_RISES))
        return "it was not rising when the process ended";
    return NULL;
}

/* The evidence for a trend grows as the root of the time watched. */
static int64_t watch_us(const struct evidence *seen)
{
    double periods = 1;
    if (was_enlarged(seen))
        periods = FEWEST_RISES * seen->life_us / seen->period_us;
    else if (seen->growth > 0)
        periods = (SIGMAS + 1) * (SIGMAS + 1) * seen->steady_variance / pow(seen->growth, 2) - 1;
    else if (seen->samples > 0)
        periods = ENOUGH_SAMPLES * seen->life_us / seen->samples / seen->period_us;
    periods = fmin(fmax(periods, 1), MAX_WATCH_PERIODS);
    return (int64_t)fmax(periods * seen->period_us, MIN_WATCH_US);
}

static struct judgement judge_brief(const struct evidence *seen)
{
    if (seen->period->has_exited)
        return (struct judgement){VERDICT_STEADY, .reason = "the process ended too soon to grow"};
    if (has_stopped_allocating(seen))
        return (struct judgement){VERDICT_STEADY, .reason = "its blocks are all old"};
    return (struct judgement){VERDICT_UNSURE, .reason = "it was watched too briefly",
                              .watch_us = MIN_WATCH_US};
}

static struct judgement with_rate(enum verdict verdict, const char *reason, double bytes,
                                  double variance, double time_us)
{
    double seconds = time_us / SECOND_US;
    return (struct judgement){.verdict = verdict,
                              .reason = reason,
                              .rate = bytes / seconds,
                              .rate_variance = variance / (seconds * seconds),
                              .has_trend = verdict == VERDICT_GROWING};
}

static struct judgement over_period(const struct evidence *seen, enum verdict verdict,
                                    const char *reason)
{
    return with_rate(verdict, reason, seen->growth, seen->growth_variance, seen->period_us);
}

struct judgement growth_judge(const struct period *period, const struct history *history,
                              const struct heap_change *live, size_t live_count)
{
    struct evidence seen = evidence_weigh(period, history, live, live_count);
    if (seen.period_us < GROWTH_MIN_PERIOD_US)
        return judge_brief(&seen);

    bool has_risen = exceeds_noise(seen.growth, seen.steady_variance);
    if ((has_risen && is_sustained(&seen)) || gains_entries(&seen))
        return over_period(&seen, VERDICT_GROWING, "it rose throughout the period");
    if (was_enlarged(&seen) && seen.rises >= FEWEST_RISES &&
        rose_since(&seen, GROWTH_SEGMENTS / 2, min_half_share))
        return over_period(&seen, VERDICT_GROWING, "it is replaced by ever larger blocks");
    if ((!has_risen || rose_since(&seen, TAIL_START, min_tail_share)) && was_born_evenly(&seen))
        return with_rate(VERDICT_GROWING, "its blocks span the process's life, and none is freed",
                         seen.bytes, seen.variance, seen.life_us);
    const char *reason = why_steady(&seen, has_risen);
    if (reason)
        return over_period(&seen, VERDICT_STEADY, reason);
    reason = was_enlarged(&seen) ? "it was replaced by a larger block"
             : has_risen         ? "it rose, but unevenly"
                                 : "too few blocks came or went";
    struct judgement judgement = over_period(&seen, VERDICT_UNSURE, reason);
    judgement.has_trend = has_risen;
    judgement.watch_us = watch_us(&seen);
    return judgement;
}
