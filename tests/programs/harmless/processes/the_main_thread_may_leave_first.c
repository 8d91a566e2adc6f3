/* After pthread_exit in main, /proc/self/maps is empty, and the last thread ends the process. */
#include "harmless/parts/plugins.h"

static pthread_t main_thread;
static const char *plugin;

static void *outlive(void *unused)
{
    join(main_thread);
    call_through(plugin, in_thread);
    SAY("samples first_inner in_thread");
    CHECK(run_in_child(in_child) == 0);
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    plugin = argv[1];
    main_thread = pthread_self();
    start_thread(outlive);
    pthread_exit(NULL);
}
