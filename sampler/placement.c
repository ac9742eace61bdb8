#include "sampler/placement.h"

#include "sampler/file.h"

#include <math.h>

void placement_note(struct placement *placement, struct process *process, int cpu)
{
    placement->rank = process->rank;
    placement->program = process->program;
    placement->remote_share = process->remote_share;
    sched_getaffinity(placement->tid, sizeof placement->allowed, &placement->allowed);
    if (cpu < 0 || cpu >= CPU_SETSIZE)
        return;
    CPU_SET(cpu, &placement->seen);
    if (process->ran_on)
        CPU_SET(cpu, process->ran_on);

    /* A CPU that is not among the favourites takes the place of the least seen. */
    int slot = 0;
    for (int i = 0; i < PLACEMENT_FAVOURITES; i++) {
        if (placement->favourites[i].looks && placement->favourites[i].cpu == cpu) {
            slot = i;
            break;
        }
        if (placement->favourites[i].looks < placement->favourites[slot].looks)
            slot = i;
    }
    if (placement->favourites[slot].cpu != cpu)
        placement->favourites[slot].looks = 0;
    placement->favourites[slot].cpu = cpu;
    placement->favourites[slot].looks++;
    placement->looks++;
}

static void placement_write(const struct placement *placement, struct rows *rows)
{
    int best = 0;
    for (int i = 1; i < PLACEMENT_FAVOURITES; i++)
        if (placement->favourites[i].looks > placement->favourites[best].looks)
            best = i;
    double looks = placement->looks ? placement->looks : NAN;
    int allowed = CPU_COUNT(&placement->allowed);
    char list[256];
    rows_number(rows, placement->pid);
    rows_number(rows, placement->tid);
    rows_number(rows, placement->task->id >= 0 ? placement->task->id : NAN);
    rows_number(rows, placement->rank >= 0 ? placement->rank : NAN);
    rows_text(rows, placement->program ? placement->program->name : NULL);
    rows_number(rows, placement->start_s);
    rows_number(rows, placement->end_s);
    rows_number(rows, placement->cpu_s);
    rows_number(rows, placement->run_wait_s);
    rows_number(rows, placement->looks ? placement->favourites[best].cpu : NAN);
    rows_number(rows, placement->favourites[best].looks / looks);
    rows_text(rows, cpus_format(&placement->seen, list, sizeof list));
    rows_text(rows, allowed ? cpus_format(&placement->allowed, list, sizeof list) : NULL);
    rows_number(rows, allowed ? allowed : NAN);
    rows_number(rows, placement->remote_share);
}

void placements_snapshot(struct placement *const *placements, size_t count, struct rows *rows)
{
    rows_begin(rows, "thread",
               "pid,tid,task,rank,program,start_s,end_s,cpu_s,run_wait_s,cpu,cpu_share,cpus_seen,"
               "cpus_allowed,cpus_allowed_count,remote_memory_share");
    for (size_t i = 0; i < count; i++)
        placement_write(placements[i], rows);
}
