/* Threads swap the only pointers to their blocks flat out, between a global and the heap. */
#include <pthread.h>
#include <stdatomic.h>

#include "node.h"

enum { SLOTS = 4096, THREADS = 3 };

static void *_Atomic global_slots[SLOTS];
static void *_Atomic *heap_slots;

FRAME void *swap(void *seed)
{
    unsigned state = (unsigned)(uintptr_t)seed;
    for (void *held = NULL;;) {
        held = atomic_exchange(&global_slots[rand_r(&state) % SLOTS], held);
        held = atomic_exchange(&heap_slots[rand_r(&state) % SLOTS], held);
    }
    return NULL;
}

int main(void)
{
    pthread_t thread;
    heap_slots = calloc(SLOTS, sizeof *heap_slots);
    for (int i = 0; i < SLOTS; i++) {
        global_slots[i] = node_new(256, NULL);
        heap_slots[i] = node_new(256, NULL);
    }
    for (uintptr_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&thread, NULL, swap, (void *)i) == 0);
    CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
    pause();
}
