/* Waiting is shared out without bias, and a thread's wall time is its elapsed time. */
#include "support/fake_shim.h"

#include <sys/syscall.h>

static const struct query wall = {.type = TYPE_WALL};
static const struct query offcpu = {.type = TYPE_OFFCPU};

static void sight(struct fake_shim *shim, int64_t at_ms, int64_t elapsed_ms, uint32_t stack,
                  uint32_t call)
{
    shim_wall(shim, (struct fake_wait){.at_us = at_ms * MS,
                                       .elapsed_us = elapsed_ms * MS,
                                       .state = WIRE_THREAD_BLOCKED,
                                       .stack = stack,
                                       .call = call});
}

static void a_blocked_thread_stays_blocked_until_the_last_status(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    sight(&shim, 20, 20, shim_frame(&shim, 0, PROGRAM_MODULE, "nap"), SYS_clock_nanosleep);
    shim_wall(&shim, (struct fake_wait){.at_us = 1020 * MS,
                                        .elapsed_us = 1000 * MS,
                                        .still_us = 1000 * MS,
                                        .state = WIRE_THREAD_UNCHANGED});
    shim_record(&shim, WIRE_STATUS, AT(1500 * MS), 0, 0, 0);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, wall, "nap;[wait: sleep] 1500000\n");
    assert_folded(profile,
                  (struct query){.type = TYPE_WALL, .from_us = 100 * MS, .to_us = 350 * MS},
                  "nap;[wait: sleep] 250000\n");
    profile_free(profile);
}

static void each_wait_is_named_by_its_call_and_object(void **state)
{
    (void)state;
    static const struct fake_wait waits[] = {
        {.state = WIRE_THREAD_BLOCKED, .call = SYS_accept4, .object_kind = WIRE_OBJECT_SOCKET},
        {.state = WIRE_THREAD_BLOCKED, .call = SYS_wait4},
        {.state = WIRE_THREAD_BLOCKED, .call = SYS_futex},
        {.state = WIRE_THREAD_BLOCKED, .call = SYS_epoll_wait, .object_kind = WIRE_OBJECT_OTHER},
        {.state = WIRE_THREAD_BLOCKED, .call = SYS_read, .object_kind = WIRE_OBJECT_PIPE},
        {.state = WIRE_THREAD_BLOCKED, .call = SYS_sendto, .object_kind = WIRE_OBJECT_SOCKET},
        {.state = WIRE_THREAD_MOVED},
        {.state = WIRE_THREAD_HIDDEN},
    };
    struct fake_shim shim = shim_start(1, PID, 0);
    for (size_t i = 0; i < LENGTH_OF(waits); i++) {
        struct fake_wait wait = waits[i];
        wait.at_us = (int64_t)(i + 1) * MS;
        wait.elapsed_us = MS;
        shim_wall(&shim, wait);
    }
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, offcpu,
                  "[wait: accept socket] 1000\n[wait: child] 1000\n[wait: lock] 1000\n"
                  "[wait: poll] 1000\n[wait: read pipe] 1000\n"
                  "[wait: unknown, hidden by the kernel] 1000\n[wait: unknown] 1000\n"
                  "[wait: write socket] 1000\n");
    assert_true(has_warning(profile, TYPE_WALL, "hidden-waits"));
    profile_free(profile);
}

/* A cycle of 10 looks: 8 find the thread running though it is blocked a tenth of the time, then one
 * finds each wait. Giving a sighting the time since the last would favour the first wait. */
static void blocked_time_is_shared_by_weight_and_not_by_order(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t first = shim_frame(&shim, 0, PROGRAM_MODULE, "first");
    uint32_t second = shim_frame(&shim, 0, PROGRAM_MODULE, "second");
    for (int look = 0; look < 160; look++) {
        int phase = look % 10;
        shim_wall(&shim,
                  (struct fake_wait){.at_us = (look + 1) * 10 * MS,
                                     .elapsed_us = 10 * MS,
                                     .cpu_us = 9 * MS,
                                     .state = phase < 8 ? WIRE_THREAD_RUNNING : WIRE_THREAD_BLOCKED,
                                     .stack = phase == 8 ? first : second,
                                     .call = SYS_poll});
    }
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, offcpu, "first;[wait: poll] 80000\nsecond;[wait: poll] 80000\n");
    profile_free(profile);
}

static void queued_time_goes_where_the_thread_ran(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t light = shim_frame(&shim, 0, PROGRAM_MODULE, "light");
    uint32_t heavy = shim_frame(&shim, 0, PROGRAM_MODULE, "heavy");
    shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(20 * MS), light, 10 * MS);
    shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(80 * MS), heavy, 30 * MS);
    shim_wall(&shim, (struct fake_wait){.at_us = 80 * MS,
                                        .elapsed_us = 80 * MS,
                                        .cpu_us = 40 * MS,
                                        .queued_us = 40 * MS});
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, wall,
                  "heavy 30000\nheavy;[wait: cpu] 30000\nlight 10000\nlight;[wait: cpu] 10000\n");
    profile_free(profile);
}

