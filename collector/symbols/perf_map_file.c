#include "symbols/perf_map_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"

enum {
    MIB_BYTES = 1 << 20,
    BLOCK_BYTES = 1 << 16,
    EARLY_SLACK_US = 20000, /* Files are dated by a clock that moves only on the kernel's tick. */
    LATE_SLACK_US = 2000000 /* A runtime may write its map last, after the shim's last record. */
};

static void close_descriptor(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool is_of_its_time(const struct stat *status, const struct profile *profile,
                           const struct module *module)
{
    const struct process *process = &profile->processes.items[module->generator.process];
    double written_us = (double)status->st_mtim.tv_sec * SECOND_US +
                        (double)status->st_mtim.tv_nsec / MICROSECOND_NS;
    double end_unix_us = (double)process->program_start_unix_us +
                         (double)(process->end_us - process->program_start_us);
    return written_us + EARLY_SLACK_US >= (double)module->generator.start_unix_us &&
           (!process_is_gone(process) || written_us - LATE_SLACK_US <= end_unix_us);
}

/* Does not follow a link. */
static bool look_at_name(const struct root *root, const struct module *module, struct stat *status)
{
    int folder = root_find(root, WIRE_PERF_MAP_FOLDER);
    bool exists = folder >= 0 && fstatat(folder, module->name, status, AT_SYMLINK_NOFOLLOW) == 0;
    close_descriptor(&folder);
    return exists;
}

static bool is_open_on(const struct perf_map_file *file, const struct stat *named)
{
    struct stat held;
    return file->descriptor >= 0 && fstat(file->descriptor, &held) == 0 &&
           held.st_ino == named->st_ino && held.st_dev == named->st_dev;
}

enum map_trouble perf_map_file_open(struct perf_map_file *file, struct roots *roots,
                                    const struct module *module)
{
    if (file->descriptor >= 0)
        return MAP_FINE;
    if (!file->root)
        file->root = roots_of(roots, module->generator.process);
    struct stat status;
    if (!file->root || !look_at_name(file->root, module, &status))
        return MAP_MISSING;
    if (!S_ISREG(status.st_mode) || (status.st_uid != root_uid(file->root) && status.st_uid != 0))
        return MAP_UNTRUSTED;
    if (!is_of_its_time(&status, roots->profile, module))
        return MAP_OF_ANOTHER;
    file->descriptor = root_open(file->root, module->raw_path);
    if (is_open_on(file, &status))
        return MAP_FINE;
    close_descriptor(&file->descriptor);
    return MAP_MISSING;
}

void perf_map_file_rewind(struct perf_map_file *file)
{
    file->read_bytes = 0;
    perf_map_free(&file->map);
}

enum map_trouble perf_map_file_read(struct perf_map_file *file, struct roots *roots,
                                    const struct module *module)
{
    struct stat status;
    enum map_trouble trouble = perf_map_file_open(file, roots, module);
    if (trouble || fstat(file->descriptor, &status) != 0)
        return trouble ? trouble : MAP_MISSING;
    if (status.st_size > MAP_MAX_MIB * (off_t)MIB_BYTES)
        return MAP_TOO_LARGE;
    if ((uint64_t)status.st_size < file->read_bytes)
        perf_map_file_rewind(file);
    while (file->read_bytes < (uint64_t)status.st_size) {
        char block[BLOCK_BYTES];
        ssize_t length = pread(file->descriptor, block, sizeof block, (off_t)file->read_bytes);
        if (length <= 0)
            break;
        perf_map_add(&file->map, block, (size_t)length);
        file->read_bytes += (uint64_t)length;
    }
    return file->map.bad_line_count ? MAP_DAMAGED : MAP_FINE;
}

void perf_map_file_remove(const struct perf_map_file *file, const struct module *module)
{
    struct stat named;
    if (file->root && look_at_name(file->root, module, &named) && is_open_on(file, &named))
        root_unlink(file->root, module->raw_path);
}

void perf_map_file_close(struct perf_map_file *file)
{
    close_descriptor(&file->descriptor);
    perf_map_file_rewind(file);
}
