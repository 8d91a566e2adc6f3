#include "analysis/group_names.h"

enum { MAX_GROUP_CHARACTERS = 120 };

uint32_t group_foreign_namespace(const struct profile *profile, const struct process *process)
{
    bool is_foreign = process->pid_namespace != profile->processes.items[1].pid_namespace;
    return is_foreign ? process->pid_namespace : 0;
}

char *group_name(const struct profile *profile, enum grouping group_by, const struct thread *thread)
{
    const struct process *process = &profile->processes.items[thread->process];
    struct text name = {0};
    if (group_by == GROUP_PROCESS)
        text_add_cut(&name, *process_label(process) ? process_label(process) : process->name,
                     MAX_GROUP_CHARACTERS);
    else
        text_add(&name, thread->tid ? thread->name : "[no thread]");
    bool is_of_thread = group_by != GROUP_PROCESS && thread->tid;
    uint32_t id = is_of_thread ? thread->tid : process->pid;
    bool is_inner = is_of_thread || process->pid == process->own_pid;
    uint32_t pid_namespace = is_inner ? group_foreign_namespace(profile, process) : 0;
    if (pid_namespace)
        text_format(&name, " (%u@%u)", id, pid_namespace);
    else if (id)
        text_format(&name, " (%u)", id);
    return text_take(&name);
}
