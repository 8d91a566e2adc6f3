/* CPU time adds up to the process's clock, through exec, late readers and changes of settings. */
#include "support/fake_shim.h"

#include <math.h>

#include "analysis/fold.h"

static const struct query cpu = {.type = TYPE_CPU};

static void what_the_clock_gained_beyond_the_samples_is_unsampled(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t work = shim_frame(&shim, 0, PROGRAM_MODULE, "work");
    shim_record(&shim, WIRE_STATUS, AT(9 * MS), 9 * MS, 0, 0);
    shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(10 * MS), work, 10 * MS);
    shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(12 * MS), WIRE_STACK_NONE, 2 * MS);
    shim_record(&shim, WIRE_STATUS, AT(15 * MS), 15 * MS, 0, 0);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, cpu, "[unsampled] 5000\nwork 10000\n");
    profile_free(profile);
}

static void each_sample_of_a_run_is_timed_from_the_one_before(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t early = shim_frame(&shim, 0, PROGRAM_MODULE, "early");
    uint32_t late = shim_frame(&shim, 0, PROGRAM_MODULE, "late");
    const int64_t gap_us = 20 * MS;
    shim_record(&shim, WIRE_CPU_RUN, MAIN_THREAD, early, 10 * MS, AT(0), MAIN_THREAD, late, 4 * MS,
                2 * gap_us);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, cpu, "early 10000\nlate 4000\n");
    assert_folded(profile, (struct query){.from_us = 5 * MS, .to_us = 31 * MS},
                  "early 5000\nlate 1000\n");
    profile_free(profile);
}

static void samples_share_the_clock_by_what_they_stand_for(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t call = shim_frame(&shim, 0, PROGRAM_MODULE, "call");
    uint32_t work = shim_frame(&shim, 0, PROGRAM_MODULE, "work");
    shim_record(&shim, WIRE_CPU_SAMPLES, MAIN_THREAD, call, 38 * MS, AT(0), 3, 30 * MS, MAIN_THREAD,
                work, 2 * MS, 0, 1, 10 * MS);
    shim_record(&shim, WIRE_CPU_REST, MAIN_THREAD, AT(44 * MS), 4 * MS, 0, 0);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, cpu, "call 33000\nwork 11000\n");
    profile_free(profile);
}

static void a_long_stretch_with_no_sample_stays_unsampled(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t work = shim_frame(&shim, 0, PROGRAM_MODULE, "work");
    shim_record(&shim, WIRE_CPU_SAMPLES, MAIN_THREAD, work, 10 * MS, AT(0), 1, 10 * MS);
    shim_record(&shim, WIRE_CPU_REST, MAIN_THREAD, AT(510 * MS), 500 * MS, 0, 0);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, cpu, "[unsampled] 500000\nwork 10000\n");
    profile_free(profile);
}

/* A stack of 0 gives it no sample. */
static void add_brief_thread(struct fake_shim *shim, uint32_t id, uint64_t entry, uint32_t stack,
                             int64_t cpu_us)
{
    shim_record(shim, WIRE_THREAD, id, PID + id, AT(0), 0);
    if (stack)
        shim_record(shim, WIRE_CPU_SAMPLES, id, stack, cpu_us / 2, AT(0), 1, 4 * MS);
    shim_record(shim, WIRE_CPU_REST, id, AT(cpu_us), stack ? cpu_us / 2 : cpu_us, 0, entry);
}

/* Ticks 4 ms apart meet one in four threads of 1 ms, and three in four of 3 ms. */
static void missed_threads_borrow_from_their_peers_alone(void **state)
{
    (void)state;
    enum { ENTRY = 0x1000, OTHER_ENTRY = 0x2000 };
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t light = shim_frame(&shim, 0, PROGRAM_MODULE, "light");
    uint32_t heavy = shim_frame(&shim, 0, PROGRAM_MODULE, "heavy");
    uint32_t id = MAIN_THREAD + 1;
    for (int i = 0; i < 16; i++) {
        add_brief_thread(&shim, id++, ENTRY, i % 4 == 0 ? light : 0, MS);
        add_brief_thread(&shim, id++, ENTRY, i % 4 != 0 ? heavy : 0, 3 * MS);
    }
    add_brief_thread(&shim, id, OTHER_ENTRY, 0, 2 * MS);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, cpu, "[unsampled] 2000\nheavy 48000\nlight 16000\n");
    profile_free(profile);
}

static void exec_continues_a_process_and_a_reused_pid_does_not(void **state)
{
    (void)state;
    struct text file = {0};
    const int64_t clocks_us[] = {4 * MS, 7 * MS, 1 * MS};
    const enum wire_end_reason reasons[] = {WIRE_END_EXEC, WIRE_END_EXIT, WIRE_END_EXIT};
    for (int i = 0; i < 3; i++) {
        struct fake_shim shim = shim_start(i + 1, PID, 10 * MS * i);
        shim_record(&shim, WIRE_STATUS, AT(10 * MS * i + 9 * MS), clocks_us[i], 0, 0);
        shim_record(&shim, WIRE_END, AT(10 * MS * i + 9 * MS), reasons[i], i);
        shim_finish(&shim, &file);
    }
    struct profile *profile = profile_of_file(&file);
    assert_int_equal(profile->processes.count - 1, 2);
    const struct process *first = &profile->processes.items[1];
    assert_int_equal(first->cpu_us, 7 * MS);
    assert_int_equal(first->end_us - first->start_us, 19 * MS);
    assert_int_equal(first->ending, PROCESS_EXITED);
    assert_int_equal(first->status, 1);
    assert_int_equal(total_of(profile, cpu), 8 * MS);
    profile_free(profile);
}

