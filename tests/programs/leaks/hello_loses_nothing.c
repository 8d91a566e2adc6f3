/* Leaves only what libc keeps for itself. */
#include <locale.h>
#include <stdio.h>
#include <time.h>

int main(void)
{
    time_t now = time(NULL);
    setlocale(LC_ALL, "C.UTF-8");
    printf("hello %d\n", localtime(&now)->tm_year > 0);
    return 0;
}
