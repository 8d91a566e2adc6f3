/* Names a file in /proc of one of this process's threads. */
#ifndef PROF_BASE_TASK_PATH_H
#define PROF_BASE_TASK_PATH_H

enum { TASK_PATH_BYTES = 64 };

struct task_path {
    char text[TASK_PATH_BYTES];
};

struct task_path task_path_of(int tid, const char *name);
/* In one of its folders that has an entry for each descriptor. */
struct task_path task_path_of_descriptor(int tid, const char *folder, int fd);

#endif
