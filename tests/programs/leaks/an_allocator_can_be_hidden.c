/* Allocates with the malloc that it was linked with, or with that of the library that is named. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { BLOCK_BYTES = 20000, MAPPING_BYTES = 4 << 20 };

int main(int argc, char **argv)
{
    void *(*allocate)(size_t) = malloc;
    if (argc > 1)
        allocate = dlsym(dlopen(argv[1], RTLD_NOW), "malloc");
    void *volatile block = allocate(BLOCK_BYTES);
    void *mapping =
        mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return !block || madvise(mapping, MAPPING_BYTES, MADV_DONTNEED) != 0;
}
