/* A long timeline stays within its bound, and keeps its totals and a range that it was cut at. */
#include "support/fake_shim.h"

#include "base/memory.h"

enum { MOST_SAMPLES = 1 << 20, STEP_US = 10000 };

static void assert_bounded(uint32_t stack_count, uint32_t rounds, size_t most_entries)
{
    struct timeline timeline = {0};
    int64_t time_us = START_US;
    size_t longest = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        for (uint32_t stack = 0; stack < stack_count; stack++, time_us += STEP_US) {
            timeline_add_sample(&timeline, &(struct sample){.start_us = time_us,
                                                            .end_us = time_us + STEP_US,
                                                            .weight_us = stack + 1,
                                                            .stack = stack});
            longest = timeline.samples.count > longest ? timeline.samples.count : longest;
        }
    }
    assert_in_range(longest, stack_count, most_entries);
    int64_t *sums_us = memory_zeroed(stack_count, sizeof *sums_us);
    for (size_t i = 0; i < timeline.samples.count; i++)
        sums_us[timeline.samples.items[i].stack] += timeline.samples.items[i].weight_us;
    for (uint32_t stack = 0; stack < stack_count; stack++)
        assert_int_equal(sums_us[stack], (int64_t)rounds * (stack + 1));
    free(sums_us);
    timeline_free(&timeline);
}

static void many_stacks_keep_their_totals_within_the_bound(void **state)
{
    (void)state;
    assert_bounded(400000, 10, MOST_SAMPLES);
}

static void more_stacks_than_the_bound_take_about_an_entry_each(void **state)
{
    (void)state;
    enum { STACKS = 1200000 };
    assert_bounded(STACKS, 3, STACKS + STACKS / 4 + 1);
}

static void millions_of_merges_keep_the_variance(void **state)
{
    (void)state;
    enum { SAMPLES = 10000000, VARIANCE = 3 };
    struct timeline timeline = {.sample_grain.is_timeless = true};
    for (int64_t i = 0; i < SAMPLES; i++)
        timeline_add_sample(&timeline,
                            &(struct sample){.start_us = i, .end_us = i, .variance = VARIANCE});
    double variance = 0;
    for (size_t i = 0; i < timeline.samples.count; i++)
        variance += timeline.samples.items[i].variance;
    assert_in_range(timeline.samples.items[0].end_us, SAMPLES - SAMPLES / 10, SAMPLES);
    assert_int_equal((int64_t)variance, SAMPLES * VARIANCE);
    timeline_free(&timeline);
}

enum { STEPS = 300000, LIFE_STEPS = 3, BLOCK_BYTES = 8 };

/* Each step is one sample, and one block that lives for LIFE_STEPS. */
static struct profile *long_run(const struct query *cut_at)
{
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t work = shim_frame(&shim, 0, PROGRAM_MODULE, "work");
    for (int64_t step = 1; step <= STEPS; step++) {
        int64_t at_us = step * STEP_US;
        shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(at_us), work, MS);
        shim_heap(&shim, WIRE_HEAP_ALLOCATED, work, at_us, at_us, 1, BLOCK_BYTES);
        if (step > LIFE_STEPS)
            shim_heap(&shim, WIRE_HEAP_FREED, work, at_us, at_us - (int64_t)LIFE_STEPS * STEP_US, 1,
                      BLOCK_BYTES);
    }
    struct text file = {0};
    shim_finish(&shim, &file);
    struct profile *profile = profile_new();
    timeline_cut_at(&profile->timeline, query_from_us(cut_at, START_US),
                    query_to_us(cut_at, START_US));
    read_bytes(profile, &file, 1 << 16);
    text_free(&file);
    assert_int_not_equal(profile->timeline.sample_grain.shift, 0);
    assert_int_not_equal(profile->timeline.heap_grain.shift, 0);
    return profile;
}

static int64_t total_as(const struct profile *profile, struct query query, enum type_id type)
{
    query.type = type;
    return total_of(profile, query);
}

static void a_range_that_was_cut_at_is_exact(void **state)
{
    (void)state;
    /* From a quarter of a sample before one step, to the very time of another. */
    struct query range = {.from_us = 1001 * STEP_US - MS / 4, .to_us = 1103 * (int64_t)STEP_US};
    struct profile *profile = long_run(&range);
    assert_int_equal(total_as(profile, range, TYPE_CPU), MS / 4 + 102 * MS);
    assert_int_equal(total_as(profile, range, TYPE_ALLOC), 102 * BLOCK_BYTES);
    assert_int_equal(total_as(profile, range, TYPE_LIVE), (LIFE_STEPS - 1) * BLOCK_BYTES);
    assert_int_equal(total_as(profile, (struct query){0}, TYPE_CPU), STEPS * MS);
    assert_int_equal(total_as(profile, (struct query){0}, TYPE_LIVE), LIFE_STEPS * BLOCK_BYTES);
    profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_stacks_keep_their_totals_within_the_bound),
        cmocka_unit_test(more_stacks_than_the_bound_take_about_an_entry_each),
        cmocka_unit_test(millions_of_merges_keep_the_variance),
        cmocka_unit_test(a_range_that_was_cut_at_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
