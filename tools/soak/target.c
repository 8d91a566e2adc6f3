/* The soak's target: usage: target PLUGIN. It does, all at once, what is hardest on the shim.
 *
 * One byte on stdin starts every activity, and the next ends them and prints how often each ran.
 * At rest it holds nothing, so whatever grows from one rest to the next is the shim's. */
#include "target.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum {
    THREADS_AT_ONCE = 8,
    BLOCKS_AT_ONCE = 500,
    MEAN_BLOCK_BYTES = 2000,
    MEAN_MAPPING_BYTES = 1 << 20,
    CHILD_STATUS = 7,
    EXIT_STATUS = 42,
};

#define MEAN_PAUSE_NS (20 * MILLISECOND_NS)
#define MEAN_WORK_NS (200 * MICROSECOND_NS)

static const char *plugin_path;
static atomic_bool resting;
static char *const child_command[] = {"/bin/sh", "-c", "exit 7", NULL};

/* It runs after fork too, where another thread may have left the lock of random() held. */
static void allocate(void)
{
    unsigned seed = (unsigned)clock_ns(CLOCK_MONOTONIC);
    unsigned char *blocks[BLOCKS_AT_ONCE];
    for (size_t i = 0; i < LENGTH(blocks); i++) {
        blocks[i] = malloc(1 + rand_r(&seed) % (2 * MEAN_BLOCK_BYTES));
        CHECK(blocks[i]);
        blocks[i][0] = (unsigned char)i;
    }
    for (size_t i = 0; i < LENGTH(blocks); i++) {
        unsigned char *moved = realloc(blocks[i], 1 + rand_r(&seed) % (2 * MEAN_BLOCK_BYTES));
        CHECK(moved && moved[0] == (unsigned char)i);
        free(moved);
    }
}

static void *live_briefly(void *unused)
{
    (void)unused;
    burn(around(MEAN_WORK_NS));
    doze(around(MEAN_PAUSE_NS));
    return malloc(around(MEAN_BLOCK_BYTES));
}

static void make_threads(void)
{
    pthread_t threads[THREADS_AT_ONCE];
    for (size_t i = 0; i < LENGTH(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, live_briefly, NULL) == 0);
    for (size_t i = 0; i < LENGTH(threads); i++) {
        void *block;
        CHECK(pthread_join(threads[i], &block) == 0 && block);
        free(block);
    }
}

static void reap(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == CHILD_STATUS);
}

static void fork_and_exit(void)
{
    pid_t child = fork();
    if (child == 0) {
        allocate();
        _exit(CHILD_STATUS);
    }
    reap(child);
}

static void fork_and_exec(void)
{
    pid_t child = fork();
    if (child == 0)
        CHECK(execv(child_command[0], child_command) == 0);
    reap(child);
}

static void spawn(void)
{
    pid_t child;
    CHECK(posix_spawn(&child, child_command[0], NULL, NULL, child_command, environ) == 0);
    reap(child);
}

static void fail_to_exec(void)
{
    CHECK(execv("/dev/null/nothing", child_command) == -1 && errno == ENOTDIR);
}

static void load_and_unload(void)
{
    void *plugin = dlopen(plugin_path, RTLD_NOW);
    CHECK(plugin);
    void *(*work)(size_t) = (void *(*)(size_t))dlsym(plugin, "plugin_work");
    CHECK(work);
    void *block = work(around(MEAN_BLOCK_BYTES));
    CHECK(block && dlclose(plugin) == 0);
    free(block);
}

static void map_and_unmap(void)
{
    size_t size_bytes = around(MEAN_MAPPING_BYTES);
    char *area = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(area != MAP_FAILED);
    memset(area, 1, size_bytes);
    area = mremap(area, size_bytes, 2 * size_bytes, MREMAP_MAYMOVE);
    CHECK(area != MAP_FAILED && area[size_bytes - 1] == 1);
    CHECK(munmap(area, 2 * size_bytes) == 0);
}

static struct activity {
    const char *name;
    void (*step)(void);
    int pauses_per_step;
    long steps;
    pthread_t thread;
} activities[] = {
    {.name = "allocation bursts", .step = allocate, .pauses_per_step = 1},
    {.name = "batches of threads", .step = make_threads, .pauses_per_step = 1},
    {.name = "forks", .step = fork_and_exit, .pauses_per_step = 4},
    {.name = "execs", .step = fork_and_exec, .pauses_per_step = 8},
    {.name = "spawns", .step = spawn, .pauses_per_step = 8},
    {.name = "failed execs", .step = fail_to_exec, .pauses_per_step = 16},
    {.name = "dlopens", .step = load_and_unload, .pauses_per_step = 1},
    {.name = "mappings", .step = map_and_unmap, .pauses_per_step = 1},
};

static void *repeat(void *argument)
{
    struct activity *activity = argument;
    do {
        activity->step();
        activity->steps++;
        doze(around(activity->pauses_per_step * MEAN_PAUSE_NS));
    } while (!resting);
    return NULL;
}

static void start_activities(void)
{
    resting = 0;
    for (size_t i = 0; i < LENGTH(activities); i++)
        CHECK(pthread_create(&activities[i].thread, NULL, repeat, &activities[i]) == 0);
}

static void come_to_rest(void)
{
    resting = 1;
    for (size_t i = 0; i < LENGTH(activities); i++)
        CHECK(pthread_join(activities[i].thread, NULL) == 0);
    malloc_trim(0);
    printf("at rest after");
    for (size_t i = 0; i < LENGTH(activities); i++)
        printf("%s %ld %s", i ? "," : "", activities[i].steps, activities[i].name);
    printf("\n");
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    plugin_path = argv[1];
    /* How many arenas glibc makes depends on chance, and each would count as growth. */
    CHECK(mallopt(M_ARENA_MAX, 2) == 1);
    CHECK(setvbuf(stdout, NULL, _IOLBF, 0) == 0);
    puts("ready");
    while (getchar() != EOF) {
        start_activities();
        CHECK(getchar() != EOF);
        come_to_rest();
    }
    return EXIT_STATUS;
}
