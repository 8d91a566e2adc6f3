/* libc's frames, which keep no frame pointer, lie between two of the program's. */
#include "stacks/leaf.h"

FRAME int compare(const void *left, const void *right)
{
    leaf();
    return *(const int *)left - *(const int *)right;
}

FRAME void sort(void)
{
    int pair[] = {2, 1};
    qsort(pair, LENGTH(pair), sizeof pair[0], compare);
}

int main(void)
{
    sort();
    return 0;
}
