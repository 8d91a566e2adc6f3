#include "store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "recording/encoder.h"

#define VERSION_FILE "version"
#define VERSION_PREFIX "prof store "
#define JOURNAL_FOLDER "journals"
#define SLICE_FOLDER "slices"
#define FILE_SUFFIX ".prof"
#define MINUTE_US (INT64_C(60) * SECOND_US)
#define HOUR_US (60 * MINUTE_US)

enum { LINE_BYTES = 64 };

const struct store_level_rules store_levels[STORE_LEVELS] = {
    [STORE_JOURNAL] = {MINUTE_US, SECOND_US, 0, 0},
    [STORE_MINUTE] = {MINUTE_US, SECOND_US, 3 * HOUR_US, 1 << 18},
    [STORE_TEN_MINUTES] = {10 * MINUTE_US, 10 * (int64_t)SECOND_US, 48 * HOUR_US, 1 << 15},
    [STORE_HOUR] = {HOUR_US, MINUTE_US, 14 * (24 * HOUR_US), 1 << 15},
    [STORE_SIX_HOURS] = {6 * HOUR_US, 5 * MINUTE_US, 0, 1 << 16},
};

bool store_fail(struct error *error, const char *action, const char *path)
{
    int cause = errno;
    error_set(error, "cannot %s %s: %s", action, path, strerror(cause));
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        return error_advise(error, "Make room on the disk, or lower --max-size.");
    if (cause == EMFILE || cause == ENFILE)
        return error_advise(error, "Raise the limit on open files, with `ulimit -n`.");
    return error_advise(error, "Check its owner and mode, or name another --store.");
}

char *store_folder_usual(void)
{
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (state && state[0] == '/')
        return memory_format("%s/prof/store", state);
    return home && home[0] == '/' ? memory_format("%s/.local/state/prof/store", home) : NULL;
}

static int open_version(const char *folder, int flags)
{
    char *path = memory_format("%s/" VERSION_FILE, folder);
    int descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, DEFFILEMODE);
    free(path);
    return descriptor;
}

bool store_folder_check(const char *folder, struct error *error)
{
    int descriptor = open_version(folder, O_RDONLY);
    if (descriptor < 0 && errno != ENOENT && errno != ENOTDIR)
        return store_fail(error, "open the store", folder);
    char line[LINE_BYTES] = "";
    bool is_read = descriptor >= 0 && read(descriptor, line, sizeof line - 1) > 0;
    if (descriptor >= 0)
        close(descriptor);
    if (!is_read || !string_starts_with(line, VERSION_PREFIX)) {
        error_set(error, "%s is not a store", folder);
        return error_advise(error, "Name the folder that `prof serve` printed; it makes a store "
                                   "only in a new or empty folder.");
    }
    long version = strtol(line + strlen(VERSION_PREFIX), NULL, DECIMAL);
    if (version <= STORE_VERSION)
        return true;
    error_set(error, "%s is from a newer version of prof (store %ld; this one reads store %d)",
              folder, version, STORE_VERSION);
    return error_advise(error, "Upgrade prof, or name another --store.");
}

static bool is_empty(const char *folder)
{
    DIR *listing = opendir(folder);
    bool is_used = !listing;
    for (struct dirent *entry; !is_used && (entry = readdir(listing));)
        is_used = entry->d_name[0] != '.' && strcmp(entry->d_name, "lost+found") != 0;
    if (listing)
        closedir(listing);
    return !is_used;
}

static bool make_folders(const char *folder)
{
    char *path = memory_format("%s/", folder);
    bool ok = true;
    for (char *slash = path; ok && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        ok = mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST;
        *slash = '/';
    }
    free(path);
    return ok;
}

/* The folders alone decide who may read, so that a change of --group covers old files too. */
static bool guard(const char *path, gid_t group)
{
    if (group == STORE_NO_GROUP)
        return chmod(path, S_IRWXU) == 0 || errno == EPERM;
    return chown(path, (uid_t)-1, group) == 0 &&
           chmod(path, S_IRWXU | S_IRGRP | S_IXGRP | S_ISGID) == 0;
}

