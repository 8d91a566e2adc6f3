/* What was allocated and what is live, at any moment and however coarse the timeline gets. */
#include "support/fake_shim.h"

#include <math.h>

static const struct query allocated = {.type = TYPE_ALLOC};
static const struct query live = {.type = TYPE_LIVE};

static void each_change_has_its_effect(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t site = shim_frame(&shim, 0, PROGRAM_MODULE, "site");
    shim_heap(&shim, WIRE_HEAP_FREED, site, MS, 0, 1, 1);
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, site, MS, 0, 5, 10000);
    shim_heap(&shim, WIRE_HEAP_FREED_SOON, site, MS, 0, 1, 10);
    shim_heap(&shim, WIRE_HEAP_PRESENT, site, MS, 0, 1, 100);
    shim_heap(&shim, WIRE_HEAP_COUNTED, site, MS, 0, 2, 1000);
    shim_record(&shim, WIRE_HEAP, AT(MS), WIRE_HEAP_ALLOCATED, WIRE_POOL_MAPPED, site, MAIN_THREAD,
                AT(0), 1, 4096, 4096, WIRE_BLOCK_SCALE);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, allocated, "site 11000\n");
    assert_folded(profile, live, "site 10089\n");
    assert_folded(profile, (struct query){.type = TYPE_ALLOC_COUNT}, "site 7\n");
    assert_folded(profile, (struct query){.type = TYPE_LIVE_COUNT}, "site 4\n");
    profile_free(profile);
}

static void a_checkpoint_replaces_what_was_live(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t site = shim_frame(&shim, 0, PROGRAM_MODULE, "site");
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, site, MS, 0, 3, 300);
    shim_process(&shim, PID, 0, 10 * MS, WIRE_ORIGIN_EXEC);
    shim_heap(&shim, WIRE_HEAP_PRESENT, site, 10 * MS, 0, 2, 200);
    struct profile *profile = profile_of(&shim);
    assert_int_equal(profile->processes.count - 1, 1);
    assert_folded(profile, allocated, "site 300\n");
    assert_folded(profile, live, "site 200\n");
    assert_folded(profile, (struct query){.type = TYPE_LIVE, .to_us = 5 * MS}, "site 300\n");
    profile_free(profile);
}

static void a_range_keeps_what_was_born_in_it_and_outlived_it(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t site = shim_frame(&shim, 0, PROGRAM_MODULE, "site");
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, site, 100 * MS, 0, 1, 1);
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, site, 300 * MS, 200 * MS, 2, 110);
    shim_heap(&shim, WIRE_HEAP_FREED, site, 400 * MS, 0, 1, 1);
    shim_heap(&shim, WIRE_HEAP_FREED, site, 400 * MS, 200 * MS, 1, 10);
    shim_heap(&shim, WIRE_HEAP_FREED, site, 900 * MS, 200 * MS, 1, 100);
    struct profile *profile = profile_of(&shim);
    struct query range = {.type = TYPE_LIVE, .from_us = 200 * MS, .to_us = 500 * MS};
    assert_folded(profile, range, "site 100\n");
    range.type = TYPE_ALLOC;
    assert_folded(profile, range, "site 110\n");
    assert_true(has_warning(profile, TYPE_LIVE, "all-freed"));
    profile_free(profile);
}

static double error_of(const struct profile *profile, struct query query)
{
    struct selection *selection = selection_new(profile, &query);
    double error = selection_error(query.type, &selection->total, &selection->total);
    selection_free(selection);
    return error;
}

static void what_is_left_of_a_sampled_heap_has_the_error_of_one_sample(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t site = shim_frame(&shim, 0, PROGRAM_MODULE, "site");
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, site, MS, 0, 1, 64);
    for (int change = WIRE_HEAP_ALLOCATED; change <= WIRE_HEAP_FREED; change++)
        shim_record(&shim, WIRE_HEAP, AT(MS), change, WIRE_POOL_HEAP, site, MAIN_THREAD, AT(0), 4,
                    400, 40000, 400 * WIRE_BLOCK_SCALE);
    struct profile *profile = profile_of(&shim);
    assert_float_equal(error_of(profile, allocated), hypot(sqrt(40000.0 * 39600 / 4), 10000), 1);
    /* The sample that is added to a count is of a 16-byte block. */
    assert_float_equal(error_of(profile, (struct query){.type = TYPE_ALLOC_COUNT}),
                       hypot(sqrt(400.0 * 396 / 4), 10000.0 / 16), 1);
    assert_float_equal(error_of(profile, live), 10000, 1);
    assert_true(has_warning(profile, TYPE_ALLOC, "few-heap-samples"));
    profile_free(profile);
}

/* One certain block of 1 MB, and three of 100 bytes that each stand for 100. One of those is freed.
 */
