#include "sample/label_names.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "test.h"

enum { NAME_BYTES = 32, THREADS = 3, PERIODS = 40, NAMES_PER_PERIOD = 500 };

static uint32_t intern_number(uint32_t owner, unsigned number)
{
    char text[NAME_BYTES];
    snprintf(text, sizeof text, "%u", number);
    uint32_t id = label_names_intern(owner, text);
    return strcmp(label_names_get(id)->text, text) == 0 ? id : 0;
}

static void end_period(void)
{
    label_names_begin_period();
    label_names_sweep();
}

TEST(a_full_table_has_room_after_two_periods_and_keeps_what_is_used)
{
    uint32_t kept = label_names_intern(LABEL_OF_SPANS, "kept");
    for (unsigned number = 1; number < LABEL_MAX_OF_OWNER; number++)
        assert_int_not_equal(intern_number(LABEL_OF_SPANS, LABEL_MAX_NAMES + number), 0);
    end_period();
    assert_int_equal(intern_number(LABEL_OF_SPANS, 0), 0);
    label_names_keep(kept);
    end_period();
    assert_false(label_names_are_crowded());
    assert_int_not_equal(intern_number(LABEL_OF_SPANS, 0), 0);
    assert_int_equal(label_names_intern(LABEL_OF_SPANS, "kept"), kept);
}

static pthread_barrier_t period_ends;
static uint32_t key;
static _Atomic int mistakes;

/* All threads add the same names, while the first also sweeps. */
static void *add_names(void *sweeps)
{
    for (unsigned number = 0; number < PERIODS * NAMES_PER_PERIOD; number++) {
        if (number % NAMES_PER_PERIOD == 0) {
            pthread_barrier_wait(&period_ends);
            if (sweeps)
                end_period();
        }
        mistakes += !intern_number(key, number) || label_names_intern(LABEL_OF_KEYS, "key") != key;
    }
    return NULL;
}

TEST(ids_are_used_again_while_threads_add_names)
{
    pthread_t threads[THREADS];
    key = label_names_intern(LABEL_OF_KEYS, "key");
    pthread_barrier_init(&period_ends, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, add_names, i ? NULL : threads), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(mistakes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_table_has_room_after_two_periods_and_keeps_what_is_used),
        cmocka_unit_test(ids_are_used_again_while_threads_add_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
