/* What was not seen is measured against the kernel's figures, and no verdict rests on it. */
#include "support/fake_leaks.h"

#include <math.h>
#include <string.h>

#include "analysis/comparison.h"
#include "recording/own_records.h"

enum { FLUSHES = 10, FLUSH_BYTES = 1000, CHILD_PID = PID + 1 };

#define FLUSH_US (100 * MS)

/* A launched program that keeps a core busy, and allocates and frees at a steady rate. */
struct run {
    int flushes;       /* 0 for FLUSHES. */
    int first_lost;    /* The flushes from this one on, counted from 1, never arrive... */
    int lost_count;    /* ...and there are this many. With the last goes the end record. */
    bool is_repaired;  /* A checkpoint follows them. */
    int64_t stray_us;  /* The CPU time of a child that is reaped and sends nothing. */
    bool is_attached;  /* There is no launch, and it runs on. */
    bool lacks_ending; /* The file stops before the command's end. */
    bool leaves_daemon;
};

static void add_flush(struct fake_shim *shim, uint32_t stack, int64_t at_us)
{
    shim_record(shim, WIRE_CPU, MAIN_THREAD, AT(at_us), stack, FLUSH_US);
    shim_heap(shim, WIRE_HEAP_ALLOCATED, stack, at_us, at_us - FLUSH_US, 1, FLUSH_BYTES);
    shim_heap(shim, WIRE_HEAP_FREED, stack, at_us, at_us - FLUSH_US, 1, FLUSH_BYTES);
    shim_record(shim, WIRE_STATUS, AT(at_us), at_us, 0, 0);
    encoder_chunk(&shim->out, 0);
}

static void add_ending(struct fake_shim *shim, const struct run *run, int64_t end_us)
{
    struct launch launch = {.start_us = START_US,
                            .end_us = START_US + end_us,
                            .cpu_us = end_us + run->stray_us,
                            .pid = PID,
                            .survivor_count = run->leaves_daemon,
                            .survivor_pid = CHILD_PID,
                            .survivor_name = "daemon",
                            .ending = PROCESS_EXITED};
    if (run->is_attached)
        own_write_ending(&shim->symbols, launch.end_us, (struct own_pids){.pid = PID},
                         OWN_ENDING_DETACHED, 0);
    else
        own_write_launch(&shim->symbols, &launch, 0, (char *[]){"app", NULL});
    if (!run->is_attached && !run->lacks_ending)
        own_write_launch_end(&shim->symbols, &launch);
}

static struct profile *profile_of_run(struct run run)
{
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t work = shim_frame(&shim, 0, PROGRAM_MODULE, "work");
    encoder_chunk(&shim.out, 0);
    int flushes = run.flushes ? run.flushes : FLUSHES;
    int first_kept = run.first_lost + run.lost_count;
    for (int i = 1; i <= flushes; i++) {
        if (i >= run.first_lost && i < first_kept) {
            shim.out.sequence++;
            continue;
        }
        if (i == first_kept && run.is_repaired)
            shim_process(&shim, PID, 0, (i - 1) * FLUSH_US, WIRE_ORIGIN_EXEC);
        if (i == first_kept)
            shim_record(&shim, WIRE_STATUS, AT((i - 1) * FLUSH_US), (i - 1) * FLUSH_US, 0, 0);
        add_flush(&shim, work, i * FLUSH_US);
    }
    int64_t end_us = flushes * FLUSH_US;
    if (run.stray_us)
        shim_record(&shim, WIRE_REAPED, AT(end_us), CHILD_PID, 0, 0, run.stray_us);
    if (first_kept <= flushes && !run.is_attached)
        shim_record(&shim, WIRE_END, AT(end_us), WIRE_END_EXIT, 0, run.stray_us);
    add_ending(&shim, &run, end_us);
    return profile_of(&shim);
}

static struct shortfall shortfall_of(const struct profile *profile, struct query query)
{
    struct findings *findings = findings_new(profile, &query);
    struct shortfall shortfall = coverage_shortfall(findings->coverage, query.type);
    findings_free(findings);
    return shortfall;
}

static bool is_whole(const struct profile *profile, struct query query, uint32_t types)
{
    struct findings *findings = findings_new(profile, &query);
    bool lacks_nothing = !coverage_first_lack(findings->coverage, types);
    findings_free(findings);
    return lacks_nothing;
}

static void assert_report_has(const struct profile *profile, const char *format, const char *wanted)
{
    char *text = render(profile, format, (struct query){.type = TYPE_ALLOC, .has_type = true});
    if (!strstr(text, wanted))
        fail_msg("no \"%s\" in:\n%s", wanted, text);
    free(text);
}

