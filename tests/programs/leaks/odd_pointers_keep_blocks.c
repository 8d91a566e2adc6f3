/* Keeps a block in each unusual place, and loses one of 77 bytes. */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

#include "node.h"

static char *volatile interior;
static char *volatile last_word;
static _Thread_local void *volatile thread_local_block;
static void **volatile large;
static void **volatile mapped;

int main(void)
{
    pthread_key_t key;
    interior = (char *)node_new(100, NULL) + 50;
    last_word = (char *)node_new(24, NULL) + 16;
    thread_local_block = node_new(101, NULL);
    CHECK(pthread_key_create(&key, NULL) == 0 &&
          pthread_setspecific(key, node_new(102, NULL)) == 0);
    large = (void **)node_new(1 << 20, NULL);
    large[100000] = node_new(103, NULL);
    mapped = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapped[100000] = node_new(104, NULL);
    CHECK(setenv("PATH", "changed", 1) == 0 && putenv(strdup("HOME=elsewhere")) == 0);
    CHECK(dlopen("libm.so.6", RTLD_NOW));
    USE(node_new(77, NULL));
    return 0;
}
