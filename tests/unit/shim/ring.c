#include "base/ring.h"

#include <pthread.h>
#include <sched.h>

#include "base/compiler.h"
#include "test.h"

enum { WRITERS = 3, MESSAGES = 20000, MAX_WORDS = 40 };

static struct ring shared;

TEST(a_full_ring_refuses_until_it_is_read)
{
    struct ring ring = {0};
    assert_true(ring_init(&ring, PAGE_BYTES));
    ring_commit(ring_reserve(&ring, 3000));
    assert_null(ring_reserve(&ring, 2000));
    ring_pop(&ring);
    void *wrapped = ring_reserve(&ring, 2000);
    assert_non_null(wrapped);
    assert_null(ring_peek(&ring));
    ring_commit(wrapped);
    assert_ptr_equal(ring_peek(&ring), wrapped);
}

static void *write_messages(void *writer)
{
    for (uint64_t serial = 0; serial < MESSAGES; serial++) {
        uint64_t words = 2 + serial % MAX_WORDS;
        uint64_t *message;
        while (!(message = ring_reserve(&shared, (uint32_t)(words * sizeof *message))))
            sched_yield();
        message[0] = (uintptr_t)writer;
        for (uint64_t word = 1; word < words; word++)
            message[word] = serial;
        ring_commit(message);
    }
    return NULL;
}

TEST(messages_from_many_threads_arrive_whole_and_in_order)
{
    pthread_t writers[WRITERS];
    uint64_t expected[WRITERS] = {0};
    assert_true(ring_init(&shared, 16 * PAGE_BYTES));
    for (uintptr_t writer = 0; writer < WRITERS; writer++)
        pthread_create(&writers[writer], NULL, write_messages, (void *)writer);
    for (int read = 0; read < WRITERS * MESSAGES; read++, ring_pop(&shared)) {
        const uint64_t *message;
        while (!(message = ring_peek(&shared)))
            sched_yield();
        uint64_t serial = expected[message[0]]++;
        assert_int_equal(message[1], serial);
        assert_int_equal(message[1 + serial % MAX_WORDS], serial);
    }
    for (int writer = 0; writer < WRITERS; writer++)
        pthread_join(writers[writer], NULL);
    assert_null(ring_peek(&shared));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_ring_refuses_until_it_is_read),
        cmocka_unit_test(messages_from_many_threads_arrive_whole_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