static void frees_cancel_the_variance_that_a_record_gives(void **state)
{
    (void)state;
    const int64_t bytes_variance = INT64_C(10000) * 9900;
    const int64_t blocks_variance = INT64_C(100) * 99 * WIRE_BLOCK_SCALE * WIRE_BLOCK_SCALE;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t site = shim_frame(&shim, 0, PROGRAM_MODULE, "site");
    shim_record(&shim, WIRE_HEAP, AT(MS), WIRE_HEAP_ALLOCATED, WIRE_POOL_HEAP, site, MAIN_THREAD,
                AT(0), 4, 1000300, 1030000, 301 * WIRE_BLOCK_SCALE,
                (3 * bytes_variance / 4) << WIRE_VARIANCE_SHIFT_BITS | 2,
                (3 * blocks_variance) << WIRE_VARIANCE_SHIFT_BITS);
    shim_record(&shim, WIRE_HEAP, AT(MS), WIRE_HEAP_FREED, WIRE_POOL_HEAP, site, MAIN_THREAD, AT(0),
                1, 100, 10000, 100 * WIRE_BLOCK_SCALE);
    struct profile *profile = profile_of(&shim);
    assert_float_equal(error_of(profile, live), sqrt(2 * 10000.0 * 9900 + 10000.0 * 10000), 1);
    assert_float_equal(error_of(profile, (struct query){.type = TYPE_LIVE_COUNT}),
                       hypot(sqrt(2 * 100.0 * 99), 10000.0 / 16), 0.01);
    profile_free(profile);
}

/* Each stack has one sample, which stands for 1.25 blocks, or for 1.75. */
static void fractions_of_counts_add_up(void **state)
{
    (void)state;
    enum { STACKS = 4000 };
    for (int quarters = 5; quarters <= 7; quarters += 2) {
        struct fake_shim shim = shim_start(1, PID, 0);
        for (uint32_t id = 2; id < 2 + STACKS; id++) {
            shim_record(&shim, WIRE_FRAME, id, 0, PROGRAM_MODULE, id);
            shim_record(&shim, WIRE_HEAP, AT(MS), WIRE_HEAP_ALLOCATED, WIRE_POOL_HEAP, id,
                        MAIN_THREAD, AT(0), 1, 4, quarters, quarters * WIRE_BLOCK_SCALE / 4);
        }
        struct profile *profile = profile_of(&shim);
        assert_float_equal(total_of(profile, (struct query){.type = TYPE_LIVE_COUNT}),
                           STACKS * quarters / 4.0, 4.5 * sqrt(STACKS * 0.25 * 0.75));
        profile_free(profile);
    }
}

static int64_t live_at_peak(const struct timeline *timeline)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < timeline->heap_changes.count; i++) {
        const struct heap_change *change = &timeline->heap_changes.items[i];
        if (change->peaks_before < timeline->heaps.items[change->heap].peak_count)
            bytes += change->effects & HEAP_ADDS ? change->bytes : -change->bytes;
    }
    return bytes;
}

static void a_long_run_keeps_its_totals_order_and_peak_in_bounded_memory(void **state)
{
    (void)state;
    enum { STEPS = 600000, PEAK_STEP = 400001 };
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t early = shim_frame(&shim, 0, PROGRAM_MODULE, "early");
    uint32_t late = shim_frame(&shim, 0, PROGRAM_MODULE, "late");
    for (int64_t step = 1; step <= STEPS; step++) {
        int64_t at_us = step * 10 * MS;
        shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(at_us), step <= STEPS / 2 ? early : late, MS);
        shim_record(&shim, WIRE_STATUS, AT(at_us), step * MS, 0, step);
        if (step <= PEAK_STEP)
            shim_heap(&shim, WIRE_HEAP_ALLOCATED, early, at_us, at_us, 1, 8);
        else
            shim_heap(&shim, WIRE_HEAP_FREED, early, at_us, (step - PEAK_STEP) * 10 * MS, 1, 8);
        if (step == 10 || step == PEAK_STEP)
            shim_record(&shim, WIRE_PEAK, AT(at_us));
    }
    struct profile *profile = profile_of(&shim);
    const struct timeline *timeline = &profile->timeline;
    assert_in_range(timeline->samples.count, 1000, STEPS / 2);
    assert_in_range(timeline->heap_changes.count, 1000, STEPS / 2);
    assert_in_range(timeline->residents.count, 1000, STEPS / 2);
    assert_folded(profile, (struct query){0}, "early 300000000\nlate 300000000\n");
    assert_in_range(total_of(profile, (struct query){.to_us = 1000 * MS * 1000}), 99990 * MS,
                    100010 * MS);
    assert_int_equal(total_of(profile, live), 8 * (PEAK_STEP - (STEPS - PEAK_STEP)));
    assert_int_equal(live_at_peak(timeline), 8 * PEAK_STEP);
    profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_change_has_its_effect),
        cmocka_unit_test(a_checkpoint_replaces_what_was_live),
        cmocka_unit_test(a_range_keeps_what_was_born_in_it_and_outlived_it),
        cmocka_unit_test(what_is_left_of_a_sampled_heap_has_the_error_of_one_sample),
        cmocka_unit_test(frees_cancel_the_variance_that_a_record_gives),
        cmocka_unit_test(fractions_of_counts_add_up),
        cmocka_unit_test(a_long_run_keeps_its_totals_order_and_peak_in_bounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
