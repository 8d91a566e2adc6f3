/* The program sees only its own descriptors, and nothing lands in a file that takes them all. */
#include <sys/mman.h>
#include <sys/stat.h>

#include "harmless/witness.h"

enum { DESCRIPTORS = 200 };

int main(void)
{
    struct stat status;
    for (int fd = 0; fd < DESCRIPTORS; fd++) {
        if (fcntl(fd, F_GETFD) >= 0)
            dprintf(STDOUT_FILENO, "open %d\n", fd);
    }
    closefrom(STDERR_FILENO);
    at_first();
    int file = memfd_create("own", 0);
    CHECK(file == STDERR_FILENO);
    for (int fd = file + 1; fd < DESCRIPTORS; fd++)
        CHECK(dup2(file, fd) == fd);
    CHECK(run_in_child(in_child) == 0);
    at_last();
    CHECK(fstat(file, &status) == 0 && status.st_size == 0);
}
