#include "sample/live_table.h"

#include <math.h>
#include <pthread.h>

#include "sample/heap_account.h"
#include "sample/heap_thin.h"
#include "test.h"

enum { BLOCKS = 50000, FIRST_ADDRESS = 1 << 20, STRIDE = 16, ROUNDS = 10 };

static _Atomic bool churning;

static uintptr_t address_of(uint32_t block)
{
    return FIRST_ADDRESS + (uintptr_t)block * STRIDE;
}

static bool add(uint32_t block, uint64_t size_bytes)
{
    return live_table_add(&(struct live_block){
        address_of(block), {{.size_bytes = size_bytes, .occupied = true}}, {.stack = block}});
}

static void drop(const struct live_block *block, struct live_visit *visit, void *dropped)
{
    (void)block;
    *(size_t *)dropped += live_visit_change(visit, (union live_state){0});
}

static int start_over(void **state)
{
    size_t dropped = 0;
    (void)state;
    live_table_walk(drop, &dropped);
    return !live_table_init(false);
}

TEST(each_block_is_found_once_however_crowded)
{
    struct live_block found;
    for (uint32_t block = 0; block < BLOCKS; block++)
        assert_true(add(block, block));
    assert_int_equal(live_table_count(), BLOCKS);
    for (uint32_t block = 0; block < BLOCKS; block++) {
        assert_true(live_table_may_hold((void *)address_of(block)));
        assert_true(live_table_remove(address_of(block), &found));
        assert_int_equal(found.origin.stack, block);
        assert_int_equal(found.state.size_bytes, block);
        assert_false(live_table_remove(address_of(block), &found));
        assert_false(live_table_may_hold((void *)address_of(block)));
    }
}

static void *churn(void *removed)
{
    struct live_block found;
    for (uint32_t step = 0; step < ROUNDS * BLOCKS; step++) {
        add(step % BLOCKS, 1);
        if (live_table_remove(address_of(step % BLOCKS), &found))
            *(size_t *)removed += found.origin.stack == step % BLOCKS;
    }
    churning = false;
    return NULL;
}

TEST(a_block_goes_to_its_owner_or_to_a_walk_and_never_both)
{
    pthread_t owner;
    size_t removed = 0;
    size_t dropped = 0;
    churning = true;
    pthread_create(&owner, NULL, churn, &removed);
    while (churning)
        live_table_walk(drop, &dropped);
    pthread_join(owner, NULL);
    assert_int_equal(removed + dropped, ROUNDS * BLOCKS);
    assert_int_equal(live_table_count(), 0);
}

struct estimate {
    double small_bytes;
    double variance;
    int large_blocks;
};

static void estimate(const struct live_block *block, struct live_visit *visit, void *context)
{
    struct estimate *sums = context;
    struct heap_amount amount = heap_account_amount(block);
    (void)visit;
    if (block->origin.stack % 1000 == 0) {
        sums->large_blocks += amount.bytes == amount.sampled_bytes;
    } else {
        sums->small_bytes += (double)amount.bytes;
        sums->variance += (double)amount.bytes * (double)(amount.bytes - amount.sampled_bytes);
    }
}

TEST(thinning_bounds_the_table_and_keeps_its_sums)
{
    static struct thread thread;
    struct estimate sums = {0};
    for (uint32_t block = 0; block < BLOCKS; block++) {
        add(block, block % 1000 ? 100 : LIVE_LARGE_BYTES);
        heap_thin(&thread, 4000);
        assert_true(live_table_count() <= 4000 + block / 1000 + 1);
    }
    live_table_walk(estimate, &sums);
    assert_int_equal(sums.large_blocks, BLOCKS / 1000);
    assert_true(fabs(sums.small_bytes - 100 * BLOCKS * 0.999) < 4.5 * sqrt(sums.variance));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_block_is_found_once_however_crowded, start_over),
        cmocka_unit_test_setup(a_block_goes_to_its_owner_or_to_a_walk_and_never_both, start_over),
        cmocka_unit_test_setup(thinning_bounds_the_table_and_keeps_its_sums, start_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
