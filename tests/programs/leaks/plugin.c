/* Loses blocks in every way that libc offers, from its constructor on. */
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1000, ALIGNMENT = 64, PROBE_BYTES = 100000 };

static void *volatile last;
static void *volatile *volatile kept;

__attribute__((constructor, noinline)) static void lose_at_load(void)
{
    last = malloc(BLOCK_BYTES);
    last = NULL;
}

__attribute__((noinline)) static void *lose_five(void *unused)
{
    static char text[BLOCK_BYTES];
    memset(text, 'x', sizeof text - 1);
    last = calloc(1, BLOCK_BYTES);
    last = realloc(malloc(1), BLOCK_BYTES);
    last = strdup(text);
    last = memalign(ALIGNMENT, BLOCK_BYTES);
    if (posix_memalign((void **)&last, ALIGNMENT, BLOCK_BYTES) != 0)
        abort();
    last = NULL;
    return unused;
}

/* Gives 1 if its own libc's allocator serves it, plus 10 if a new key of that libc starts empty. */
int plugin_work(void)
{
    pthread_t thread;
    pthread_key_t key;
    if (pthread_key_create(&key, free) || pthread_create(&thread, NULL, lose_five, NULL) ||
        pthread_join(thread, NULL))
        abort();
    size_t used_bytes = mallinfo2().uordblks;
    kept = malloc(PROBE_BYTES);
    int is_served = mallinfo2().uordblks >= used_bytes + PROBE_BYTES;
    free((void *)kept);
    int is_empty = !pthread_getspecific(key);
    pthread_key_delete(key);
    return is_served + 10 * is_empty;
}

void plugin_free(void *block)
{
    free(block);
}