static void a_whole_run_lacks_nothing_and_is_exact(void **state)
{
    (void)state;
    struct profile *profile = profile_of_run((struct run){0});
    assert_true(is_whole(profile, (struct query){0}, ON_ALL));
    assert_report_has(profile, "text", "±0");
    assert_report_has(profile, "json", "\"complete\": true");
    profile_free(profile);
}

static void what_is_seen_and_what_is_missing_add_up_wherever_data_is_lost(void **state)
{
    (void)state;
    for (int first = 2; first <= FLUSHES; first++) {
        for (int count = 1; first + count <= FLUSHES + 1; count++) {
            struct profile *profile =
                profile_of_run((struct run){.first_lost = first, .lost_count = count});
            struct query alloc = {.type = TYPE_ALLOC};
            assert_float_equal((double)total_of(profile, alloc) +
                                   shortfall_of(profile, alloc).estimated,
                               FLUSHES * FLUSH_BYTES, 1);
            struct shortfall cpu = shortfall_of(profile, (struct query){0});
            assert_float_equal(cpu.unplaced, count * FLUSH_US, 1);
            assert_float_equal(cpu.known + cpu.estimated + cpu.unsampled, 0, 1);
            assert_true(
                has_warning(profile, TYPE_ALLOC, first + count > FLUSHES ? "missing-end" : "gaps"));
            assert_false(is_whole(profile, alloc, 1U << TYPE_LOST));
            profile_free(profile);
        }
    }
}

static void lost_data_is_part_of_the_error(void **state)
{
    (void)state;
    struct profile *half = profile_of_run((struct run){.first_lost = 6, .lost_count = 5});
    assert_report_has(half, "json", "\"error\": 5000,");
    assert_report_has(half, "text", "±4.88 KiB");
    assert_report_has(half, "text", "Up to 500 ms of \"app\" is missing, with 500 ms of CPU time");
    struct profile *cut =
        profile_of_run((struct run){.first_lost = 6, .lost_count = 5, .lacks_ending = true});
    assert_report_has(cut, "json", "\"error\": null,");
    assert_report_has(cut, "json", "\"missing\": null,");
    profile_free(half);
    profile_free(cut);
}

static void a_hole_bears_only_on_the_range_and_the_types_that_it_touches(void **state)
{
    (void)state;
    struct profile *profile =
        profile_of_run((struct run){.first_lost = 4, .lost_count = 2, .is_repaired = true});
    assert_true(is_whole(profile, (struct query){.to_us = 3 * FLUSH_US}, ON_CPU | ON_ALLOCATED));
    assert_true(is_whole(profile, (struct query){.from_us = 5 * FLUSH_US}, ON_CPU | ON_ALLOCATED));
    assert_float_equal(shortfall_of(profile, (struct query){.to_us = 4 * FLUSH_US}).unplaced,
                       FLUSH_US, 1);
    assert_false(is_whole(profile, (struct query){0}, ON_ALLOCATED));
    assert_true(is_whole(profile, (struct query){0}, ON_VERDICTS | 1U << TYPE_LIVE));
    profile_free(profile);
}

static void a_reaped_child_with_no_stream_is_missing_from_the_total(void **state)
{
    (void)state;
    struct profile *profile = profile_of_run((struct run){.stray_us = 400 * MS});
    assert_float_equal(shortfall_of(profile, (struct query){0}).known, 400 * MS, 1);
    assert_report_has(profile, "json", "\"missing\": null,");
    assert_true(has_warning(profile, TYPE_CPU, "unprofiled-child"));
    assert_false(has_warning(profile, TYPE_LOST, "all-freed"));
    profile_free(profile);
}

static void memory_outside_every_heap_stands_in_the_way_once_it_outgrows_the_heap(void **state)
{
    (void)state;
    const uint64_t mib = 1 << 20;
    static const struct {
        uint64_t anonymous_mib[3];
        uint64_t allocator_mib[3];
        bool warns;
        bool blocks_growing;
        bool blocks_lost;
    } cases[] = {{{10, 40, 70}, {1, 1, 1}, true, true, true},
                 {{10, 70, 70}, {1, 1, 1}, true, true, true},
                 {{10, 60, 110}, {1, 41, 81}, true, true, false},
                 {{10, 40, 70}, {8, 38, 68}, false, false, false}};
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        for (int at = 0; at < 3; at++)
            shim_record(&shim, WIRE_MEMORY, AT((at + 1) * SECOND), (at + 1) * 100 * mib,
                        cases[i].allocator_mib[at] * mib, 0, mib, cases[i].anonymous_mib[at] * mib);
        shim_exit(&shim, 3 * SECOND);
        struct profile *profile = profile_of(&shim);
        assert_int_equal(has_warning(profile, TYPE_LIVE, "unseen-memory"), cases[i].warns);
        assert_int_equal(is_whole(profile, (struct query){0}, 1U << TYPE_GROWING),
                         !cases[i].blocks_growing);
        assert_int_equal(is_whole(profile, (struct query){0}, 1U << TYPE_LOST),
                         !cases[i].blocks_lost);
        assert_true(is_whole(profile, (struct query){.is_native_only = true}, ON_VERDICTS));
        profile_free(profile);
    }
}

