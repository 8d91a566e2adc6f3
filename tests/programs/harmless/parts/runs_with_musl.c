/* For musl. It uses what the shim has hooks for, prints what it can see of the shim, runs the
 * command in RUN if there is one, and exits with 7. */
#include <dlfcn.h>

#include "harmless/witness.h"

enum { STATUS = 7 };

extern void only_in_glibc(void) __asm__("__read_chk") __attribute__((weak));

static void on_signal(int number)
{
    (void)number;
    SAY("a signal arrived");
}

static void *allocate(void *unused)
{
    free(realloc(calloc(1, PAGE_BYTES), 1));
    free(aligned_alloc(PAGE_BYTES, PAGE_BYTES));
    spin();
    return unused;
}

int main(void)
{
    printf("loader's error: %d\n", dlerror() != NULL);
    printf("glibc's functions: %d %d\n", only_in_glibc != NULL, !!dlsym(RTLD_DEFAULT, "__open_2"));
    printf("first descriptor: %d\n", open("/dev/null", O_RDONLY));
    fflush(stdout);
    CHECK(signal(SIGURG, on_signal) == SIG_DFL && raise(SIGURG) == 0);
    join(start_thread(allocate));
    CHECK(run_in_child(spin) == 0);
    CHECK(!getenv("RUN") || system(getenv("RUN")) == 0);
    return STATUS;
}
