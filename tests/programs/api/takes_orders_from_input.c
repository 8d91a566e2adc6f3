/* Each line of input names a phase, by its first letter, and is echoed when that is over. */
#include "phase.h"

PHASE(first, 100)
PHASE(second, 100)
PHASE(third, 100)

int main(void)
{
    char line[BUFSIZ];
    while (puts("ready") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) {
        prof_flush();
        (*line == 'f' ? first : *line == 's' ? second : third)();
        printf("did %s", line);
    }
    return 0;
}