static struct comparison *compare(const struct run runs[SIDES], struct comparison_rules rules)
{
    struct query query = {.type = TYPE_ALLOC};
    struct comparand pair[SIDES];
    for (enum side side = 0; side < SIDES; side++) {
        struct profile *profile = profile_of_run(runs[side]);
        pair[side] = (struct comparand){.profile = profile,
                                        .fold = fold_new(profile, &query),
                                        .findings = findings_new(profile, &query),
                                        .label = side_names[side]};
    }
    struct comparison *comparison = comparison_new(rules);
    comparison_add(comparison, pair);
    comparison_finish(comparison);
    for (enum side side = 0; side < SIDES; side++) {
        fold_free((struct fold *)pair[side].fold);
        findings_free((struct findings *)pair[side].findings);
        profile_free((struct profile *)pair[side].profile);
    }
    return comparison;
}

static void a_verdict_stands_unless_the_unseen_part_could_overturn_it(void **state)
{
    (void)state;
    const struct run half_lost = {.first_lost = 6, .lost_count = 5};
    const struct run cut = {.first_lost = 6, .lost_count = 5, .lacks_ending = true};
    const struct {
        struct run runs[SIDES];
        enum change_verdict verdict;
        enum gate gate;
    } cases[] = {
        {{{0}, {.flushes = 5}}, CHANGE_BETTER, GATE_PASSED},
        {{{0}, half_lost}, CHANGE_UNCLEAR, GATE_UNDECIDED},
        {{half_lost, {0}}, CHANGE_UNCLEAR, GATE_UNDECIDED},
        {{{.flushes = 100}, half_lost}, CHANGE_BETTER, GATE_PASSED},
        {{{.flushes = 100}, cut}, CHANGE_UNCLEAR, GATE_UNDECIDED},
        {{{.flushes = 2}, cut}, CHANGE_WORSE, GATE_FAILED},
        {{{0}, {.flushes = 5, .stray_us = 2 * MS}}, CHANGE_UNCLEAR, GATE_UNDECIDED},
        {{{.stray_us = 2 * MS}, {.stray_us = 2 * MS}}, CHANGE_UNCLEAR, GATE_UNDECIDED},
        {{{0}, {.flushes = 5, .leaves_daemon = true}}, CHANGE_UNCLEAR, GATE_UNDECIDED},
        {{{.flushes = 100}, {.flushes = 100, .first_lost = 50, .lost_count = 1}},
         CHANGE_UNCLEAR,
         GATE_PASSED},
        {{{.is_attached = true}, {.flushes = 5, .is_attached = true}}, CHANGE_UNCLEAR, GATE_PASSED},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct comparison *comparison =
            compare(cases[i].runs, (struct comparison_rules){.has_gate = true, .gate_share = 0.05});
        struct change work = comparison_judge(comparison, &comparison->by_function[1].self);
        if (comparison->totals[MEASURE_STACKS].verdict != cases[i].verdict ||
            work.verdict != cases[i].verdict || comparison->gate != cases[i].gate)
            fail_msg("case %zu is %s, and its gate %s", i,
                     change_verdict_names[comparison->totals[MEASURE_STACKS].verdict],
                     gate_names[comparison->gate]);
        comparison_free(comparison);
    }
}

static void sides_of_unequal_length_are_judged_once_their_work_is_given(void **state)
{
    (void)state;
    const struct run runs[] = {{.is_attached = true}, {.flushes = 5, .is_attached = true}};
    struct comparison *comparison = compare(runs, (struct comparison_rules){.work = {1, 1}});
    assert_int_equal(comparison->totals[MEASURE_STACKS].verdict, CHANGE_BETTER);
    comparison_free(comparison);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_run_lacks_nothing_and_is_exact),
        cmocka_unit_test(what_is_seen_and_what_is_missing_add_up_wherever_data_is_lost),
        cmocka_unit_test(lost_data_is_part_of_the_error),
        cmocka_unit_test(a_hole_bears_only_on_the_range_and_the_types_that_it_touches),
        cmocka_unit_test(a_reaped_child_with_no_stream_is_missing_from_the_total),
        cmocka_unit_test(memory_outside_every_heap_stands_in_the_way_once_it_outgrows_the_heap),
        cmocka_unit_test(a_verdict_stands_unless_the_unseen_part_could_overturn_it),
        cmocka_unit_test(sides_of_unequal_length_are_judged_once_their_work_is_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
