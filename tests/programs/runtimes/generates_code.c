/* Runs a loop that it wrote at a fixed address, as a JIT would.
 * With no argument it writes no perf map. With one, it lists the loop under that name. With two, it
 * goes on until someone has read the map, and then gives the same memory to a second name. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { ADDRESS = 0x70000000, CODE_BYTES = 0x1000, PAUSES = 50, ROUNDS = 1000, PATH_BYTES = 64 };
enum { RUN_TICKS = CLOCKS_PER_SEC / 5 };

typedef void loop(int rounds);

static loop *generate(unsigned char *code)
{
    static const unsigned char enter[] = {0x55, 0x48, 0x89, 0xe5}; /* push rbp; mov rbp, rsp */
    static const unsigned char pause[] = {0xf3, 0x90};
    /* dec edi; jnz to the first pause; pop rbp; ret */
    static const unsigned char leave[] = {0xff, 0xcf, 0x75, 256 - 2 * PAUSES - 4, 0x5d, 0xc3};
    unsigned char *next = mempcpy(code, enter, sizeof enter);
    for (int i = 0; i < PAUSES; i++)
        next = mempcpy(next, pause, sizeof pause);
    memcpy(next, leave, sizeof leave);
    return (loop *)code;
}

__attribute__((noinline)) static void run_generated(loop *code)
{
    for (clock_t end = clock() + RUN_TICKS; clock() < end;)
        code(ROUNDS);
}

int main(int count, char **names)
{
    unsigned char *code = mmap((void *)ADDRESS, CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    int map = count > 1 ? open(path, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR) : -1;
    int reads = inotify_init1(IN_NONBLOCK);
    inotify_add_watch(reads, path, IN_ACCESS);
    printf("%d\n", getpid());
    if (count > 1)
        dprintf(map, "%x %x %s\n", ADDRESS, CODE_BYTES, names[1]);
    struct inotify_event event;
    do
        run_generated(generate(code));
    while (count > 2 && read(reads, &event, sizeof event) < 0);
    if (count > 2) {
        dprintf(map, "%x %x %s\n", ADDRESS, CODE_BYTES, names[2]);
        run_generated(generate(code + CODE_BYTES / 2));
    }
    return 0;
}
