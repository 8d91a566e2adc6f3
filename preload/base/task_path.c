#include "base/task_path.h"

#include "base/text.h"

struct task_path task_path_of(int tid, const char *name)
{
    struct task_path path;
    text_format(path.text, sizeof path.text, "/proc/self/task/%d/%s", tid, name);
    return path;
}

struct task_path task_path_of_descriptor(int tid, const char *folder, int fd)
{
    struct task_path path;
    text_format(path.text, sizeof path.text, "/proc/self/task/%d/%s/%d", tid, folder, fd);
    return path;
}
