#include "base/descriptor.h"

#include "base/sys.h"
#include "base/target.h"

int descriptor_borrow(int target_fd)
{
    int process_fd = (int)sys(SYS_pidfd_open, target.pid, 0);
    int copy = (int)sys(SYS_pidfd_getfd, process_fd, target_fd, 0);
    sys_close(&process_fd);
    return copy;
}
