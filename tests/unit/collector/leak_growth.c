/* How often simulated call sites get each verdict. The seeds are fixed, so the counts are too. */
#include "support/fake_leaks.h"

#include <math.h>

#define KIB 1024.0
#define MIB (1024 * KIB)

enum { RUNS = 200 };

static const struct fake_site table = {"load_table", HABIT_KEEPS, 80 * MIB, .until_s = 0.1};

struct shares {
    double of[VERDICT_COUNT];
};

/* Of the runs, beside a table that was loaded at start-up. */
static struct shares simulate(struct fake_service service, struct fake_site site)
{
    struct shares shares = {0};
    struct fake_site sites[] = {site, table};
    for (service.seed = 0; service.seed < RUNS; service.seed++) {
        struct profile *profile =
            profile_of_service(service, sites, 1 + (service.interval_bytes > 0));
        struct leaks *leaks = leaks_new(profile, &(struct query){0}, NULL);
        for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            shares.of[verdict] += site_with(profile, leaks, site.name, verdict) ? 1.0 / RUNS : 0;
        leaks_free(leaks);
        profile_free(profile);
    }
    print_message("%s: growing %.3f, unsure %.3f, steady %.3f\n", site.name,
                  shares.of[VERDICT_GROWING], shares.of[VERDICT_UNSURE], shares.of[VERDICT_STEADY]);
    return shares;
}

static void assert_near(const struct leak_site *site, double bytes, double rate)
{
    assert_non_null(site);
    assert_true(fabs((double)site->place.cost.weight - bytes) < 0.2 * bytes);
    assert_int_equal(site->judgement.has_trend, rate > 0);
    assert_true(rate == 0 || fabs(site->judgement.rate - rate) < 0.2 * rate);
}

static void a_leak_a_list_a_cache_and_a_table_are_told_apart(void **state)
{
    (void)state;
    struct fake_site sites[] = {{"leak", HABIT_DROPS, .bytes_per_s = 200 * KIB},
                                {"list", HABIT_KEEPS, .bytes_per_s = 400 * KIB},
                                {"cache", HABIT_EVICTS_OLDEST, 1 * MIB, .lifetime_s = 4},
                                table};
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct profile *profile = profile_of_service((struct fake_service){seed, 5, 15, 16 * KIB},
                                                     sites, LENGTH_OF(sites));
        struct leaks *leaks = leaks_new(profile, &(struct query){0}, NULL);
        assert_int_equal(leaks->sites.count, 4);
        assert_near(site_with(profile, leaks, "leak", VERDICT_LOST), 3000 * KIB, 200 * KIB);
        assert_near(site_with(profile, leaks, "list", VERDICT_GROWING), 6000 * KIB, 400 * KIB);
        assert_near(site_with(profile, leaks, "cache", VERDICT_STEADY), 4 * MIB, 0);
        assert_near(site_with(profile, leaks, "load_table", VERDICT_STEADY), 8 * MIB, 0);
        assert_int_equal(site_with(profile, leaks, "load_table", VERDICT_STEADY)->median_us,
                         15 * SECOND);
        leaks_free(leaks);
        profile_free(profile);
    }
}

static void bounded_sites_are_hardly_ever_called_growing(void **state)
{
    (void)state;
    static const struct {
        double interval_bytes;
        struct fake_site site;
        double min_steady;
    } cases[] = {
        {512 * KIB, {"fast cache", HABIT_EVICTS_OLDEST, 8 * MIB, 2, 0}, 0.95},
        {512 * KIB, {"slow cache", HABIT_EVICTS_OLDEST, 1 * MIB, 30, 0}, 0.9},
        {512 * KIB, {"random cache", HABIT_EVICTS_ANY, 1 * MIB, 10, 0}, 0.9},
        {512 * KIB, {"cache of two samples", HABIT_EVICTS_OLDEST, 64 * KIB, 16, 0}, 0},
        {512 * KIB, {"cache of eight samples", HABIT_EVICTS_OLDEST, 128 * KIB, 32, 0}, 0},
        {0, {"exact queue", HABIT_EVICTS_ANY, 2 * KIB, 20, 0}, 0.9},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct shares shares =
            simulate((struct fake_service){0, 100, 110, cases[i].interval_bytes}, cases[i].site);
        assert_true(shares.of[VERDICT_GROWING] < 0.011);
        assert_true(shares.of[VERDICT_STEADY] >= cases[i].min_steady);
    }
}

