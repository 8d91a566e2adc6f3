/* Clocks give a span its wall time, and only what samples decide has an error. */
#include "support/fake_shim.h"

#include <sys/syscall.h>

#include "analysis/select.h"

enum { SPANS = 3, FIRST_LABEL = 1000 };

static const char *const span_names[SPANS] = {"first", "second", "third"};

static uint32_t add_span(struct fake_shim *shim, uint32_t id, uint32_t stack, const char *name)
{
    encoder_number(&shim->out, id);
    encoder_number(&shim->out, stack);
    encoder_number(&shim->out, WIRE_LABEL_SPAN);
    encoder_string(&shim->out, "");
    encoder_string(&shim->out, name);
    encoder_record(&shim->out, WIRE_LABEL);
    return id;
}

static double error_of(const struct profile *profile, struct query query)
{
    struct selection *selection = selection_new(profile, &query);
    double error = selection->total_error;
    selection_free(selection);
    return error;
}

static void add_random_history(struct fake_shim *shim, int64_t spans_us[SPANS], int64_t *all_us)
{
    uint32_t frame = shim_frame(shim, 0, PROGRAM_MODULE, "nap");
    for (uint32_t i = 0; i < SPANS; i++)
        add_span(shim, FIRST_LABEL + i, frame, span_names[i]);
    struct fake_wait wait = {.call = SYS_futex};
    for (long looks = 1 + random() % 200; looks--;) {
        wait.elapsed_us = SPANS + 1 + random() % (40 * MS);
        wait.at_us += wait.elapsed_us;
        int64_t left_us = wait.elapsed_us;
        for (uint32_t i = 0; i < SPANS; i++) {
            int64_t stay_us = 1 + random() % (left_us - SPANS + i);
            shim_record(shim, WIRE_LABEL_TIME, MAIN_THREAD, FIRST_LABEL + i, AT(wait.at_us),
                        wait.elapsed_us, stay_us, 1, 0);
            spans_us[i] += stay_us;
            left_us -= stay_us;
        }
        wait.still_us = wait.state == WIRE_THREAD_BLOCKED ? random() % wait.elapsed_us : 0;
        wait.cpu_us = random() % (wait.elapsed_us - wait.still_us);
        wait.queued_us = random() % wait.elapsed_us;
        wait.state = random() % 3 ? WIRE_THREAD_RUNNING : WIRE_THREAD_BLOCKED;
        wait.stack = FIRST_LABEL + random() % (SPANS - 1);
        shim_wall(shim, wait);
    }
    *all_us = wait.at_us;
}

static void any_history_gives_each_span_its_clock(void **state)
{
    (void)state;
    srandom(3);
    for (int round = 0; round < 100; round++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        int64_t spans_us[SPANS] = {0};
        int64_t all_us;
        add_random_history(&shim, spans_us, &all_us);
        struct profile *profile = profile_of(&shim);
        assert_int_equal(total_of(profile, (struct query){.type = TYPE_WALL}), all_us);
        for (size_t i = 0; i < SPANS; i++) {
            struct query query = {.type = TYPE_WALL, .span = span_names[i]};
            assert_int_equal(total_of(profile, query), spans_us[i]);
            assert_true(error_of(profile, query) == 0);
        }
        profile_free(profile);
    }
}

/* As in a recording with no label time records. */
static void a_span_that_only_a_sample_met_has_an_error(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t frame = shim_frame(&shim, 0, PROGRAM_MODULE, "work");
    uint32_t in_span = add_span(&shim, FIRST_LABEL, frame, span_names[0]);
    for (int i = 1; i <= 20; i++)
        shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(i * 10 * MS), i == 7 ? in_span : frame,
                    10 * MS);
    struct profile *profile = profile_of(&shim);
    struct query query = {.type = TYPE_WALL, .span = span_names[0]};
    assert_int_equal(total_of(profile, query), 10 * MS);
    assert_true(error_of(profile, query) >= 10 * MS);
    assert_true(error_of(profile, (struct query){.type = TYPE_WALL}) == 0);
    profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_history_gives_each_span_its_clock),
        cmocka_unit_test(a_span_that_only_a_sample_met_has_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