static void queued_time_beside_unsampled_time_goes_to_no_function(void **state)
{
    (void)state;
    for (int is_rest = 0; is_rest <= 1; is_rest++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        uint32_t early = shim_frame(&shim, 0, PROGRAM_MODULE, "early");
        shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(20 * MS), early, 10 * MS);
        if (is_rest)
            shim_record(&shim, WIRE_CPU_REST, MAIN_THREAD, AT(620 * MS), 300 * MS, 0, 0);
        else
            shim_record(&shim, WIRE_CPU_SAMPLES, MAIN_THREAD, early, 300 * MS, AT(320 * MS), 0,
                        300 * MS);
        shim_wall(&shim, (struct fake_wait){.at_us = 620 * MS,
                                            .elapsed_us = 620 * MS,
                                            .cpu_us = 310 * MS,
                                            .queued_us = 310 * MS});
        struct profile *profile = profile_of(&shim);
        assert_folded(profile, offcpu, "[unsampled];[wait: cpu] 300000\nearly;[wait: cpu] 10000\n");
        profile_free(profile);
    }
}

static void queued_time_that_is_counted_late_comes_out_of_the_wait(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    sight(&shim, 10, 10, shim_frame(&shim, 0, PROGRAM_MODULE, "nap"), SYS_nanosleep);
    shim_wall(&shim, (struct fake_wait){.at_us = 100 * MS,
                                        .elapsed_us = 90 * MS,
                                        .still_us = 80 * MS,
                                        .queued_us = 50 * MS});
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, wall, "nap;[wait: cpu] 50000\nnap;[wait: sleep] 50000\n");
    profile_free(profile);
}

static void a_leftover_goes_to_a_recent_wait_or_else_is_unknown(void **state)
{
    (void)state;
    for (int is_recent = 0; is_recent <= 1; is_recent++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        sight(&shim, 3000, 3000, shim_frame(&shim, 0, PROGRAM_MODULE, "nap"), SYS_nanosleep);
        int64_t busy_us = is_recent ? 10 * MS : 9000 * MS;
        shim_wall(&shim, (struct fake_wait){.at_us = 3005 * MS + busy_us,
                                            .elapsed_us = 5 * MS + busy_us,
                                            .cpu_us = busy_us});
        struct profile *profile = profile_of(&shim);
        assert_folded(profile, offcpu,
                      is_recent ? "nap;[wait: sleep] 3005000\n"
                                : "[wait: unknown] 5000\nnap;[wait: sleep] 3000000\n");
        profile_free(profile);
    }
}

static void any_history_adds_up_to_the_elapsed_time(void **state)
{
    (void)state;
    srandom(2);
    for (int round = 0; round < 200; round++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        shim_record(&shim, WIRE_SETTINGS, AT(0), 0, 49, WIRE_HEAP_OFF, 0);
        uint32_t stacks[] = {shim_frame(&shim, 0, PROGRAM_MODULE, "one"),
                             shim_frame(&shim, 0, PROGRAM_MODULE, "two")};
        struct fake_wait wait = {.call = SYS_futex};
        int64_t uncounted_us = 0;
        for (long looks = 1 + random() % 500; looks--;) {
            wait.elapsed_us = 1 + random() % (40 * MS);
            wait.at_us += wait.elapsed_us;
            wait.still_us = wait.state == WIRE_THREAD_BLOCKED ? random() % wait.elapsed_us : 0;
            wait.cpu_us = random() % (wait.elapsed_us - wait.still_us);
            wait.queued_us = uncounted_us;
            uncounted_us = random() % (wait.elapsed_us - wait.cpu_us);
            wait.state = random() % 3 ? WIRE_THREAD_RUNNING : WIRE_THREAD_BLOCKED;
            wait.stack = stacks[random() % 2];
            shim_wall(&shim, wait);
        }
        struct profile *profile = profile_of(&shim);
        assert_int_equal(total_of(profile, wall), wait.at_us);
        assert_int_equal(total_of(profile, (struct query){.type = TYPE_CPU}), 0);
        profile_free(profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocked_thread_stays_blocked_until_the_last_status),
        cmocka_unit_test(each_wait_is_named_by_its_call_and_object),
        cmocka_unit_test(blocked_time_is_shared_by_weight_and_not_by_order),
        cmocka_unit_test(queued_time_goes_where_the_thread_ran),
        cmocka_unit_test(queued_time_beside_unsampled_time_goes_to_no_function),
        cmocka_unit_test(queued_time_that_is_counted_late_comes_out_of_the_wait),
        cmocka_unit_test(a_leftover_goes_to_a_recent_wait_or_else_is_unknown),
        cmocka_unit_test(any_history_adds_up_to_the_elapsed_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