static void a_cache_that_fills_and_levels_is_steady(void **state)
{
    (void)state;
    struct shares shares =
        simulate((struct fake_service){0, 0, 10, 512 * KIB},
                 (struct fake_site){"filled", HABIT_EVICTS_OLDEST, 4 * MIB, 4, 0});
    assert_true(shares.of[VERDICT_STEADY] > 0.9);
    assert_true(shares.of[VERDICT_GROWING] < 0.011);
}

static void a_rise_is_seen_and_a_slow_one_shows_in_its_ages(void **state)
{
    (void)state;
    struct shares young = simulate((struct fake_service){0, 1, 11, 512 * KIB},
                                   (struct fake_site){"young list", HABIT_KEEPS, 1 * MIB, 0, 0});
    assert_true(young.of[VERDICT_GROWING] > 0.95);
    struct shares slow = simulate((struct fake_service){0, 36000, 36010, 512 * KIB},
                                  (struct fake_site){"slow list", HABIT_KEEPS, 2 * KIB, 0, 0});
    assert_true(slow.of[VERDICT_GROWING] > 0.95);
    struct shares faint = simulate((struct fake_service){0, 5, 15, 512 * KIB},
                                   (struct fake_site){"faint list", HABIT_KEEPS, 64 * KIB, 0, 0});
    assert_true(faint.of[VERDICT_STEADY] < 0.05);
}

static void a_vector_that_doubles_is_growing_and_one_step_is_not(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t vector = shim_frame(&shim, 0, PROGRAM_MODULE, "vector");
    uint32_t step = shim_frame(&shim, 0, PROGRAM_MODULE, "step");
    for (int64_t size = 1; size <= 8; size *= 2) {
        shim_heap(&shim, WIRE_HEAP_ALLOCATED, vector, size * SECOND, size * SECOND, 1, 100 * size);
        if (size > 1)
            shim_heap(&shim, WIRE_HEAP_FREED, vector, size * SECOND, size / 2 * SECOND, 1,
                      50 * size);
    }
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, step, 10 * SECOND, 10 * SECOND, 1000, 9000);
    assert_verdicts(profile_of(&shim), NULL, "growing vector 800\nunsure step 9000\n");
}

static void a_vector_that_doubled_once_is_not_called_steady(void **state)
{
    (void)state;
    struct fake_shim shim = shim_join(1, PID, 0, 5 * SECOND);
    uint32_t vector = shim_frame(&shim, 0, PROGRAM_MODULE, "vector");
    shim_heap(&shim, WIRE_HEAP_PRESENT, vector, 5 * SECOND, 4 * SECOND, 1, 400);
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, vector, 8 * SECOND, 8 * SECOND, 1, 800);
    shim_heap(&shim, WIRE_HEAP_FREED, vector, 8 * SECOND, 4 * SECOND, 1, 400);
    shim_scan(&shim, 15 * SECOND, WIRE_SCAN_OF_SAMPLES, 1);
    assert_verdicts(profile_of(&shim), NULL, "unsure vector 800\n");
}

static void entries_beside_a_table_grow_only_if_they_stay(void **state)
{
    (void)state;
    for (int do_stay = 0; do_stay < 2; do_stay++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        uint32_t put = shim_frame(&shim, 0, PROGRAM_MODULE, "put");
        for (int64_t step = 1; step <= 12; step++) {
            int64_t at_us = step * SECOND;
            shim_heap(&shim, WIRE_HEAP_ALLOCATED, put, at_us, at_us, 100, 3200);
            if (!do_stay && step > 1)
                shim_heap(&shim, WIRE_HEAP_FREED, put, at_us, at_us - SECOND, 100, 3200);
            if (step % 3)
                continue;
            shim_heap(&shim, WIRE_HEAP_ALLOCATED, put, at_us, at_us - SECOND / 2, 1, step * 5000);
            if (step > 3)
                shim_heap(&shim, WIRE_HEAP_FREED, put, at_us, at_us - 7 * SECOND / 2, 1,
                          (step - 3) * 5000);
        }
        assert_verdicts(profile_of(&shim), NULL,
                        do_stay ? "growing put 98400\n" : "steady put 63200\n");
    }
}

