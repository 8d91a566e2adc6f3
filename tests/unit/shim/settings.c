#include "wire/settings.h"

#include "base/compiler.h"
#include "test.h"

struct example {
    const char *text;
    uint64_t value;
};

TEST(sizes_and_times_take_their_units)
{
    static const struct example sizes[] = {
        {"0", 0}, {"512", 512}, {"64k", 65536}, {"1.5M", 1572864}, {"3G", 3221225472}};
    static const struct example times[] = {{"250ms", 250000},  {"0.1s", 100000},
                                           {"2", 2000000},     {"1.5m", 90000000},
                                           {"1h", 3600000000}, {"2d", 172800000000}};
    uint64_t value;
    for (size_t i = 0; i < LENGTH_OF(sizes); i++) {
        assert_true(quantity_parse_size(sizes[i].text, &value));
        assert_int_equal(value, sizes[i].value);
    }
    for (size_t i = 0; i < LENGTH_OF(times); i++) {
        assert_true(quantity_parse_time(times[i].text, &value));
        assert_int_equal(value, times[i].value);
    }
}

TEST(anything_else_is_refused)
{
    static const char *const bad[] = {"",   "k",   "-1",  "1 ",
                                      "1.", "1e3", "1kk", "99999999999999999999"};
    uint64_t value;
    for (size_t i = 0; i < LENGTH_OF(bad); i++) {
        assert_false(quantity_parse_size(bad[i], &value));
        assert_false(quantity_parse_time(bad[i], &value));
    }
}

TEST(the_defaults_are_the_documented_ones)
{
    struct settings settings;
    settings_set_defaults(&settings);
    assert_int_equal(settings.cpu_hz, 99);
    assert_int_equal(settings.wall_hz, 49);
    assert_int_equal(settings.heap_mode, WIRE_HEAP_AUTO);
    assert_int_equal(settings.max_size_bytes, 1 << 30);
    assert_string_equal(settings.output, "{name}-{pid}.prof");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_and_times_take_their_units),
        cmocka_unit_test(anything_else_is_refused),
        cmocka_unit_test(the_defaults_are_the_documented_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
