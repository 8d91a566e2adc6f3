#include "analysis/growth_evidence.h"

#include <math.h>

static void weigh_live(struct evidence *seen, const struct heap_change *live, size_t count)
{
    const struct period *period = seen->period;
    for (size_t i = 0; i < count; i++) {
        const struct heap_change *sum = &live[i];
        double bytes = (double)sum->bytes;
        double arrival_variance = bytes * bytes / fmax(sum->blocks, 1);
        seen->bytes += bytes;
        seen->blocks += sum->blocks;
        seen->samples += (double)sum->samples;
        seen->variance += sum->bytes_variance;
        seen->block_bytes += arrival_variance;
        if (sum->birth_us >= period->start_us) {
            seen->new_bytes += bytes;
            seen->new_variance += sum->bytes_variance;
            seen->new_arrival_variance += arrival_variance;
        }
        double bin = (double)(sum->birth_us - period->program_start_us) / seen->life_us * AGE_BINS;
        if (bin >= 0)
            seen->by_birth[(size_t)fmin(bin, AGE_BINS - 1)] += bytes;
    }
    seen->block_bytes = fmax(seen->block_bytes / fmax(seen->bytes, 1), 1);
    seen->birth_span_us = count ? (double)(live[count - 1].birth_us - live[0].birth_us) : 0;
    seen->quiet_us = count ? (double)(period->end_us - live[count - 1].birth_us) : seen->life_us;
}

static void weigh_levels(struct evidence *seen)
{
    const double *levels = seen->history->levels;
    double highest = levels[0];
    for (size_t i = 1; i < GROWTH_POINTS; i++) {
        highest = fmax(highest, levels[i]);
        seen->drawdown = fmax(seen->drawdown, highest - levels[i]);
        seen->largest_step = fmax(seen->largest_step, levels[i] - levels[i - 1]);
        seen->rises += levels[i] > levels[i - 1];
    }
    seen->growth = levels[GROWTH_SEGMENTS] - levels[0];
}

/* The growth is the new blocks that stayed, less the old ones that went. A steady site loses as
 * much as it gains, but old blocks may be sampled so coarsely that none of that loss shows. */
static void weigh_noise(struct evidence *seen)
{
    const struct history *history = seen->history;
    double start_bytes = fmax(history->levels[0], 1);
    double gone_bytes = fmax(history->levels[0] - (seen->bytes - seen->new_bytes), 0);
    double own_per_byte = fmax(history->start_variance, 0) / start_bytes;
    double old_per_byte = own_per_byte;
    double interval_bytes = seen->period->old_interval_bytes;
    if (interval_bytes > 0 && start_bytes < ENOUGH_SAMPLES * (own_per_byte + seen->block_bytes))
        old_per_byte =
            fmax(own_per_byte, seen->block_bytes / expm1(seen->block_bytes / interval_bytes));
    double thinning = fmax(seen->variance - seen->new_variance - history->start_variance, 0);
    seen->growth_variance = seen->new_variance + gone_bytes * own_per_byte + thinning;
    seen->steady_variance = seen->new_variance + seen->new_arrival_variance + thinning +
                            gone_bytes * seen->block_bytes +
                            fmax(seen->new_bytes, gone_bytes) * old_per_byte;
}

/* A line that stores small blocks in a table also enlarges the table, and that one block's coming
 * and going drowns their rise in bytes. So they are weighed by their number. */
static void weigh_entries(struct evidence *seen, const struct heap_change *live, size_t count)
{
    enum { MIN_TABLE_ENTRIES = 16 };
    const struct history *history = seen->history;
    const struct heap_change *table = NULL;
    double new_blocks = 0;
    for (size_t i = 0; i < count; i++) {
        const struct heap_change *sum = &live[i];
        if (sum->birth_us < seen->period->start_us)
            continue;
        new_blocks += sum->blocks;
        if (sum->samples == 1 && (!table || sum->sampled_bytes > table->sampled_bytes))
            table = sum;
    }
    if (!table || seen->blocks - table->blocks < MIN_TABLE_ENTRIES)
        return;
    double size = fmax((seen->bytes - (double)table->bytes) / (seen->blocks - table->blocks), 1);
    if ((double)table->sampled_bytes < MIN_TABLE_ENTRIES * size)
        return;
    double gone_blocks = fmax(history->start_blocks - (seen->blocks - new_blocks), 0);
    double interval_bytes = seen->period->old_interval_bytes;
    double old_per_byte = fmax(history->start_variance / fmax(history->start_blocks * size, 1),
                               interval_bytes > 0 ? size / expm1(size / interval_bytes) : 0);
    seen->entry_growth = (seen->blocks - history->start_blocks) * size;
    seen->entry_variance = fmax(seen->variance - history->start_variance, seen->new_variance) +
                           (new_blocks + gone_blocks) * size * size +
                           fmax(new_blocks, gone_blocks) * size * old_per_byte;
}

struct evidence evidence_weigh(const struct period *period, const struct history *history,
                               const struct heap_change *live, size_t live_count)
{
    struct evidence seen = {
        .period = period,
        .history = history,
        .period_us = (double)(period->end_us - period->start_us),
        .life_us = fmax((double)(period->end_us - period->program_start_us), 1),
    };
    weigh_live(&seen, live, live_count);
    weigh_levels(&seen);
    weigh_noise(&seen);
    weigh_entries(&seen, live, live_count);
    return seen;
}
