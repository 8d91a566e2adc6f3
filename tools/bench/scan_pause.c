/* A target for measuring a scan. It builds a list of the given size, loses a little, and keeps one
 * thread writing to the heap and mapping memory. On SIGUSR1 it prints the longest that the thread
 * was held up since the last time, and its highest resident memory. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

enum { NODE_BYTES = 248, LOSE_EVERY = 50, PAGE_BYTES = 4096, DECIMAL = 10, MIB = 1 << 20 };

struct node {
    struct node *next;
};

static struct node *volatile list;
static volatile sig_atomic_t is_asked;

static void ask(int number)
{
    is_asked = number;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void build(size_t size_bytes)
{
    for (size_t i = 0; i < size_bytes / NODE_BYTES; i++) {
        struct node *node = malloc(NODE_BYTES);
        node->next = list;
        list = node;
        if (i % LOSE_EVERY == 0)
            __asm__ volatile("" : : "r"(strdup("a block that nothing will point to")) : "memory");
    }
}

int main(int count, char **arguments)
{
    signal(SIGUSR1, ask);
    build(count > 1 ? strtoul(arguments[1], NULL, DECIMAL) * MIB : MIB);
    is_asked = 1;
    double longest_ms = 0;
    for (struct node *node = list;; node = node->next ? node->next : list) {
        double began_ms = now_ms();
        char *page = mmap(NULL, PAGE_BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        ((char *)node)[NODE_BYTES - 1] = *page = 1;
        munmap(page, PAGE_BYTES);
        double took_ms = now_ms() - began_ms;
        longest_ms = took_ms > longest_ms ? took_ms : longest_ms;
        if (is_asked) {
            struct rusage usage;
            getrusage(RUSAGE_SELF, &usage);
            dprintf(1, "longest pause %.1f ms, peak resident %ld KiB\n", longest_ms,
                    usage.ru_maxrss);
            is_asked = 0;
            longest_ms = 0;
        }
    }
}
