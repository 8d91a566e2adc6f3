/* Threads keep reworking linked structures, and lose nothing: long queues that are used up from
 * the head, trees that are turned about, and rings behind an array that keeps moving. */
#include <pthread.h>

#include "node.h"

enum {
    QUEUES = 64,
    QUEUE_NODES = 4000,
    TURNS_PER_PAUSE = 64,
    TREES = 64,
    TREE_NODES = 200,
    RINGS = 500,
    MAX_BYTES = 400
};

static pthread_barrier_t built;

FRAME struct node *any_node(unsigned *seed, struct node *next)
{
    return node_new(sizeof(struct node) + (size_t)rand_r(seed) % MAX_BYTES, next);
}

FRAME void *run_queues(void *unused)
{
    static struct node *volatile heads[QUEUES];
    static struct node *volatile tails[QUEUES];
    unsigned seed = 1;
    for (long turn = 0;; turn++) {
        long i = turn % QUEUES;
        struct node *node = any_node(&seed, NULL);
        *(tails[i] ? &tails[i]->next : &heads[i]) = node;
        tails[i] = node;
        if (turn == (long)QUEUES * QUEUE_NODES)
            pthread_barrier_wait(&built);
        if (turn < (long)QUEUES * QUEUE_NODES)
            continue;
        node = heads[i];
        heads[i] = node->next;
        free(node);
        /* Nodes must wait in the queue for longer than a scan takes. */
        if (turn % TURNS_PER_PAUSE == 0)
            usleep(1000);
    }
    return unused;
}

/* A node's children are its next and its payload. */
FRAME void *rotate_trees(void *unused)
{
    static struct node *volatile roots[TREES];
    unsigned seed = 2;
    for (int i = 0; i < TREES * TREE_NODES; i++)
        roots[i % TREES] = any_node(&seed, roots[i % TREES]);
    pthread_barrier_wait(&built);
    for (;;) {
        struct node *volatile *root = &roots[rand_r(&seed) % TREES];
        struct node *old = *root;
        struct node *left = old->next;
        struct node *right = old->payload;
        if (left && (!right || rand_r(&seed) % 2)) {
            old->next = left->payload;
            left->payload = old;
            *root = left;
        } else {
            old->payload = right->next;
            right->next = old;
            *root = right;
        }
    }
    return unused;
}

FRAME void *move_rings(void *unused)
{
    unsigned seed = 3;
    struct node **rings = calloc(RINGS, sizeof *rings);
    for (int i = 0; i < RINGS; i++) {
        struct node *last = any_node(&seed, NULL);
        last->next = rings[i] = any_node(&seed, any_node(&seed, last));
    }
    pthread_barrier_wait(&built);
    for (;;) {
        struct node **moved = calloc(RINGS + (size_t)rand_r(&seed) % RINGS, sizeof *moved);
        for (int i = 0; i < RINGS; i++) {
            moved[i] = rings[i]->next;
            rings[i] = NULL;
        }
        free(rings);
        rings = moved;
    }
    return unused;
}

int main(void)
{
    void *(*const jobs[])(void *) = {run_queues, rotate_trees, move_rings};
    pthread_t thread;
    CHECK(pthread_barrier_init(&built, NULL, 4) == 0);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&thread, NULL, jobs[i], NULL) == 0);
    pthread_barrier_wait(&built);
    CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
    pause();
}
