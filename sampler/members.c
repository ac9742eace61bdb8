#include "sampler/members.h"

#include "launch/clock.h"
#include "launch/options.h"
#include "sampler/file.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct stranger {
    pid_t pid;
    ino_t inode; /* differs when the pid is used again */
    bool seen;
    UT_hash_handle hh;
};

int members_task_of(const struct members *members, pid_t pid)
{
    static const char *const names[] = {SPOOL_VARIABLE, "SLURMD_NODENAME", "SLURM_STEP_ID"};
    size_t length = 0;
    char *environment = proc_load(members->proc, pid, "environ", &length);
    bool same = environment != NULL;
    for (size_t i = 0; same && i < sizeof names / sizeof *names; i++) {
        const char *theirs = proc_variable(environment, length, names[i]), *ours = getenv(names[i]);
        same = strcmp(theirs ? theirs : "", ours ? ours : "") == 0;
    }
    const char *local = same ? proc_variable(environment, length, "SLURM_LOCALID") : NULL;
    int task = local ? (int)fmin(fmax(text_number(local), -1), 1e6) : -1;
    free(environment);
    return task;
}

static bool is_users(int proc, pid_t pid)
{
    char name[16];
    struct stat owner;
    snprintf(name, sizeof name, "%d", pid);
    return fstatat(proc, name, &owner, 0) == 0 && owner.st_uid == getuid();
}

enum verdict {
    MEMBER,
    STRANGER,
    UNDECIDED
};

static enum verdict process_judge(const struct members *members, struct process *const *known,
                                  pid_t pid)
{
    struct proc_stat stat;
    if (pid == members->parent || pid == getpid() ||
        proc_parse_stat(proc_read(members->proc, pid, 0, "stat"), &stat) != 0)
        return STRANGER;
    struct process *parent;
    HASH_FIND_INT(*known, &stat.parent, parent);
    bool in_slurm = members->context->in_slurm;
    /* Under `profit run` the parent also adopts the orphans. slurmstepd has children of its own. */
    if (parent || (!in_slurm && stat.parent == members->parent))
        return MEMBER;
    double booted_s = clock_read_s(CLOCK_BOOTTIME) - clock_steady_s();
    if (stat.start_s + 0.02 < members->context->start_s + booted_s)
        return STRANGER;
    /* It may be a task that has yet to announce itself, or its parent may come later in the list.
     * With hidepid, the process that adopts orphans is never in it. */
    struct stranger *stranger;
    HASH_FIND_INT(members->strangers, &stat.parent, stranger);
    if (stat.parent == members->parent ||
        (!stranger && proc_read(members->proc, stat.parent, 0, "comm")[0]))
        return UNDECIDED;

    /* Only an orphan of the user's is left to ask about: its parent is then the system's. */
    bool is_orphan = is_users(members->proc, pid) && !is_users(members->proc, stat.parent);
    return in_slurm && is_orphan &&
                   (stat.session == members->parent || members_task_of(members, pid) >= 0)
               ? MEMBER
               : STRANGER;
}

static void stranger_remember(struct members *members, struct stranger *stranger, pid_t pid,
                              ino_t inode)
{
    if (!stranger && (stranger = calloc(1, sizeof *stranger))) {
        stranger->pid = pid;
        HASH_ADD_INT(members->strangers, pid, stranger);
        if (!HASH_TOOK(stranger)) {
            free(stranger);
            return;
        }
    }
    if (stranger) {
        stranger->inode = inode;
        stranger->seen = true;
    }
}

static void strangers_forget_gone(struct members *members)
{
    struct stranger *stranger, *next;
    HASH_ITER (hh, members->strangers, stranger, next) {
        if (stranger->seen) {
            stranger->seen = false;
            continue;
        }
        HASH_DEL(members->strangers, stranger); // NOLINT(clang-analyzer-unix.Malloc): uthash's own
        free(stranger);
    }
}

void members_find(struct members *members, struct process *const *known,
                  void (*add)(pid_t pid, void *), void *user)
{
    DIR *folder = folder_open(members->proc, ".");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        double number = text_number(entry->d_name);
        if (!(number > 0 && number < 1e9))
            continue;
        pid_t pid = (pid_t)number;
        struct process *process;
        struct stranger *stranger;
        HASH_FIND_INT(*known, &pid, process);
        if (process)
            continue;
        HASH_FIND_INT(members->strangers, &pid, stranger);
        enum verdict verdict = stranger && stranger->inode == entry->d_ino
                                   ? STRANGER
                                   : process_judge(members, known, pid);
        if (verdict == MEMBER)
            add(pid, user);
        else if (verdict == STRANGER)
            stranger_remember(members, stranger, pid, entry->d_ino);
    }
    closedir(folder);
    strangers_forget_gone(members);
}

void members_close(struct members *members)
{
    HASH_FREE_ALL(members->strangers);
}
