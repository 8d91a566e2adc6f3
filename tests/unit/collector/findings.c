/* The summary blames the user's code, folds idle threads, and says what cannot be trusted. */
#include "support/fake_shim.h"

#include <string.h>
#include <sys/syscall.h>

static void assert_summary_has(const struct profile *profile, const char *expected)
{
    char *summary = render(profile, "text", (struct query){0});
    if (!strstr(summary, expected))
        fail_msg("no \"%s\" in:\n%s", expected, summary);
    free(summary);
}

static void block_throughout(struct fake_shim *shim, struct fake_wait wait, const char *function)
{
    wait.at_us = wait.elapsed_us = 1000 * MS;
    wait.state = WIRE_THREAD_BLOCKED;
    wait.stack = shim_frame(shim, 0, PROGRAM_MODULE, function);
    shim_wall(shim, wait);
}

static void wrappers_and_libraries_are_the_way_and_not_the_site(void **state)
{
    (void)state;
    static const struct {
        const char *callee;
        uint32_t module;
        const char *expected;
    } cases[] = {
        {"xmalloc", PROGRAM_MODULE, "parse  app.c:10 (via xmalloc) ← main"},
        {"allocate_or_die", PROGRAM_MODULE, "parse  app.c:10 (via allocate_or_die) ← main"},
        {"fopen", LIBC_MODULE, "parse  app.c:10 (via fopen) ← main"},
        {"std::__cxx11::list<int, std::allocator<int> >::push_back", PROGRAM_MODULE,
         "parse  app.c:10 (via std::list::push_back) ← main"},
        {"preallocate", PROGRAM_MODULE, "preallocate  app.c:10 ← parse"},
        {"allocate_node", PROGRAM_MODULE, "allocate_node  app.c:10 ← parse"},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        uint32_t stack = shim_frame(&shim, 0, PROGRAM_MODULE, "main");
        stack = shim_frame(&shim, stack, PROGRAM_MODULE, "parse");
        stack = shim_frame(&shim, stack, cases[i].module, cases[i].callee);
        shim_heap(&shim, WIRE_HEAP_ALLOCATED, stack, MS, 0, 1, 100);
        struct profile *profile = profile_of(&shim);
        assert_summary_has(profile, cases[i].expected);
        profile_free(profile);
    }
}

static void a_pool_is_idle_but_a_thread_that_is_held_up_is_not(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    const char *names[] = {"gc", "query", "pool", "pool"};
    for (uint32_t i = 0; i < LENGTH_OF(names); i++)
        shim_thread(&shim, i + 2, PID + i + 2, names[i]);
    block_throughout(&shim, (struct fake_wait){.call = SYS_futex, .holder_tid = PID + 2}, "db_get");
    block_throughout(&shim,
                     (struct fake_wait){.thread = 3,
                                        .call = SYS_read,
                                        .object_kind = WIRE_OBJECT_SOCKET,
                                        .object = "127.0.0.1:5432"},
                     "call_backend");
    block_throughout(&shim, (struct fake_wait){.thread = 4, .call = SYS_futex}, "take_job");
    block_throughout(&shim, (struct fake_wait){.thread = 5, .call = SYS_futex}, "take_job");
    struct profile *profile = profile_of(&shim);
    assert_summary_has(profile, "5 threads (2 idle throughout)");
    assert_summary_has(profile, "1.00 s  50%    mutex, held by \"gc\"          db_get");
    assert_summary_has(profile, "1.00 s  50%    read, socket 127.0.0.1:5432  call_backend");
    assert_int_equal(total_of(profile, (struct query){.type = TYPE_WALL}), 4000 * MS);
    assert_folded(profile,
                  (struct query){.type = TYPE_WALL, .thread = "104", .group_by = GROUP_THREAD},
                  "pool (104);take_job;[wait: lock] 1000000\n");
    profile_free(profile);
}

static void when_all_threads_wait_the_one_that_the_others_wait_for_is_shown(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    shim_thread(&shim, 2, PID + 1, "worker");
    block_throughout(&shim, (struct fake_wait){.call = SYS_futex}, "join");
    block_throughout(&shim, (struct fake_wait){.thread = 2, .call = SYS_nanosleep}, "nap");
    struct profile *profile = profile_of(&shim);
    assert_summary_has(profile, "1.00 s  100%   sleep  nap");
    profile_free(profile);
}

