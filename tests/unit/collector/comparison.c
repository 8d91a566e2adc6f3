/* Comparisons: a seeded simulation of how often verdicts are wrong. */
#include "support/fake_shim.h"

#include <math.h>
#include <string.h>

#include "analysis/comparison.h"
#include "analysis/quantiles.h"
#include "base/memory.h"

enum { FUNCTIONS = 40, SUSPECT = 1, SAMPLE_US = 1000, TRIALS = 400, RUNS = 10 };

/* A program that is sampled at 1,000 Hz. Noises are relative standard deviations. */
struct world {
    size_t runs;
    double length_s;
    double slowdown;      /* Of the suspect, on the after side. */
    double machine_noise; /* Shared by all functions of a run. */
    double function_noise;
    double drift; /* From one run to the next. */
};

struct outcomes {
    int flagged;
    int named;
    int covered; /* The suspect's interval holds its true change. */
    int bystanders;
};

static unsigned short seed[3];

static double normal(void)
{
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return radius * cos(2 * M_PI * erand48(seed));
}

static int64_t poisson(double mean)
{
    int64_t count = 0;
    double time = -log(1 - erand48(seed));
    for (; time < mean; count++)
        time -= log(1 - erand48(seed));
    return count;
}

/* The suspect has a quarter, and each of the others a quarter of what is left. */
static double share_of(uint32_t function)
{
    return function == SUSPECT ? 0.25 : 0.75 * 0.25 * pow(0.75, function - 2);
}

static struct fold *simulate_run(const struct world *world, enum side side, size_t turn)
{
    struct fold *fold = memory_zeroed(1, sizeof *fold);
    array_extend(&fold->nodes, FUNCTIONS + 1);
    array_extend(&fold->functions, FUNCTIONS + 1);
    double speed = exp(world->machine_noise * normal()) * (1 + world->drift * (double)turn);
    for (uint32_t i = 1; i <= FUNCTIONS; i++) {
        char *name = memory_format("f%u", i);
        array_push(&fold->group_names, name);
        double slowdown = i == SUSPECT && side == SIDE_AFTER ? world->slowdown : 0;
        int64_t samples = poisson(world->length_s * SECOND_US / SAMPLE_US * share_of(i) * speed *
                                  (1 + slowdown) * exp(world->function_noise * normal()));
        fold->functions.items[i].function = (struct function){.name = name, .file = ""};
        fold->nodes.items[i] = (struct fold_node){
            .function = i,
            .self = {samples * SAMPLE_US, samples, (double)samples * SAMPLE_US * SAMPLE_US}};
    }
    return fold;
}

static void count_verdicts(const struct comparison *comparison, const struct world *world,
                           struct outcomes *outcomes)
{
    bool is_flagged = comparison->totals[MEASURE_STACKS].verdict != CHANGE_UNCLEAR;
    bool has_bystander = false;
    for (size_t i = 1; i < comparison->tree->functions.count; i++) {
        struct change change = comparison_judge(comparison, &comparison->by_function[i].self);
        is_flagged |= change.verdict != CHANGE_UNCLEAR;
        if (strcmp(comparison->tree->functions.items[i].function.name, "f1") != 0) {
            has_bystander |= change.verdict != CHANGE_UNCLEAR;
            continue;
        }
        double truth = world->length_s * SECOND_US * share_of(SUSPECT) * world->slowdown;
        outcomes->named += change.verdict == CHANGE_WORSE;
        outcomes->covered += change.low <= truth && truth <= change.high;
    }
    outcomes->flagged += is_flagged;
    outcomes->bystanders += has_bystander;
}

static struct outcomes simulate(struct world world)
{
    memcpy(seed, (unsigned short[]){1, 2, 3}, sizeof seed);
    struct outcomes outcomes = {0};
    struct profile *profile = profile_new();
    for (int trial = 0; trial < TRIALS; trial++) {
        struct comparison *comparison = comparison_new((struct comparison_rules){0});
        for (size_t run = 0; run < world.runs; run++) {
            struct fold *before = simulate_run(&world, SIDE_BEFORE, 2 * run + run % 2);
            struct fold *after = simulate_run(&world, SIDE_AFTER, 2 * run + 1 - run % 2);
            comparison_add(comparison,
                           (struct comparand[]){{.profile = profile, .fold = before, .label = "a"},
                                                {.profile = profile, .fold = after, .label = "b"}});
            fold_free(before);
            fold_free(after);
        }
        comparison_finish(comparison);
        count_verdicts(comparison, &world, &outcomes);
        comparison_free(comparison);
    }
    profile_free(profile);
    print_message("%zu runs, %+.0f%%: of %d, %d flagged, %d named, %d with a bystander\n",
                  world.runs, 100 * world.slowdown, TRIALS, outcomes.flagged, outcomes.named,
                  outcomes.bystanders);
    return outcomes;
}