/* A hundred blocks in each tenth of the time. */
static uint32_t add_list(struct fake_shim *shim, int64_t length_us, enum wire_pool pool)
{
    uint32_t list = shim_frame(shim, 0, PROGRAM_MODULE, "list");
    for (int64_t at_us = length_us / 10; at_us <= length_us; at_us += length_us / 10)
        shim_record(shim, WIRE_HEAP, AT(at_us), WIRE_HEAP_ALLOCATED, pool, list, MAIN_THREAD,
                    AT(at_us), 100, 1000, 1000, UINT64_C(100) * WIRE_BLOCK_SCALE);
    return list;
}

static void a_short_run_supports_no_growth(void **state)
{
    (void)state;
    for (int has_exited = 0; has_exited < 2; has_exited++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        add_list(&shim, SECOND, WIRE_POOL_HEAP);
        if (has_exited)
            shim_exit(&shim, SECOND);
        assert_verdicts(profile_of(&shim), NULL,
                        has_exited ? "steady list 10000\n" : "unsure list 10000\n");
    }
}

static void mappings_grow_too(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    add_list(&shim, 10 * SECOND, WIRE_POOL_MAPPED);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, (struct query){.type = TYPE_MAPPED}, "list 10000\n");
    assert_folded(profile, (struct query){.type = TYPE_GROWING, .to_us = 6 * SECOND},
                  "list 6000\n");
    assert_folded(profile, (struct query){.type = TYPE_LIVE}, "");
    assert_verdicts(profile, NULL, "growing list 10000\n");
}

static void a_checkpoint_and_inherited_blocks_are_not_growth(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t list = add_list(&shim, 5 * SECOND, WIRE_POOL_HEAP);
    uint32_t inherited = shim_frame(&shim, 0, PROGRAM_MODULE, "inherited");
    shim_process(&shim, PID, 0, 5100 * MS, WIRE_ORIGIN_FORK);
    shim_heap(&shim, WIRE_HEAP_PRESENT, list, 6 * SECOND, 0, 1000, 10000);
    shim_heap(&shim, WIRE_HEAP_PRESENT, inherited, 6 * SECOND, -SECOND, 1000, 70000);
    struct profile *profile = profile_of(&shim);
    assert_int_equal(total_of(profile, (struct query){.type = TYPE_LIVE, .to_us = 5200 * MS}),
                     80000);
    assert_verdicts(profile, NULL, "growing list 10000\nsteady inherited 70000\n");
}

static void thinning_is_not_turnover(void **state)
{
    (void)state;
    struct fake_shim shim = shim_join(1, PID, 0, 1000 * SECOND);
    uint32_t slow = shim_frame(&shim, 0, PROGRAM_MODULE, "slow");
    for (int64_t birth_us = 0; birth_us < 1000 * SECOND; birth_us += 20 * SECOND)
        shim_heap(&shim, WIRE_HEAP_PRESENT, slow, 1000 * SECOND, birth_us, 2, 200);
    for (int64_t birth_us = 0; birth_us < 1000 * SECOND; birth_us += 20 * SECOND) {
        shim_heap(&shim, WIRE_HEAP_FREED, slow, 1010 * SECOND, birth_us, 2, 200);
        shim_record(&shim, WIRE_HEAP, AT(1010 * SECOND), WIRE_HEAP_PRESENT, WIRE_POOL_HEAP, slow,
                    MAIN_THREAD, AT(birth_us), 1, 100, 200, UINT64_C(2) * WIRE_BLOCK_SCALE);
    }
    assert_verdicts(profile_of(&shim), NULL, "growing slow 10000\n");
}

/* For 10 s, `fresh` gains 100 blocks in each tenth of a second while `loaded` loses some. */
static struct profile *replacing(uint64_t freed_blocks, uint64_t leaked_blocks)
{
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t loaded = shim_frame(&shim, 0, PROGRAM_MODULE, "loaded");
    uint32_t fresh = shim_frame(&shim, 0, PROGRAM_MODULE, "fresh");
    uint32_t leak = shim_frame(&shim, 0, PROGRAM_MODULE, "leak");
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, loaded, MS, 0, 100000, 1000000);
    for (int64_t at_us = 100 * MS; at_us <= 10 * SECOND; at_us += 100 * MS) {
        shim_heap(&shim, WIRE_HEAP_ALLOCATED, fresh, at_us, at_us, 100, 1000);
        shim_heap(&shim, WIRE_HEAP_FREED, loaded, at_us, 0, freed_blocks, 10 * freed_blocks);
        shim_heap(&shim, WIRE_HEAP_ALLOCATED, leak, at_us, at_us, leaked_blocks,
                  10 * leaked_blocks);
    }
    return profile_of(&shim);
}