static struct profile *sampled(int samples, int64_t weight_us, uint32_t parent)
{
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t work = shim_frame(&shim, parent, PROGRAM_MODULE, "work");
    for (int i = 1; i <= samples; i++)
        shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(i * weight_us), work, weight_us);
    shim_record(&shim, WIRE_END, AT(samples * weight_us), WIRE_END_EXIT, 0);
    return profile_of(&shim);
}

static void sampling_is_doubted_only_when_it_should_be(void **state)
{
    (void)state;
    struct profile *sound = sampled(200, 10 * MS, WIRE_STACK_NONE);
    struct findings *findings = findings_new(sound, &(struct query){0});
    assert_int_equal(findings->warnings.count, 0);
    assert_string_equal(findings->headline,
                        "exit 0, 2.00 s elapsed, 2.00 s CPU, 100% complete stacks");
    findings_free(findings);
    struct profile *few = sampled(25, 10 * MS, WIRE_STACK_NONE);
    assert_summary_has(few, "Only 25 CPU samples: shares may be off by 20 points.");
    struct profile *slow = sampled(200, 40 * MS, WIRE_STACK_NONE);
    assert_summary_has(slow, "sampled at 25 Hz, not 99");
    struct profile *cut = sampled(200, 10 * MS, WIRE_STACK_CUT);
    assert_summary_has(cut, " 0% complete stacks");
    assert_true(has_warning(cut, TYPE_CPU, "cut-stacks"));
    profile_free(sound);
    profile_free(few);
    profile_free(slow);
    profile_free(cut);
}

static void every_drop_and_note_has_a_warning(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    for (int cause = 0; cause < WIRE_DROP_CAUSES; cause++) {
        shim_record(&shim, WIRE_DROPS, cause, 1000);
        shim_record(&shim, WIRE_DROPS, cause, 1234);
    }
    for (int note = 0; note < WIRE_NOTES; note++)
        shim_record(&shim, WIRE_NOTE, note, 0);
    struct profile *profile = profile_of(&shim);
    struct findings *findings = findings_new(profile, &(struct query){0});
    assert_int_equal(findings->warnings.count, WIRE_DROP_CAUSES + WIRE_NOTES);
    assert_summary_has(profile, "1,234 CPU samples were dropped");
    findings_free(findings);
    profile_free(profile);
}

static void a_hidden_heap_is_not_called_clean(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    shim_record(&shim, WIRE_NOTE, WIRE_NOTE_ALLOCATOR_IN_PROGRAM, 0);
    struct profile *profile = profile_of(&shim);
    assert_true(has_warning(profile, TYPE_LIVE, "allocator-in-program"));
    assert_false(has_warning(profile, TYPE_LIVE, "no-allocations"));
    assert_true(has_warning(profile, TYPE_CPU, "too-brief"));
    profile_free(profile);
}

static void hostile_names_stay_text(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t stack = shim_frame(&shim, 0, PROGRAM_MODULE, "a;b\n\033[2J\xff\" 12");
    shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(MS), stack, MS);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, (struct query){0}, "a:b\\x0a\\x1b[2J\\xff\"_12 1000\n");
    assert_summary_has(profile, "a;b\\x0a\\x1b[2J\\xff\" 12");
    char *json = render(profile, "json", (struct query){0});
    assert_non_null(strstr(json, "\"a;b\\\\x0a\\\\x1b[2J\\\\xff\\\" 12\""));
    free(json);
    profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrappers_and_libraries_are_the_way_and_not_the_site),
        cmocka_unit_test(a_pool_is_idle_but_a_thread_that_is_held_up_is_not),
        cmocka_unit_test(when_all_threads_wait_the_one_that_the_others_wait_for_is_shown),
        cmocka_unit_test(sampling_is_doubted_only_when_it_should_be),
        cmocka_unit_test(every_drop_and_note_has_a_warning),
        cmocka_unit_test(a_hidden_heap_is_not_called_clean),
        cmocka_unit_test(hostile_names_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
