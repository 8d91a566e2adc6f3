/* Decides whether this process can be profiled, and starts everything in order. */
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/message.h"
#include "base/text.h"
#include "hooks/absent.h"
#include "hooks/allocation.h"
#include "hooks/api.h"
#include "hooks/environment.h"
#include "hooks/exit.h"
#include "hooks/foreign.h"
#include "hooks/hidden_allocator.h"
#include "hooks/image.h"
#include "hooks/interpreter.h"
#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "hooks/node.h"
#include "hooks/redirect.h"
#include "hooks/runtime.h"
#include "hooks/signals.h"
#include "hooks/thread_count.h"
#include "hooks/threads.h"
#include "hooks/tree.h"
#include "hooks/unwinder.h"
#include "sample/children.h"
#include "stream/definitions.h"
#include "stream/helper.h"
#include "stream/session.h"
#include "stream/task_status.h"
#include "wire/requirements.h"

extern void *__libc_stack_end;
PROF_EXPORT void __gmon_start__(void);
PROF_EXPORT const char *__asan_default_options(void);

/* What the loaded modules say about the process. */
struct survey {
    const char *obstacle;
    const char *shim_path;
};

static bool survey_image(const struct image *image, void *context)
{
    static const char *const sanitizer_entries[] = {SANITIZER_ENTRIES};
    struct survey *survey = context;
    for (size_t i = 0; i < LENGTH_OF(sanitizer_entries); i++) {
        if (image_function(image, sanitizer_entries[i]))
            survey->obstacle = "it is built with a sanitizer; profile a build without -fsanitize";
    }
    if (strstr(image->info.dlpi_name, "/vgpreload_core"))
        survey->obstacle = "it is running under valgrind; run it directly";
    if (image_contains(image, (uintptr_t)&next))
        survey->shim_path = image->info.dlpi_name;
    if (image_function(image, "gnu_get_libc_version"))
        thread_count_init(image);
    clock_reader *vdso_clock = image_function_address(image, "__vdso_clock_gettime");
    if (vdso_clock)
        clock_use_vdso(vdso_clock);
    return true;
}

static bool kernel_is_too_old(void)
{
    struct utsname names = {0};
    const char *release = names.release;
    sys(SYS_uname, &names);
    uint64_t major = text_read_decimal(&release);
    release++;
    return major < REQUIRED_KERNEL_MAJOR ||
           (major == REQUIRED_KERNEL_MAJOR && text_read_decimal(&release) < REQUIRED_KERNEL_MINOR);
}

static bool start_samplers(uintptr_t first_sp, const char *shim_path)
{
    static const char *const heap_words[] = {
        [WIRE_HEAP_OFF] = "not watched",
        [WIRE_HEAP_AUTO] = "sampled at a rate that adapts",
        [WIRE_HEAP_EXACT] = "counted exactly",
        [WIRE_HEAP_FIXED] = "sampled at a fixed rate",
    };
    const struct settings *settings = &target.settings;
    uintptr_t allocator_address = 0;
    bool sees_heap = settings->heap_mode != WIRE_HEAP_OFF && redirect_allocator(&allocator_address);
    if (!unwinder_init(first_sp, allocator_address, shim_path) || !cpu_init() || !children_init() ||
        !definitions_init() ||
        !heap_init(sees_heap ? settings->heap_mode : WIRE_HEAP_OFF, settings->heap_mean_bytes))
        return false;
    message_debug("the heap is %s", heap_words[heap_mode()]);
    runtime_find();
    hidden_allocator_find();
    interpreter_find();
    signal_handler_init();
    return threads_init(first_sp);
}

/* A filter that an ancestor installed may kill on any call that the loader did not need. But a
 * process that starts a tree of its own is profiled all the same: the user asked for it. */
static struct tree read_surroundings(uintptr_t first_sp, uint64_t seccomp_filters)
{
    target.has_seccomp_filter = seccomp_filters > 0;
    target.is_sandboxed = tree_variable_predates_filters(seccomp_filters);
    environment_read(first_sp);
    struct tree tree = tree_variable_read();
    target.is_sandboxed = target.is_sandboxed && tree.inherited;
    if (!target.is_sandboxed || target.settings.debug)
        message_init();
    /* Only the first process complains, or a build would repeat the line a thousand times. */
    if (!tree.inherited)
        environment_report_bad_settings();
    return tree;
}

static struct survey survey_process(void)
{
    struct survey survey = {.shim_path = ""};
    images_walk(survey_image, &survey);
    if (kernel_is_too_old())
        survey.obstacle = "Linux " REQUIRED_KERNEL " or later is needed";
    if (sys(SYS_gettid) != sys(SYS_getpid))
        survey.obstacle = "the shim was loaded late; start the program with LD_PRELOAD";
    return survey;
}

static void give_up(const char *obstacle)
{
    heap_stop();
    message_say("not profiling %s: %s", target.name, obstacle);
}

static void start(void)
{
    bool is_foreign = foreign_libc_is_loaded();
    uintptr_t first_sp = is_foreign ? 0 : (uintptr_t)__libc_stack_end;
    next_resolve();
    absent_withdraw_hooks();
    uint64_t seccomp_filters = task_status_number("Seccomp_filters");
    struct tree tree = read_surroundings(first_sp, seccomp_filters);
    if (target.is_sandboxed) {
        message_debug("not profiling %s: a seccomp filter was installed for it", target.name);
        return;
    }
    if (getauxval(AT_SECURE))
        return;
    struct survey survey = survey_process();
    if (survey.obstacle) {
        give_up(survey.obstacle);
        return;
    }
    target.first_uid = (uint32_t)sys(SYS_geteuid);
    bool has_begun = target_begin();
    if (has_begun && tree_is_passed_over(tree, seccomp_filters, survey.shim_path))
        return;
    if (has_begun && is_foreign) {
        tree_join(tree, seccomp_filters, survey.shim_path);
        foreign_announce();
        *target.known = false;
        heap_stop();
        (target.starts_tree ? message_say : message_debug)(
            "not profiling %s: it is not linked with glibc; run a build that is", target.name);
        return;
    }
    if (!has_begun || !start_samplers(first_sp, survey.shim_path)) {
        give_up("there is no memory for the profiler; raise `ulimit -v`");
        return;
    }
    tree_join(tree, seccomp_filters, survey.shim_path);
    lifecycle_init();
    exit_init();
    node_prepare_perf_map();
    session_prepare();
    helper_start();
    api_init();
}

static void start_once(void)
{
    static bool tried;
    /* A library that needs no libc can come before it. */
    if (tried || !environ)
        return;
    tried = true;
    int saved_errno = errno;
    inside_shim = true;
    start();
    inside_shim = false;
    allocation_set_started();
    errno = saved_errno;
}

__attribute__((constructor)) static void finish_start(void)
{
    start_once();
    if (!foreign_libc_is_loaded())
        node_set_flags();
}

/* A preloaded library's constructor runs after those of the program's libraries, whose threads and
 * allocations would be missed. But each library calls this, if it exists, before its own. */
void __gmon_start__(void)
{
    start_once();
}

/* AddressSanitizer would refuse to run with any library preloaded ahead of it. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
