#include "sample/stacks.h"

#include "test.h"
#include "wire/wire.h"

static struct stacks table;

static int start_over(void **state)
{
    (void)state;
    return !stacks_init(&table, 4, 2000);
}

TEST(a_stack_is_stored_once_and_shares_its_callers)
{
    uint32_t first = stacks_intern(&table, (uint64_t[]){3, 2, 1}, 3, false);
    uint32_t second = stacks_intern(&table, (uint64_t[]){4, 2, 1}, 3, false);
    assert_int_equal(stacks_intern(&table, (uint64_t[]){3, 2, 1}, 3, false), first);
    assert_int_equal(stacks_node(&table, second)->frame, 4);
    assert_int_equal(stacks_node(&table, first)->parent, stacks_node(&table, second)->parent);
    assert_int_equal(stacks_node(&table, first)->parent,
                     stacks_intern(&table, (uint64_t[]){2, 1}, 2, false));
}

TEST(order_and_being_cut_make_another_stack)
{
    uint32_t whole = stacks_intern(&table, (uint64_t[]){2, 1}, 2, false);
    uint32_t cut = stacks_intern(&table, (uint64_t[]){1}, 1, true);
    assert_int_not_equal(stacks_intern(&table, (uint64_t[]){1, 2}, 2, false), whole);
    assert_int_equal(stacks_node(&table, cut)->parent, WIRE_STACK_CUT);
    assert_int_equal(stacks_node(&table, stacks_node(&table, whole)->parent)->parent,
                     WIRE_STACK_NONE);
}

TEST(every_depth_of_a_recursion_is_its_own_stack)
{
    static uint64_t frames[WIRE_STACK_MAX_FRAMES];
    uint32_t shallower = WIRE_STACK_NONE;
    for (uint32_t depth = 1; depth <= WIRE_STACK_MAX_FRAMES; depth++) {
        frames[depth - 1] = 0x1234;
        uint32_t stack = stacks_intern(&table, frames, depth, false);
        assert_int_equal(stacks_node(&table, stack)->parent, shallower);
        shallower = stack;
    }
}

TEST(a_full_table_keeps_old_stacks_and_cuts_new_ones)
{
    uint32_t old = stacks_intern(&table, (uint64_t[]){1}, 1, false);
    for (uint64_t frame = 2; frame < 3000; frame++)
        stacks_intern(&table, &frame, 1, false);
    assert_int_equal(stacks_intern(&table, (uint64_t[]){9999}, 1, false), WIRE_STACK_CUT);
    assert_int_equal(stacks_intern(&table, (uint64_t[]){1}, 1, false), old);
}

static uint32_t frames_kept;

static void count_frame(uint64_t frame)
{
    (void)frame;
    frames_kept++;
}

static void assert_frames(uint32_t stack, uint64_t leaf, uint64_t caller)
{
    assert_true(stack > WIRE_STACK_CUT);
    assert_int_equal(stacks_node(&table, stack)->frame, leaf);
    assert_int_equal(stacks_node(&table, stacks_node(&table, stack)->parent)->frame, caller);
}

TEST(a_sweep_frees_all_but_the_marked_stacks)
{
    uint32_t old = stacks_intern(&table, (uint64_t[]){2, 1}, 2, false);
    for (uint64_t frame = 10; frame < 100000; frame++) {
        assert_frames(stacks_intern(&table, (uint64_t[]){frame, frame / 7}, 2, false), frame,
                      frame / 7);
        if (frame % 1000)
            continue;
        frames_kept = 0;
        stacks_begin_marking(&table);
        stacks_mark(&table, old);
        stacks_condemn_unmarked(&table);
        assert_int_equal(stacks_sweep(&table, count_frame), 2);
        assert_int_equal(frames_kept, 2);
    }
    assert_int_equal(stacks_intern(&table, (uint64_t[]){2, 1}, 2, false), old);
    assert_frames(old, 2, 1);
}

TEST(a_condemned_stack_is_not_found_but_can_still_be_spared)
{
    uint32_t late = stacks_intern(&table, (uint64_t[]){1}, 1, false);
    uint32_t dropped = stacks_intern(&table, (uint64_t[]){3}, 1, false);
    stacks_begin_marking(&table);
    stacks_condemn_unmarked(&table);
    assert_int_not_equal(stacks_intern(&table, (uint64_t[]){3}, 1, false), dropped);
    /* These are what a thread adds to stacks that it found just before. */
    uint32_t spared = stacks_extend(&table, late, 2);
    stacks_extend(&table, dropped, 4);
    stacks_mark(&table, spared);
    assert_int_equal(stacks_sweep(&table, count_frame), 3);
    assert_frames(spared, 2, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_stack_is_stored_once_and_shares_its_callers, start_over),
        cmocka_unit_test_setup(order_and_being_cut_make_another_stack, start_over),
        cmocka_unit_test_setup(every_depth_of_a_recursion_is_its_own_stack, start_over),
        cmocka_unit_test_setup(a_full_table_keeps_old_stacks_and_cuts_new_ones, start_over),
        cmocka_unit_test_setup(a_sweep_frees_all_but_the_marked_stacks, start_over),
        cmocka_unit_test_setup(a_condemned_stack_is_not_found_but_can_still_be_spared, start_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