static void entries_that_replace_another_sites_are_not_growth(void **state)
{
    (void)state;
    assert_verdicts(replacing(100, 0), NULL, "steady loaded 900000\nsteady fresh 100000\n");
    assert_verdicts(replacing(100, 5), NULL,
                    "growing leak 5000\nsteady loaded 900000\nsteady fresh 100000\n");
    assert_verdicts(replacing(100, 80), NULL,
                    "growing leak 80000\nunsure fresh 100000\nsteady loaded 900000\n");
    assert_verdicts(replacing(60, 0), NULL, "growing fresh 100000\nsteady loaded 940000\n");
    assert_verdicts(replacing(500, 0), NULL, "growing fresh 100000\nsteady loaded 500000\n");
}

static void growth_is_judged_before_the_teardown(void **state)
{
    (void)state;
    static const struct {
        int64_t freed_us;
        const char *verdicts;
    } cases[] = {{10100 * MS, "growing list 10000\n"}, {20 * SECOND, ""}};
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        uint32_t list = add_list(&shim, 10 * SECOND, WIRE_POOL_HEAP);
        for (int64_t birth_us = SECOND; birth_us <= 10 * SECOND; birth_us += SECOND)
            shim_heap(&shim, WIRE_HEAP_FREED, list, cases[i].freed_us, birth_us, 100, 1000);
        shim_exit(&shim, cases[i].freed_us + 100 * MS);
        assert_verdicts(profile_of(&shim), NULL, cases[i].verdicts);
    }
}

static void a_long_scan_is_no_sign_of_levelling_off(void **state)
{
    (void)state;
    for (int is_at_exit = 0; is_at_exit < 2; is_at_exit++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        add_list(&shim, 10 * SECOND, WIRE_POOL_HEAP);
        shim_record(&shim, WIRE_SCAN, AT(30 * SECOND), 19900 * MS, WIRE_SCAN_DONE,
                    WIRE_SCAN_FROM_ROOTS, is_at_exit, 0, 1, 0);
        if (is_at_exit)
            shim_exit(&shim, 30 * SECOND);
        assert_verdicts(profile_of(&shim), NULL, "growing list 10000\n");
    }
}

static void the_rest_of_a_site_that_is_mostly_lost_is_not_called_growing(void **state)
{
    (void)state;
    for (uint64_t lost = 30; lost <= 70; lost += 40) {
        struct fake_shim shim = shim_start(1, PID, 0);
        uint32_t list = add_list(&shim, 10 * SECOND, WIRE_POOL_HEAP);
        for (int64_t birth_us = SECOND; birth_us <= 10 * SECOND; birth_us += SECOND)
            shim_lost(&shim, list, 0, birth_us, lost, 10 * lost);
        shim_scan(&shim, 10100 * MS, WIRE_SCAN_THROUGH_CHUNKS, 1);
        assert_verdicts(profile_of(&shim), NULL,
                        lost == 30 ? "lost list 3000\ngrowing list 7000\n"
                                   : "lost list 7000\nunsure list 3000\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leak_a_list_a_cache_and_a_table_are_told_apart),
        cmocka_unit_test(bounded_sites_are_hardly_ever_called_growing),
        cmocka_unit_test(a_cache_that_fills_and_levels_is_steady),
        cmocka_unit_test(a_rise_is_seen_and_a_slow_one_shows_in_its_ages),
        cmocka_unit_test(a_vector_that_doubles_is_growing_and_one_step_is_not),
        cmocka_unit_test(a_vector_that_doubled_once_is_not_called_steady),
        cmocka_unit_test(entries_beside_a_table_grow_only_if_they_stay),
        cmocka_unit_test(a_short_run_supports_no_growth),
        cmocka_unit_test(mappings_grow_too),
        cmocka_unit_test(a_checkpoint_and_inherited_blocks_are_not_growth),
        cmocka_unit_test(thinning_is_not_turnover),
        cmocka_unit_test(entries_that_replace_another_sites_are_not_growth),
        cmocka_unit_test(growth_is_judged_before_the_teardown),
        cmocka_unit_test(the_rest_of_a_site_that_is_mostly_lost_is_not_called_growing),
        cmocka_unit_test(a_long_scan_is_no_sign_of_levelling_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
