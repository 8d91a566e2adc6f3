/* Keeps a block under labels, and uses more labels than the shim can name at once. Says "ready",
 * and at the next byte of input keeps a block under the labels that it has been in since, and one
 * under new ones. */
#include "prof.h"
#include "target.h"
#include <pthread.h>

enum { PASSING_LABELS = 10000, BYTES = 1 << 20, NAME_BYTES = 16 };

FRAME void keep(void)
{
    USE(malloc(BYTES));
}

static void enter(const char *name)
{
    prof_span_begin(name);
    prof_tag("customer", name);
}

static void leave(void)
{
    prof_tag("customer", NULL);
    prof_span_end();
}

static void *pass_through_labels(void *unused)
{
    for (int number = 0; number < PASSING_LABELS; number++) {
        char name[NAME_BYTES];
        snprintf(name, sizeof name, "%d", number);
        enter(name);
        leave();
    }
    return unused;
}

static void say_and_wait(const char *word)
{
    puts(word);
    fflush(stdout);
    getchar();
}

int main(void)
{
    enter("early");
    keep();
    leave();
    enter("held");
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, pass_through_labels, NULL) == 0);
    pthread_join(thread, NULL);
    say_and_wait("ready");
    keep();
    leave();
    enter("late");
    keep();
    say_and_wait("done");
}