static void a_failed_exec_is_withdrawn(void **state)
{
    (void)state;
    for (int fails = 0; fails <= 1; fails++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        shim_record(&shim, WIRE_END, AT(MS), WIRE_END_EXEC, 0);
        if (fails)
            shim_record(&shim, WIRE_STATUS, AT(2 * MS), MS, 0, 0);
        struct profile *profile = profile_of(&shim);
        assert_int_equal(has_warning(profile, TYPE_CPU, "unprofiled-exec"), !fails);
        profile_free(profile);
    }
}

static void a_late_reader_owns_only_what_it_saw_while_sampling_was_on(void **state)
{
    (void)state;
    struct fake_shim shim = {.out = {.stream_id = 1, .sequence = 50}};
    shim_process(&shim, PID, 0, 900 * MS, WIRE_ORIGIN_EXEC);
    shim_record(&shim, WIRE_STATUS, AT(900 * MS), 800 * MS, 0, 0);
    shim_record(&shim, WIRE_SETTINGS, AT(900 * MS), 0, 0, WIRE_HEAP_AUTO, 0);
    encoder_chunk(&shim.out, WIRE_CHUNK_CHECKPOINT);
    shim_record(&shim, WIRE_STATUS, AT(950 * MS), 850 * MS, 0, 0);
    shim_record(&shim, WIRE_SETTINGS, AT(950 * MS), 99, 0, WIRE_HEAP_AUTO, 0);
    shim_record(&shim, WIRE_STATUS, AT(960 * MS), 853 * MS, 0, 0);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, cpu, "[unsampled] 3000\n");
    assert_int_equal(profile->losses.missed_chunks, 0);
    assert_true(has_warning(profile, TYPE_WALL, "turned-off"));
    profile_free(profile);
}

static void a_redefined_frame_changes_later_samples_only(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t id = shim_frame(&shim, 0, PROGRAM_MODULE, "before");
    shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(MS), id, MS);
    shim.next_frame = id;
    shim_frame(&shim, WIRE_STACK_CUT, PROGRAM_MODULE, "after");
    shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(3 * MS), id, 2 * MS);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, cpu, "[truncated];after 2000\nbefore 1000\n");
    assert_folded(profile, (struct query){.from_us = 2500}, "[truncated];after 500\n");
    assert_folded(profile, (struct query){.to_us = 2500}, "[truncated];after 1500\nbefore 1000\n");
    profile_free(profile);
}

static void recursion_counts_once_and_the_error_is_binomial(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t outer = shim_frame(&shim, 0, PROGRAM_MODULE, "main");
    uint32_t inner = shim_frame(&shim, outer, PROGRAM_MODULE, "walk");
    inner = shim_frame(&shim, inner, PROGRAM_MODULE, "walk");
    for (int i = 1; i <= 400; i++)
        shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(i * MS), i % 4 ? outer : inner, MS);
    struct profile *profile = profile_of(&shim);
    struct fold *fold = fold_new(profile, &cpu);
    uint32_t *ranked = fold_rank_functions(fold);
    const struct fold_function *caller = &fold->functions.items[ranked[0]];
    const struct fold_function *walk = &fold->functions.items[ranked[1]];
    assert_string_equal(walk->function.name, "walk");
    assert_int_equal(walk->total.weight, 100 * MS);
    assert_float_equal(selection_error(TYPE_CPU, &walk->total, &fold->whole),
                       MS * sqrt(102.0 * 302 / 404), 1);
    assert_float_equal(selection_error(TYPE_CPU, &caller->total, &fold->whole),
                       MS * sqrt(402.0 * 2 / 404), 1);
    free(ranked);
    fold_free(fold);
    profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_the_clock_gained_beyond_the_samples_is_unsampled),
        cmocka_unit_test(each_sample_of_a_run_is_timed_from_the_one_before),
        cmocka_unit_test(samples_share_the_clock_by_what_they_stand_for),
        cmocka_unit_test(a_long_stretch_with_no_sample_stays_unsampled),
        cmocka_unit_test(missed_threads_borrow_from_their_peers_alone),
        cmocka_unit_test(exec_continues_a_process_and_a_reused_pid_does_not),
        cmocka_unit_test(a_failed_exec_is_withdrawn),
        cmocka_unit_test(a_late_reader_owns_only_what_it_saw_while_sampling_was_on),
        cmocka_unit_test(a_redefined_frame_changes_later_samples_only),
        cmocka_unit_test(recursion_counts_once_and_the_error_is_binomial),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
