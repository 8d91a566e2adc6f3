/* LeakSanitizer for a program that was not linked with it. Preloaded alone, it starts only at the
 * first malloc, and a call of signal() before that crashes. */
#include <stdlib.h>

__attribute__((constructor)) static void start(void)
{
    void *volatile block = malloc(1);
    free(block);
}
