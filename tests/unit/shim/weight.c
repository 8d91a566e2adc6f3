#include "sample/weight.h"

#include <math.h>

#include "base/hash.h"
#include "test.h"

TEST(a_block_weighs_one_over_its_chance)
{
    for (uint64_t mean = 1; mean <= WEIGHT_MAX_MEAN_BYTES; mean = mean * 3 + 1) {
        for (uint64_t size = 0; size < WEIGHT_CERTAIN_BYTES; size = size * 2 + 1) {
            double blocks = 1 / -expm1(-(double)(size + 1) / (double)mean);
            struct heap_amount amount = weight_estimate(size, mean, size * mean);
            assert_true(fabs((double)amount.bytes - blocks * (double)size) <=
                        1 + 1e-4 * blocks * (double)size);
            assert_true(fabs((double)amount.scaled_blocks / WIRE_BLOCK_SCALE - blocks) <=
                        1.0 / WIRE_BLOCK_SCALE + 1e-4 * blocks);
        }
    }
}

TEST(a_huge_block_stands_for_itself_at_any_mean)
{
    for (uint64_t mean = 1; mean <= WEIGHT_MAX_MEAN_BYTES; mean = mean * 3 + 1) {
        for (uint64_t size = WEIGHT_CERTAIN_BYTES; size < UINT64_C(1) << 40; size = size * 2 + 1) {
            struct heap_amount amount = weight_estimate(size, mean, size * mean);
            assert_int_equal(amount.bytes, size);
            assert_int_equal(amount.scaled_blocks, WIRE_BLOCK_SCALE);
        }
    }
}

TEST(equal_blocks_are_not_all_rounded_one_way)
{
    enum { BLOCKS = 100000, MEAN = 16 };
    uint64_t random = 1;
    for (uint64_t size = 8; size <= 128; size *= 2) {
        struct heap_amount sum = {0};
        for (int block = 0; block < BLOCKS; block++)
            amount_add(&sum, weight_estimate(size, MEAN, random_next(&random)));
        double blocks = 1 / -expm1(-(double)(size + 1) / MEAN);
        assert_true(fabs((double)sum.bytes / BLOCKS - blocks * (double)size) < 0.01);
        assert_true(fabs((double)sum.scaled_blocks / BLOCKS - blocks * WIRE_BLOCK_SCALE) < 0.01);
    }
}

TEST(gaps_are_exponential)
{
    enum { DRAWS = 1000000, MEAN = 4096 };
    static const double in_means[] = {1.0 / MEAN, 1.0 / 64, 0.5, 1, 3, 8};
    for (size_t i = 0; i < LENGTH_OF(in_means); i++) {
        uint64_t random = i;
        int below = 0;
        for (int draw = 0; draw < DRAWS; draw++)
            below += (double)weight_draw_gap(&random, MEAN) < in_means[i] * MEAN;
        double chance = -expm1(-in_means[i]);
        assert_true(fabs(below - DRAWS * chance) < 4.5 * sqrt(DRAWS * chance * (1 - chance)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_weighs_one_over_its_chance),
        cmocka_unit_test(a_huge_block_stands_for_itself_at_any_mean),
        cmocka_unit_test(equal_blocks_are_not_all_rounded_one_way),
        cmocka_unit_test(gaps_are_exponential),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
