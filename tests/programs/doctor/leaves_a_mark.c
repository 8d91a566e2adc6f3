/* As a program or as a library, makes the file "ran" before anything else. */
#include <fcntl.h>

__attribute__((constructor)) static void leave_mark(void)
{
    creat("ran", 0600);
}

int main(void)
{
    return 0;
}
