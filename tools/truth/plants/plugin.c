/* A plugin that leaks in three ways. Each host calls it by its own convention, of which so little
 * is needed that it is declared here. The marked lines are the ones that prof must name. */
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum { BLOCK_BYTES = 8000, TURNS_PER_S = 250, NS_PER_TURN = 4000000 };

struct node {
    struct node *volatile next;
};

static struct node *_Atomic kept;
static void *volatile escaped;

__attribute__((noinline)) static void lose_block(void)
{
    escaped = calloc(1, BLOCK_BYTES); /* plant: block */
    escaped = NULL;
}

__attribute__((noinline)) static struct node *new_peer(struct node *next)
{
    struct node *node = calloc(1, BLOCK_BYTES); /* plant: cycle */
    node->next = next;
    return node;
}

__attribute__((noinline)) static void lose_cycle(void)
{
    struct node *first = new_peer(NULL);
    first->next = new_peer(first);
}

__attribute__((noinline)) static void keep_block(void)
{
    struct node *node = calloc(1, BLOCK_BYTES); /* plant: list */
    struct node *next = kept;
    do
        node->next = next;
    while (!atomic_compare_exchange_weak(&kept, &next, node));
}

/* At most once in 4 ms, so that a fast server does not fill the machine. To Lua, Perl and
 * ctypes it is a function that gives nothing back. */
int plant(void)
{
    static _Atomic long last_turn;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long turn = now.tv_sec * TURNS_PER_S + now.tv_nsec / NS_PER_TURN;
    if (atomic_exchange(&last_turn, turn) == turn)
        return 0;
    lose_block();
    lose_cycle();
    keep_block();
    return 0;
}

/* NOLINTBEGIN(readability-identifier-naming): the hosts choose these names. */
const int *pg_finfo_plant(void)
{
    static const int version = 1;
    return &version;
}

void Java_PlantedServer_plant(void)
{
    plant();
}

static void *plant_for_node(void)
{
    plant();
    return NULL;
}

__attribute__((weak)) int napi_create_function(void *env, const char *name, size_t length,
                                               void *(*call)(void), void *data, void **result);

void *napi_register_module_v1(void *env)
{
    void *function = NULL;
    napi_create_function(env, "", 0, plant_for_node, NULL, &function);
    return function;
}

static int (*redis_reply)(void *context, long long number);

static int plant_for_redis(void *context)
{
    return redis_reply(context, plant());
}

int RedisModule_OnLoad(int (**context)(const char *name, void *function))
{
    void (*describe)(void *context, const char *name, int version, int api_version);
    int (*add_command)(void *context, const char *name, int (*call)(void *), const char *flags,
                       int first_key, int last_key, int key_step);
    (*context)("RedisModule_SetModuleAttribs", (void *)&describe);
    (*context)("RedisModule_CreateCommand", (void *)&add_command);
    (*context)("RedisModule_ReplyWithLongLong", (void *)&redis_reply);
    describe((void *)context, "plant", 1, 1);
    return add_command((void *)context, "plant", plant_for_redis, "", 0, 0, 0);
}
/* NOLINTEND(readability-identifier-naming) */
