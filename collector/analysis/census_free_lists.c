/* Python hands a freed dict, list, tuple or number to the next line that wants one, and tells no
 * allocator. So what one line leaks can bear the stack of another, which freed it. */
#include "analysis/census.h"
#include "base/memory.h"

/* Such objects are whole words, up to a tuple of 20 with the guards of `-X dev`. */
enum { OBJECT_GRAIN_BYTES = 8, MAX_REUSED_BYTES = 240 };

static const double min_churned_share = 0.75; /* Of the bytes born. */
/* Of the live bytes. A line that churns is caught with some work in hand. A list that keeps the
 * objects weighs at least 4% of them. */
static const double max_in_hand_share = 0.25;
static const double min_container_share = 0.02;

/* That a line keeps what is charged to it. Weakest first. */
enum evidence {
    EVIDENCE_NONE,     /* It is not a growing line of Python. */
    EVIDENCE_CHURNS,   /* It frees most of what it makes, and the rest could have been reused. */
    EVIDENCE_REUSABLE, /* It frees little, but all could have been reused. */
    EVIDENCE_FIRM
};

static bool may_be_reused(const struct heap_change *sum)
{
    return sum->samples > 0 && sum->sampled_bytes % (sum->samples * OBJECT_GRAIN_BYTES) == 0 &&
           sum->sampled_bytes <= sum->samples * MAX_REUSED_BYTES;
}

static uint32_t function_of(const struct census *census, size_t site)
{
    return census->profile->code.frames.items[census->sites.items[site].blame.frame].function;
}

static enum evidence weigh(const struct census *census, const struct cohort *cohorts, size_t count)
{
    const struct census_site *site = &census->sites.items[cohorts->site];
    const struct function *functions = census->profile->code.functions.items;
    if (!census_is_growing(site) || site->is_mapped || site->is_suppressed ||
        functions[function_of(census, cohorts->site)].language != LANGUAGE_PYTHON)
        return EVIDENCE_NONE;
    double bytes = 0;
    double other_bytes = 0;
    for (const struct cohort *cohort = cohorts; cohort < cohorts + count; cohort++) {
        bytes += (double)cohort->sum.bytes;
        other_bytes += may_be_reused(&cohort->sum) ? 0 : (double)cohort->sum.bytes;
    }
    const struct history *history = &site->histories[FATE_KEPT];
    if (history->freed_bytes > min_churned_share * history->born_bytes)
        return other_bytes < max_in_hand_share * bytes ? EVIDENCE_CHURNS : EVIDENCE_FIRM;
    return other_bytes < min_container_share * bytes ? EVIDENCE_REUSABLE : EVIDENCE_FIRM;
}

/* The lines with the best evidence stay growing, so that no gate passes a heap that grows. */
void census_doubt_reused(struct census *census)
{
    enum evidence *by_site = memory_zeroed(census->sites.count, sizeof *by_site);
    bool *is_keeper = memory_zeroed(census->profile->code.functions.count, sizeof *is_keeper);
    enum evidence best = EVIDENCE_NONE;
    for (size_t first = 0, end; first < census->cohorts.count; first = end) {
        const struct cohort *cohorts = &census->cohorts.items[first];
        end = census_piece_end(census, first);
        if (cohorts->fate != FATE_KEPT)
            continue;
        enum evidence evidence = by_site[cohorts->site] = weigh(census, cohorts, end - first);
        best = evidence > best ? evidence : best;
        if (evidence == EVIDENCE_FIRM)
            is_keeper[function_of(census, cohorts->site)] = true;
    }
    for (size_t i = 0; i < census->sites.count; i++) {
        /* A function often makes an object on one line and stores it on the next. */
        if (by_site[i] == EVIDENCE_NONE || by_site[i] == best ||
            (by_site[i] == EVIDENCE_REUSABLE && is_keeper[function_of(census, i)]))
            continue;
        struct judgement *judgement = &census->sites.items[i].judgements[FATE_KEPT];
        judgement->verdict = VERDICT_UNSURE;
        judgement->reason = "Python may have reused these objects for a line that is growing";
        judgement->watch_us = 0;
    }
    free(is_keeper);
    free(by_site);
}
