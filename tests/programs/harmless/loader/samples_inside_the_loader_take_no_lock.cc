/* Threads load, unload, list modules, take backtraces and throw, all at once. */
#include <execinfo.h>
#include <iconv.h>
#include <link.h>

#include <stdexcept>

#include "harmless/parts/plugins.h"

enum { ROUNDS = 150, FRAMES = 16 };

static char **plugins;

static void trace_and_throw()
{
    void *frames[FRAMES];
    CHECK(backtrace(frames, FRAMES) > 2);
    try {
        throw std::runtime_error("thrown");
    } catch (const std::exception &) {
        iconv_close(iconv_open("UTF-16", "KOI8-R"));
    }
}

static void *churn(void *unused)
{
    for (int round = 0; round < ROUNDS; round++)
        call_through(plugins[round % 2], trace_and_throw);
    return unused;
}

static int work_under_lock(dl_phdr_info *, size_t, void *)
{
    at_first();
    return 1;
}

int main(int, char **argv)
{
    plugins = argv + 1;
    pthread_t other = start_thread(churn);
    dl_iterate_phdr(work_under_lock, nullptr);
    churn(nullptr);
    join(other);
}
