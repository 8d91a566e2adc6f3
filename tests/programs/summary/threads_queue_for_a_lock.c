/* Threads spend their lives waiting for a lock whose holder the kernel does not know. */
#include <pthread.h>

#include "target.h"

enum { READERS = 3 };

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;

FRAME void *read_table(void *unused)
{
    CHECK(pthread_rwlock_rdlock(&table_lock) == 0);
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_rwlock_wrlock(&table_lock) == 0);
    for (int i = 0; i < READERS; i++)
        CHECK(pthread_create(&thread, NULL, read_table, NULL) == 0);
    doze(600 * MILLISECOND_NS);
    return 0;
}
