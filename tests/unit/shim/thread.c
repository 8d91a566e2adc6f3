#include "sample/thread.h"

#include <pthread.h>

#include "test.h"

static void *live_briefly(void *unused)
{
    struct thread *thread = thread_new(true);
    thread_begin(thread, (struct address_range){0});
    thread_end(thread);
    return unused;
}

TEST(records_stay_bounded_while_the_helper_is_held_up)
{
    threads_set_watched(true);
    for (int i = 0; i < 20000; i++) {
        pthread_t handle;
        assert_int_equal(pthread_create(&handle, NULL, live_briefly, NULL), 0);
        pthread_join(handle, NULL);
    }
    size_t count = 0;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        count++;
    assert_in_range(count, 2048, 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_stay_bounded_while_the_helper_is_held_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
