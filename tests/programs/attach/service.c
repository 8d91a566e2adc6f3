/* A service with one busy thread and one asleep. It obeys one letter at a time on stdin.
 * If PLUGIN is set, that library allocates at start-up and is unloaded. */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "target.h"

enum { TABLE_BYTES = 8 << 20, SCRATCH_BYTES = 100000, MAX_TIMER_ID = 4096, STATUS = 7 };

static void *volatile table;
static void *volatile plugin_table;

FRAME void load_table(void)
{
    table = malloc(TABLE_BYTES);
}

static void use_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    void *(*allocate)(size_t) = (void *(*)(size_t))dlsym(plugin, "plugin_allocate");
    plugin_table = allocate(TABLE_BYTES);
    CHECK(dlclose(plugin) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}

FRAME void churn(void)
{
    void *scratch = malloc(SCRATCH_BYTES);
    USE(scratch);
    free(scratch);
}

FRAME void leak(void)
{
    enum { BLOCKS = 100 };
    for (int i = 0; i < BLOCKS; i++)
        USE(malloc(SCRATCH_BYTES));
    puts("leaked");
}

FRAME void *work(void *unused)
{
    for (;;) {
        burn(around(10 * MILLISECOND_NS));
        churn();
        doze(around(10 * MILLISECOND_NS));
    }
    return unused;
}

FRAME void *rest(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void start_thread(void *(*run)(void *), const char *name)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, NULL) == 0 && pthread_setname_np(thread, name) == 0);
}

/* The program makes no timer of its own, so any that runs is the sampler's. */
static int64_t sampling_hz(void)
{
    for (int id = 0; id < MAX_TIMER_ID; id++) {
        struct itimerspec timer;
        if (syscall(SYS_timer_gettime, id, &timer) == 0 && timer.it_interval.tv_nsec)
            return (SECOND_NS + timer.it_interval.tv_nsec / 2) / timer.it_interval.tv_nsec;
    }
    return 0;
}

static void obey(int letter, char **arguments)
{
    if (letter == 'r')
        printf("rate %lld\n", (long long)sampling_hz());
    if (letter == 'l')
        leak();
    if (letter == 'u')
        printf("undumpable %d\n", prctl(PR_SET_DUMPABLE, 0));
    if (letter == 'e')
        CHECK(execvp(arguments[1], arguments + 1) == 0);
    if (letter == 'x')
        exit(STATUS);
}

int main(int count, char **arguments)
{
    (void)count;
    setvbuf(stdout, NULL, _IOLBF, 0);
    load_table();
    if (getenv("PLUGIN"))
        use_plugin(getenv("PLUGIN"));
    start_thread(work, "worker");
    start_thread(rest, "sleeper");
    printf("ready %d\n", getpid());
    for (char letter; read(STDIN_FILENO, &letter, 1) == 1;)
        obey(letter, arguments);
    rest(NULL);
}
