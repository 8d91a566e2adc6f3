#include "base/listing.h"

#include <dirent.h>
#include <fcntl.h>

#include "base/sys.h"

enum { LISTING_BYTES = 4096 };

bool listing_walk(const char *path, listing_visitor *visit, void *context)
{
    _Alignas(struct dirent64) char listing[LISTING_BYTES] = {0};
    int fd = (int)sys(SYS_open, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    for (long length; (length = sys(SYS_getdents64, fd, listing, sizeof listing)) > 0;) {
        for (const char *next = listing; next < listing + length;) {
            const struct dirent64 *entry = (const struct dirent64 *)next;
            if (entry->d_name[0] != '.')
                visit(fd, entry->d_name, context);
            next += entry->d_reclen;
        }
    }
    sys_close(&fd);
    return true;
}
