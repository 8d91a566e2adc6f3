/* Waits for a mutex, then for a pipe, then works and leaks, while a pool stands by. */
#include <pthread.h>
#include <semaphore.h>

#include "target.h"

enum { POOL_THREADS = 4 };

static pthread_mutex_t db_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_locked;
static sem_t jobs;
static int replies[2];

FRAME void *take_job(void *unused)
{
    sem_wait(&jobs);
    return unused;
}

FRAME void *collect(void *unused)
{
    CHECK(pthread_setname_np(pthread_self(), "gc") == 0);
    pthread_mutex_lock(&db_lock);
    sem_post(&is_locked);
    doze(700 * MILLISECOND_NS);
    pthread_mutex_unlock(&db_lock);
    doze(500 * MILLISECOND_NS);
    CHECK(write(replies[1], "", 1) == 1);
    return unused;
}

FRAME void db_get(void)
{
    pthread_mutex_lock(&db_lock); /* db_get waits */
    pthread_mutex_unlock(&db_lock);
}

FRAME void call_backend(void)
{
    char reply;
    USE(read(replies[0], &reply, 1)); /* call_backend waits */
}

FRAME void *xmalloc(size_t size_bytes)
{
    void *block = malloc(size_bytes);
    CHECK(block);
    return block;
}

FRAME void parse_header(void)
{
    USE(xmalloc(1 << 20)); /* parse_header allocates */
}

int main(void)
{
    pthread_t thread;
    CHECK(sem_init(&is_locked, 0, 0) == 0 && sem_init(&jobs, 0, 0) == 0 && pipe(replies) == 0);
    for (int i = 0; i < POOL_THREADS; i++)
        CHECK(pthread_create(&thread, NULL, take_job, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, collect, NULL) == 0);
    sem_wait(&is_locked);
    db_get();
    call_backend();
    parse_header();
    BURN_UNTIL_SAMPLED(100 * MILLISECOND_NS);
    return 0;
}