static bool furnish(const char *folder, gid_t group, int lock, struct error *error)
{
    struct stat status;
    if (fstat(lock, &status) == 0 && !status.st_size &&
        (dprintf(lock, VERSION_PREFIX "%d\n", STORE_VERSION) < 0 || fsync(lock) != 0))
        return store_fail(error, "write to the store", folder);
    if (!store_folder_check(folder, error))
        return false;
    if (group != STORE_NO_GROUP &&
        (fchown(lock, (uid_t)-1, group) != 0 || fchmod(lock, S_IRUSR | S_IWUSR | S_IRGRP) != 0))
        return store_fail(error, "give the group the store", folder);
    static const char *const parts[] = {".", JOURNAL_FOLDER, SLICE_FOLDER};
    bool ok = true;
    for (size_t i = 0; ok && i < LENGTH_OF(parts); i++) {
        char *path = memory_format("%s/%s", folder, parts[i]);
        ok = (make_folders(path) && guard(path, group)) || store_fail(error, "set up", path);
        free(path);
    }
    return ok;
}

int store_folder_claim(const char *folder, gid_t group, struct error *error)
{
    int lock =
        make_folders(folder) ? open_version(folder, O_RDWR | (is_empty(folder) ? O_CREAT : 0)) : -1;
    if (lock < 0) {
        if (errno != ENOENT || store_folder_check(folder, error))
            store_fail(error, "make a store in", folder);
        return -1;
    }
    if (fcntl(lock, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0) {
        error_set(error, "another `prof serve` is using the store %s", folder);
        error_advise(error, "Stop it, or name another --store.");
    } else if (furnish(folder, group, lock, error)) {
        return lock;
    }
    close(lock);
    return -1;
}

bool store_folder_is_served(const char *folder)
{
    int descriptor = open_version(folder, O_RDONLY);
    if (descriptor < 0)
        return false;
    struct flock holder = {.l_type = F_RDLCK};
    bool is_locked = fcntl(descriptor, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
    close(descriptor);
    return is_locked;
}

static bool parse_name(const char *name, struct store_file *file)
{
    char *end;
    file->start_us = strtoll(name, &end, DECIMAL);
    if (*end != '-' || file->start_us < 0 || file->start_us > INT64_MAX / 2)
        return false;
    file->id = strtoll(end + 1, &end, HEXADECIMAL);
    return strcmp(end, FILE_SUFFIX) == 0;
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct store_file *first = left;
    const struct store_file *second = right;
    int order = COMPARE(second->start_us, first->start_us);
    return order ? order : COMPARE(first->id, second->id);
}

void store_files_sort(struct store_files *files)
{
    array_sort(&files->list, compare_newest_first);
}

bool store_folder_list(const char *folder, bool of_journals, struct store_files *files,
                       struct error *error)
{
    char *path = memory_format("%s/%s", folder, of_journals ? JOURNAL_FOLDER : SLICE_FOLDER);
    DIR *listing = opendir(path);
    bool ok = listing || errno == ENOENT || store_fail(error, "list", path);
    free(path);
    files->list.count = 0;
    if (!listing)
        return ok;
    for (struct dirent *entry; (entry = readdir(listing));) {
        struct store_file file = {.level = of_journals ? STORE_JOURNAL : STORE_MINUTE};
        struct stat status;
        if (!parse_name(entry->d_name, &file) ||
            fstatat(dirfd(listing), entry->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode))
            continue;
        int64_t written_us = clock_us_of(status.st_mtim);
        file.end_us =
            greater(file.start_us, lesser(written_us, file.start_us + STORE_LONGEST_JOURNAL_US));
        file.size_bytes = status.st_size;
        array_push(&files->list, file);
    }
    closedir(listing);
    store_files_sort(files);
    return true;
}

int64_t store_new_id(void)
{
    return (int64_t)(encoder_start().stream_id >> 1);
}

char *store_file_path(const char *folder, const struct store_file *file)
{
    return memory_format("%s/%s/%" PRId64 "-%016" PRIx64 FILE_SUFFIX, folder,
                         file->level == STORE_JOURNAL ? JOURNAL_FOLDER : SLICE_FOLDER,
                         file->start_us, (uint64_t)file->id);
}

bool store_file_remove(const char *folder, const struct store_file *file)
{
    char *path = store_file_path(folder, file);
    bool is_gone = unlink(path) == 0 || errno == ENOENT;
    free(path);
    return is_gone;
}
