/* Every way of counting gives the number of threads that the program made. With nine, the kernel's
 * count has one digit more than the right one. */
#include <dirent.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "harmless/witness.h"

using std::string;

enum { TEXT_BYTES = 8192, FIELDS_FROM_NAME_TO_COUNT = 18, MOST_THREADS = 10 };

static int threads = 1;

static void check_text(const string &text)
{
    CHECK(text.back() == '\n' && text.find("\n\n") == string::npos);
    size_t at = text.rfind(')');
    string wanted = std::to_string(threads);
    if (text.rfind("Name:", 0) == 0) {
        CHECK(text.find("\nThreads:\t" + wanted + "\nSigQ:\t") != string::npos);
        return;
    }
    for (int field = 0; field < FIELDS_FROM_NAME_TO_COUNT; field++)
        at = text.find(' ', at) + 1;
    CHECK(text.compare(at, wanted.size() + 2, wanted + " 0") == 0);
}

static string read_all(int fd, size_t step_bytes, bool by_offset)
{
    char buffer[TEXT_BYTES];
    string text;
    for (ssize_t length; (length = by_offset ? pread(fd, buffer, step_bytes, (off_t)text.size())
                                             : read(fd, buffer, step_bytes)) > 0;)
        text.append(buffer, (size_t)length);
    return text;
}

static void check_descriptor(int fd)
{
    for (size_t step_bytes : {1, 100, 1024, (int)TEXT_BYTES}) {
        check_text(read_all(fd, step_bytes, true));
        CHECK(lseek(fd, 0, SEEK_SET) == 0);
        check_text(read_all(fd, step_bytes, false));
    }
}

static void check_stream(FILE *stream)
{
    char buffer[TEXT_BYTES];
    rewind(stream);
    check_text(string(buffer, fread(buffer, 1, sizeof buffer, stream)));
}

static void check_file(const string &folder, const char *name)
{
    string path = folder + "/" + name;
    int folder_fd = open(folder.c_str(), O_RDONLY);
    int fd = openat(folder_fd, name, O_RDONLY);
    int copy = dup(fd);
    check_descriptor(copy);
    for (FILE *stream : {fopen(path.c_str(), "r"), fdopen(fd, "r")}) {
        check_stream(stream);
        CHECK(fclose(stream) == 0);
    }
    std::stringstream text;
    text << std::ifstream(path).rdbuf();
    check_text(text.str());
    CHECK(close(copy) == 0 && close(folder_fd) == 0);
}

static void check_links(const string &folder, int task_fd)
{
    struct stat status;
    struct statx extended;
    nlink_t links = (nlink_t)threads + 2;
    int folder_fd = open(folder.c_str(), O_RDONLY);
    CHECK(stat((folder + "/task").c_str(), &status) == 0 && status.st_nlink == links);
    CHECK(fstatat(folder_fd, "task/", &status, 0) == 0 && status.st_nlink == links);
    CHECK(fstat(task_fd, &status) == 0 && status.st_nlink == links);
    CHECK(statx(task_fd, ".", 0, STATX_NLINK, &extended) == 0 && extended.stx_nlink == links);
    CHECK(syscall(SYS_statx, folder_fd, "task", 0, STATX_NLINK, &extended) == 0);
    CHECK(extended.stx_nlink == links && close(folder_fd) == 0);
}

static void check_entries(const string &path, int task_fd)
{
    struct dirent **entries;
    int count = scandir(path.c_str(), &entries, NULL, alphasort);
    CHECK(count == threads + 2);
    while (count > 0)
        free(entries[--count]);
    free(entries);
    CHECK(std::distance(std::filesystem::directory_iterator(path), {}) == threads);
    alignas(struct dirent64) char one_entry[offsetof(struct dirent64, d_name) + 16];
    while (getdents64(task_fd, one_entry, sizeof one_entry) > 0)
        count++;
    CHECK(count == threads + 2);
}

static void check_every_way(void)
{
    string by_pid = "/proc/" + std::to_string(getpid());
    for (const string &folder : {string("/proc/self"), by_pid}) {
        int task_fd = open((folder + "/task").c_str(), O_RDONLY);
        check_links(folder, task_fd);
        check_entries(folder + "/task", task_fd);
        CHECK(close(task_fd) == 0);
    }
    for (const string &folder : {string("/proc/self"), string("/proc/thread-self"), by_pid,
                                 by_pid + "/task/" + std::to_string(getpid())}) {
        check_file(folder, "stat");
        check_file(folder, "status");
    }
}

/* The descriptor was last one of the kernel's files, and the path looks like one. */
static void check_own_file_is_unchanged(void)
{
    const string text = "Name:\tmine\nThreads:\t5\nSigQ:\t0/1\n";
    CHECK(close(open("/proc/self/status", O_RDONLY)) == 0 && mkdir("self", S_IRWXU) == 0);
    int fd = open("self/status", O_RDWR | O_CREAT, S_IRWXU);
    CHECK(write(fd, text.data(), text.size()) == (ssize_t)text.size());
    CHECK(read_all(fd, TEXT_BYTES, true) == text);
}

static void check_bad_pointers(int fd)
{
    char *volatile bad = (char *)sizeof(void *);
    struct stat status;
    CHECK(open(bad, O_RDONLY) == -1 && errno == EFAULT);
    CHECK(!fopen(bad, "r") && errno == EFAULT);
    CHECK(stat(bad, &status) == -1 && errno == EFAULT);
    CHECK(stat("/proc/self/task", (struct stat *)bad) == -1 && errno == EFAULT);
    CHECK(pread(fd, bad, TEXT_BYTES, 0) == -1 && errno == EFAULT);
}

static void *stay(void *unused)
{
    pause();
    return unused;
}

int main()
{
    int kept_fd = open("/proc/self/stat", O_RDONLY);
    FILE *kept_stream = fopen("/proc/self/status", "r");
    CHECK(run_in_child(check_every_way) == 0);
    for (; threads <= MOST_THREADS; threads++) {
        check_descriptor(kept_fd);
        check_stream(kept_stream);
        if (threads == 1 || threads == MOST_THREADS - 1)
            check_every_way();
        start_thread(stay);
    }
    check_own_file_is_unchanged();
    check_bad_pointers(kept_fd);
    spin_and_allocate();
    SAY("samples main");
}
