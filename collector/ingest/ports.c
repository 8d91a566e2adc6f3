#include "ingest/ports.h"

#include <dirent.h>
#include <string.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/proc_files.h"
#include "base/strings.h"

#define SOCKET_LINK "socket:["

enum { STATE_LISTENING = 0x0A };

/* Of a row of /proc/net/tcp, from 0. */
enum column { COLUMN_LOCAL_ADDRESS = 1, COLUMN_STATE = 3, COLUMN_INODE = 9 };

struct inodes {
    ARRAY(uint64_t) list;
};

static void add_sockets(struct inodes *sockets, pid_t pid)
{
    char *path = memory_format("/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    free(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *name = memory_format("fd/%s", entry->d_name);
        char *target = proc_link(pid, name);
        if (target && string_starts_with(target, SOCKET_LINK))
            array_push(&sockets->list, strtoull(target + strlen(SOCKET_LINK), NULL, DECIMAL));
        free(target);
        free(name);
    }
    closedir(folder);
}

static const char *column_of(const char *row, enum column column)
{
    row += strspn(row, " ");
    for (unsigned at = 0; at < column; at++) {
        row += strcspn(row, " \n");
        row += strspn(row, " ");
    }
    return row;
}

/* The table is that of prof's own network, since the load could reach no other. */
static void add_listeners(struct map *ports_by_inode, const char *table_path)
{
    struct text table = {0};
    proc_read_path(table_path, &table);
    for (const char *row = text_string(&table); (row = strchr(row, '\n')) && *++row;) {
        const char *port = strchr(column_of(row, COLUMN_LOCAL_ADDRESS), ':');
        if (!port || strtoul(column_of(row, COLUMN_STATE), NULL, HEXADECIMAL) != STATE_LISTENING)
            continue;
        uint64_t inode = strtoull(column_of(row, COLUMN_INODE), NULL, DECIMAL);
        *map_at(ports_by_inode, inode, 0) = (uint32_t)strtoul(port + 1, NULL, HEXADECIMAL);
    }
    text_free(&table);
}

unsigned ports_find_listening(const struct pids *pids)
{
    struct inodes sockets = {0};
    for (size_t i = 0; i < pids->list.count; i++)
        add_sockets(&sockets, pids->list.items[i]);
    struct map ports_by_inode = {0};
    if (sockets.list.count) {
        add_listeners(&ports_by_inode, "/proc/net/tcp");
        add_listeners(&ports_by_inode, "/proc/net/tcp6");
    }
    uint32_t port = MAP_ABSENT;
    for (size_t i = 0; i < sockets.list.count && port == MAP_ABSENT; i++)
        port = map_get(&ports_by_inode, sockets.list.items[i], 0);
    map_free(&ports_by_inode);
    array_free(&sockets.list);
    return port == MAP_ABSENT ? 0 : port;
}
