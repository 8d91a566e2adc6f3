#include "sample/heap_rate.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "sample/weight.h"
#include "unwind/cache.h"

/* A sample costs about a microsecond, so the budget comes to about 0.25% of a busy core. The part
 * that comes with elapsed time keeps a quiet service well measured. */
enum {
    BURST_SAMPLES = 2048,
    SAMPLES_PER_SECOND = 1000,
    SAMPLES_PER_CPU_SECOND = 1500,
    SAMPLES_PER_RISE = 192,
    SPARING_BURST_SAMPLES = 384,
    SPARING_RULE_COST = 16, /* Deriving one unwind rule takes as long as this many warm samples. */
    SPARING_EARNINGS = 4,   /* The budget is for an average sample, which costs this many. */
    SPARING_US = 250 * US_PER_MS,
    FIRST_SAMPLED_LEVEL = 8,
    REVIEW_US = 100 * US_PER_MS,
    SLACK_BEFORE_FALL = 4,
    FINE_FACTOR = 8
};

static bool adapts;
static uint64_t sparing_until_us;
static uint64_t first_mean_bytes = 1;
static _Atomic unsigned level;
static _Atomic bool has_risen;
static _Atomic unsigned budget_factor = 1;

/* Threads race on these. A lost update shifts the rate a little, and never biases a weight. */
static _Atomic int64_t credit = BURST_SAMPLES;
static _Atomic uint64_t credited_us;
static _Atomic uint64_t reviewed_us;
static _Atomic uint64_t sampled_us;
static _Atomic uint64_t earned_since_review;
static _Atomic uint64_t spent_since_review;
static _Atomic size_t charged_rules;

void heap_rate_init(enum wire_heap_mode mode, uint64_t fixed_mean_bytes)
{
    adapts = mode == WIRE_HEAP_AUTO;
    if (mode == WIRE_HEAP_FIXED) {
        first_mean_bytes = fixed_mean_bytes;
        level = 1;
        has_risen = true;
    }
    credited_us = clock_coarse_us();
    reviewed_us = clock_coarse_us();
}

void heap_rate_start_sparingly(void)
{
    credit = SPARING_BURST_SAMPLES;
    charged_rules = cache_call_sites_stored();
    sparing_until_us = clock_coarse_us() + SPARING_US;
}

uint64_t heap_rate_mean_bytes(unsigned of_level)
{
    return of_level ? first_mean_bytes << (of_level - 1) : 0;
}

unsigned heap_rate_top_level(void)
{
    return (unsigned)(__builtin_clzll(first_mean_bytes) - __builtin_clzll(WEIGHT_MAX_MEAN_BYTES));
}

bool heap_rate_never_rose(void)
{
    return !has_risen;
}

void heap_rate_set_fine(bool fine)
{
    budget_factor = fine ? FINE_FACTOR : 1;
}

unsigned heap_rate_budget_factor(void)
{
    return budget_factor;
}

static void earn(uint64_t now_us, uint64_t *credited_cpu_ns)
{
    uint64_t cpu_ns = clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t cpu_us = (cpu_ns - LESSER(cpu_ns, *credited_cpu_ns)) / NS_PER_US;
    uint64_t since_us = atomic_exchange(&credited_us, now_us);
    uint64_t elapsed_us = now_us - LESSER(now_us, since_us);
    uint64_t from_cpu = cpu_us * SAMPLES_PER_CPU_SECOND / US_PER_SECOND;
    uint64_t earned = (from_cpu + elapsed_us * SAMPLES_PER_SECOND / US_PER_SECOND) * budget_factor;
    if (now_us < sparing_until_us)
        earned *= SPARING_EARNINGS;
    if (from_cpu)
        *credited_cpu_ns = cpu_ns;
    earned_since_review += earned;
    int64_t balance = credit + (int64_t)earned;
    credit = LESSER(balance, BURST_SAMPLES);
}

static uint64_t cost_of_sample(uint64_t now_us)
{
    if (now_us >= sparing_until_us)
        return 1;
    size_t rules = cache_call_sites_stored();
    size_t charged = atomic_exchange(&charged_rules, rules);
    return 1 + (rules - LESSER(rules, charged)) * SPARING_RULE_COST;
}

static void rise(void)
{
    unsigned next = level + 1;
    has_risen = true;
    level = LESSER(GREATER(next, FIRST_SAMPLED_LEVEL), heap_rate_top_level());
    credit = SAMPLES_PER_RISE;
}

/* Each level down doubles the samples at most, so this stops while they still fit the budget. */
static void review(uint64_t now_us)
{
    uint64_t earned = atomic_exchange(&earned_since_review, 0);
    uint64_t expected = atomic_exchange(&spent_since_review, 0) + 1;
    /* A burst that ended a while ago says nothing of what is to come. */
    uint64_t last_sample_us = sampled_us;
    if (now_us >= last_sample_us + REVIEW_US) {
        earned = LESSER(earned, (now_us - last_sample_us) * SAMPLES_PER_SECOND / US_PER_SECOND);
        expected = 1;
    }
    unsigned next = level;
    for (; next > 0 && expected * SLACK_BEFORE_FALL <= earned; expected *= 2)
        next--;
    level = next;
}

unsigned heap_rate_next_level(bool sampled, uint64_t now_us, uint64_t *credited_cpu_ns)
{
    if (!adapts)
        return level;
    if (sampled) {
        uint64_t cost = cost_of_sample(now_us);
        spent_since_review += cost;
        atomic_store_explicit(&sampled_us, now_us, memory_order_relaxed);
        credit -= (int64_t)cost;
        if (credit < 0)
            earn(now_us, credited_cpu_ns);
        if (credit < 0)
            rise();
    }
    if (now_us >= reviewed_us + REVIEW_US) {
        reviewed_us = now_us;
        earn(now_us, credited_cpu_ns);
        review(now_us);
    }
    return level;
}
