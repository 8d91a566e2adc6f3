/* Calls its own code through the C library, while a second thread sleeps from start to end. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { NUMBERS = 20000, WORK_CLOCKS = CLOCKS_PER_SEC / 2 };

static void *doze(void *unused)
{
    pause();
    return unused;
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

int main(void)
{
    static int numbers[NUMBERS];
    pthread_t thread;
    if (pthread_create(&thread, NULL, doze, NULL))
        return 1;
    while (clock() < WORK_CLOCKS) {
        for (int i = 0; i < NUMBERS; i++)
            numbers[i] = rand();
        qsort(numbers, NUMBERS, sizeof *numbers, compare);
    }
    return 0;
}
