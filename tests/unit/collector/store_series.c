/* Labels and series, from the store of version 1: twelve minutes of "shop" and one of "unsealed".
 * Each minute has 30 s of CPU and keeps one more MiB after 20 s, on top of 8; another MiB is live
 * from 10 s to 40 s. */
#include "support/fake_shim.h"

#include "store/reader.h"

#define FIRST_US INT64_C(1700006400000000)
#define MINUTE_US (INT64_C(60) * SECOND_US)

enum { MIB = 1 << 20, MINUTE_CPU_US = 30 * SECOND_US, MINUTES = 12 };

static struct store_reader *open_store(void)
{
    struct error error;
    struct store_reader *reader = store_reader_open("tests/stores/1", &error);
    assert_non_null(reader);
    return reader;
}

static void labels_follow_the_range(void **state)
{
    (void)state;
    struct store_reader *reader = open_store();
    struct store_labels labels;
    struct error error;
    assert_true(store_read_labels(reader, &(struct store_selection){0}, &labels, &error));
    assert_int_equal(labels.pairs.count, 3);
    assert_string_equal(labels.pairs.items[0].key, "pod");
    assert_string_equal(labels.pairs.items[2].value, "unsealed");
    store_labels_free(&labels);

    const struct store_selection later = {.from_us = FIRST_US + 2 * MINUTE_US};
    assert_true(store_read_labels(reader, &later, &labels, &error));
    assert_int_equal(labels.pairs.count, 2);
    store_labels_free(&labels);
    store_reader_close(reader);
}

static void time_adds_up_and_live_is_a_mean(void **state)
{
    (void)state;
    struct store_reader *reader = open_store();
    struct store_selection all = {.from_us = FIRST_US, .to_us = FIRST_US + MINUTES * MINUTE_US};
    struct store_series series;
    struct error error;
    assert_true(store_read_series(reader, &all, TYPE_CPU, 5 * MINUTE_US, "pod", &series, &error));
    assert_int_equal(series.lines.count, 2);
    assert_int_equal(series.bucket_count, 3);
    assert_float_equal(series.lines.items[0].totals[0] / MINUTE_CPU_US, 1, 1e-6);
    assert_string_equal(series.lines.items[1].value, "a1");
    assert_float_equal(series.lines.items[1].totals[1] / MINUTE_CPU_US, 5, 1e-6);
    assert_float_equal(series.lines.items[1].totals[2] / MINUTE_CPU_US, 2, 1e-6);
    store_series_free(&series);

    all.matchers = &(struct store_matcher){STORE_SERVICE_KEY, "shop"};
    all.matcher_count = 1;
    assert_true(store_read_series(reader, &all, TYPE_LIVE, 5 * MINUTE_US, NULL, &series, &error));
    assert_int_equal(series.lines.count, 1);
    assert_float_equal(series.lines.items[0].totals[1] / MIB, 8 + 7 + 40.0 / 60 + 30.0 / 60, 1e-4);
    store_series_free(&series);

    assert_false(store_read_series(reader, &all, TYPE_CPU, 1, NULL, &series, &error));
    store_series_free(&series);
    store_reader_close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(labels_follow_the_range),
                                       cmocka_unit_test(time_adds_up_and_live_is_a_mean)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
