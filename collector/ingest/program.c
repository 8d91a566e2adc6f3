#include "ingest/program.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/memory.h"
#include "symbols/elf_file.h"
#include "symbols/roots.h"

static bool is_runnable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *program_find(const char *name)
{
    if (strchr(name, '/'))
        return is_runnable(name) ? memory_copy_string(name) : NULL;
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        char *path = memory_format("%.*s%s%s", length, folder, length ? "/" : "", name);
        if (is_runnable(path))
            return path;
        free(path);
        folder += length;
        if (!*folder)
            return NULL;
    }
}

static bool gains_privileges(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
            (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
            (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

static enum obstacle obstacle_in(Elf *elf)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64 ||
        gelf_getclass(elf) != ELFCLASS64)
        return OBSTACLE_FOREIGN;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_INTERP)
            continue;
        const Elf_Data *loader =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
        bool is_musl =
            loader && memmem(loader->d_buf, loader->d_size, "ld-musl", strlen("ld-musl"));
        return is_musl ? OBSTACLE_FOREIGN : OBSTACLE_NONE;
    }
    return OBSTACLE_STATIC;
}

enum obstacle program_obstacle(const char *path)
{
    struct elf_file file;
    if (!path)
        return OBSTACLE_NONE;
    if (gains_privileges(path))
        return OBSTACLE_SETUID;
    if (!elf_file_open(&file, path))
        return OBSTACLE_NONE;
    enum obstacle obstacle = obstacle_in(file.elf);
    elf_file_close(&file);
    return obstacle;
}

static bool may_look_at(const struct profile *profile, const char *path)
{
    if (!profile->sender_uid)
        return true;
    int descriptor = roots_open_for_all(profile, path);
    return descriptor >= 0 && close(descriptor) == 0;
}

void program_explain_unprofiled(struct profile *profile)
{
    struct map by_path = {0};
    for (size_t i = 1; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];
        if (process->obstacle != OBSTACLE_UNKNOWN)
            continue;
        uint32_t *obstacle = map_at(&by_path, (uintptr_t)process->raw_program, 0);
        if (*obstacle == MAP_ABSENT) {
            char *path = program_find(process->raw_program);
            *obstacle = path && may_look_at(profile, path) ? program_obstacle(path) : OBSTACLE_NONE;
            free(path);
        }
        if (*obstacle)
            process->obstacle = *obstacle;
    }
    map_free(&by_path);
}
