/* A full cache that one site loaded and another refreshes rises at one as it falls at the other.
 * The heap does not grow. */
#include <math.h>

#include "analysis/census.h"

enum { HALFWAY = GROWTH_SEGMENTS / 2, SIGMAS = 3 };

/* Of a rise: entries differ in size, and the two sites are not read at quite the same moment. */
static const double tolerance = 0.1;
/* Of a rise, what must be seen to fall at another line, however coarse the samples are. */
static const double min_fall_share = 0.5;
/* A fall of more times the rise than this has another cause, and may hide a leak. */
static const double max_fall_share = 2;
/* Of what a site freed, how much it must have fallen by for that to be more than churn. */
static const double min_net_share = 0.5;

/* How far a site moved in the second half of the period. What is matched is taken off. */
struct move {
    struct census_site *site;
    double bytes;
};

struct moves {
    const struct census *census;
    ARRAY(struct move) rises; /* Largest first. */
    ARRAY(struct move) falls;
};

static double sample_bytes_of(const struct history *history)
{
    return history->freed_variance / fmax(history->freed_bytes, 1);
}

static bool is_draining(const struct history *history)
{
    double fall = history->levels[HALFWAY] - history->levels[GROWTH_SEGMENTS];
    double freed_bytes = history->freed_bytes - history->reweighed_bytes;
    double highest = 0;
    for (size_t i = 0; i < GROWTH_POINTS; i++)
        highest = fmax(highest, history->levels[i]);
    return fall > 0 && highest - history->levels[GROWTH_SEGMENTS] >= min_net_share * freed_bytes;
}

static bool is_same_line(const struct census *census, const struct census_site *first,
                         const struct census_site *second)
{
    const struct frame *frames = census->profile->code.frames.items;
    return frames[first->blame.frame].function == frames[second->blame.frame].function &&
           frames[first->blame.frame].line == frames[second->blame.frame].line;
}

static bool can_offset(const struct moves *moves, const struct move *rise, const struct move *fall,
                       bool within_line)
{
    return fall->bytes > 0 && fall->site->is_mapped == rise->site->is_mapped &&
           (!within_line || is_same_line(moves->census, rise->site, fall->site));
}

/* The rise that the falls can account for, less noise, is all of it. */
static bool is_offset(const struct moves *moves, const struct move *rise, bool within_line)
{
    double bytes = 0;
    double weighted_sample_bytes = 0;
    for (size_t i = 0; i < moves->falls.count; i++) {
        const struct move *fall = &moves->falls.items[i];
        if (!can_offset(moves, rise, fall, within_line))
            continue;
        bytes += fall->bytes;
        weighted_sample_bytes += fall->bytes * sample_bytes_of(fall->site->histories);
    }
    if (bytes <= (within_line ? 0 : min_fall_share * rise->bytes))
        return false;
    const struct judgement *judgement = rise->site->judgements;
    double own_variance = judgement->rate_variance * pow(rise->bytes / judgement->rate, 2);
    double noise = sqrt(rise->bytes * weighted_sample_bytes / bytes + own_variance);
    return rise->bytes - bytes <= tolerance * rise->bytes + SIGMAS * noise;
}

static bool match(struct moves *moves, struct move *rise, bool within_line)
{
    if (rise->bytes <= 0 || !is_offset(moves, rise, within_line))
        return false;
    double wanted_bytes = rise->bytes;
    for (size_t i = 0; i < moves->falls.count; i++) {
        struct move *fall = &moves->falls.items[i];
        double taken_bytes =
            can_offset(moves, rise, fall, within_line) ? fmin(fall->bytes, wanted_bytes) : 0;
        fall->bytes -= taken_bytes;
        wanted_bytes -= taken_bytes;
    }
    rise->bytes = 0;
    return true;
}

static void excuse(struct census_site *site)
{
    census_excuse(site, "its blocks replace those of another site");
}

static void doubt(struct census_site *site)
{
    struct judgement *judgement = &site->judgements[FATE_KEPT];
    judgement->verdict = VERDICT_UNSURE;
    judgement->reason = "the heap grows, but this line may only replace another's blocks";
    judgement->watch_us = 0;
}

static double sum_of(const struct move *moves, size_t count)
{
    double bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += moves[i].bytes;
    return bytes;
}

/* Lines that have nothing in common are matched by size alone. If the heap as a whole rose by much
 * of a line's rise, the fall may as well belong to another line. */
static void match_across_lines(struct moves *moves)
{
    double fall_bytes = sum_of(moves->falls.items, moves->falls.count);
    double rise_bytes = sum_of(moves->rises.items, moves->rises.count);
    if (fall_bytes > max_fall_share * rise_bytes)
        return;
    for (size_t i = 0; i < moves->rises.count; i++) {
        struct move *rise = &moves->rises.items[i];
        bool is_ambiguous = rise_bytes - fall_bytes > (1 - min_fall_share) * rise->bytes;
        if (match(moves, rise, false))
            (is_ambiguous ? doubt : excuse)(rise->site);
    }
}

static int compare_moves(const void *left, const void *right)
{
    return COMPARE(((const struct move *)right)->bytes, ((const struct move *)left)->bytes);
}

void census_excuse_replacements(struct census *census)
{
    struct moves moves = {.census = census};
    for (size_t i = 0; i < census->sites.count; i++) {
        struct census_site *site = &census->sites.items[i];
        const struct history *history = &site->histories[FATE_KEPT];
        double rise = history->levels[GROWTH_SEGMENTS] - history->levels[HALFWAY];
        if (census_is_growing(site))
            array_push(&moves.rises, (struct move){site, rise});
        else if (is_draining(history))
            array_push(&moves.falls, (struct move){site, -rise});
    }
    array_sort(&moves.rises, compare_moves);
    for (size_t i = 0; i < moves.rises.count; i++)
        if (match(&moves, &moves.rises.items[i], true))
            excuse(moves.rises.items[i].site);
    match_across_lines(&moves);
    array_free(&moves.rises);
    array_free(&moves.falls);
}