/* 5%, and two standard deviations of a binomial count. */
static int most_false_alarms(void)
{
    return (int)(TRIALS * 0.05 + 2 * sqrt(TRIALS * 0.05 * 0.95));
}

static void identical_programs_are_rarely_flagged(void **state)
{
    (void)state;
    static const struct world worlds[] = {
        {.runs = 1, .length_s = 1},
        {.runs = 2, .length_s = 1, .machine_noise = 0.02, .function_noise = 0.02},
        {.runs = 3, .length_s = 0.02, .machine_noise = 0.02},
        {.runs = RUNS, .length_s = 1, .machine_noise = 0.02, .function_noise = 0.02},
        {.runs = RUNS, .length_s = 0.3, .machine_noise = 0.3, .function_noise = 0.2},
        {.runs = RUNS, .length_s = 0.3, .machine_noise = 0.02, .drift = 0.03}};
    for (size_t i = 0; i < LENGTH_OF(worlds); i++)
        assert_in_range(simulate(worlds[i]).flagged, 0, most_false_alarms());
}

static void a_slower_function_is_named_and_no_other(void **state)
{
    (void)state;
    static const struct world worlds[] = {{.runs = 1, .length_s = 10, .slowdown = 0.2},
                                          {.runs = RUNS,
                                           .length_s = 1,
                                           .slowdown = 0.2,
                                           .machine_noise = 0.02,
                                           .function_noise = 0.02}};
    for (size_t i = 0; i < LENGTH_OF(worlds); i++) {
        struct outcomes outcomes = simulate(worlds[i]);
        assert_in_range(outcomes.named, TRIALS * 0.8, TRIALS);
        assert_in_range(outcomes.covered, TRIALS - most_false_alarms(), TRIALS);
        assert_in_range(outcomes.bystanders, 0, most_false_alarms());
    }
}

/* How many trials fail a gate of 0% on both clocks, which are 5% noisy and independent. */
static int count_failed_gates(double elapsed_factor, double cpu_factor)
{
    memcpy(seed, (unsigned short[]){1, 2, 3}, sizeof seed);
    struct profile *profile = profile_new();
    struct fold *fold = simulate_run(&(struct world){0}, SIDE_BEFORE, 0);
    int failed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct comparison *comparison = comparison_new((struct comparison_rules){
            .has_gate = true, .total = MEASURE_CPU, .adds_elapsed = true});
        for (size_t run = 0; run < RUNS; run++) {
            struct run_times times[SIDES];
            struct comparand pair[SIDES];
            for (enum side side = 0; side < SIDES; side++) {
                double elapsed = pow(elapsed_factor, side) * exp(0.05 * normal());
                double cpu = pow(cpu_factor, side) * exp(0.05 * normal());
                times[side] = (struct run_times){.elapsed_us = llround(elapsed * SECOND_US),
                                                 .cpu_us = llround(cpu * SECOND_US)};
                pair[side] = (struct comparand){
                    .profile = profile, .fold = fold, .label = "", .times = &times[side]};
            }
            comparison_add(comparison, pair);
        }
        comparison_finish(comparison);
        failed += comparison->gate == GATE_FAILED;
        comparison_free(comparison);
    }
    fold_free(fold);
    profile_free(profile);
    return failed;
}

static void either_clock_fails_the_gate_and_noise_rarely_does(void **state)
{
    (void)state;
    /* Half of the totals' false verdicts are `worse`. */
    double expected = TRIALS * 0.025 / 2;
    assert_in_range(count_failed_gates(1, 1), 0, expected + 2 * sqrt(expected));
    assert_in_range(count_failed_gates(1.2, 0.8), TRIALS * 0.95, TRIALS);
    assert_in_range(count_failed_gates(0.8, 1.2), TRIALS * 0.95, TRIALS);
}

static void quantiles_match_the_tables(void **state)
{
    (void)state;
    static const double cases[][3] = {{0.05, 0, 1.960}, {0.05, 1, 12.706}, {0.05, 2, 4.303},
                                      {0.01, 5, 4.032}, {0.001, 9, 4.781}, {0.05, 30, 2.042}};
    for (size_t i = 0; i < LENGTH_OF(cases); i++)
        assert_float_equal(quantile_two_sided(cases[i][0], (size_t)cases[i][1]), cases[i][2],
                           0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_match_the_tables),
        cmocka_unit_test(either_clock_fails_the_gate_and_noise_rarely_does),
        cmocka_unit_test(identical_programs_are_rarely_flagged),
        cmocka_unit_test(a_slower_function_is_named_and_no_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
