#include "sampler/tasks.h"

#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>

int tasks_open(struct tasks *tasks, int count)
{
    *tasks = (struct tasks){.items = calloc((size_t)count + 1, sizeof *tasks->items)};
    if (!tasks->items)
        return -1;
    tasks->count = count;
    for (int i = 0; i <= count; i++)
        tasks->items[i].id = tasks->items[i].status = -1;
    return 0;
}

void tasks_close(struct tasks *tasks)
{
    free(tasks->items);
    *tasks = (struct tasks){0};
}

struct task *tasks_find(struct tasks *tasks, int local_task)
{
    if (tasks->count == 1)
        return tasks->items;
    return &tasks->items[local_task >= 0 && local_task < tasks->count ? local_task : tasks->count];
}

struct usage tasks_reap(struct tasks *tasks, const struct message *message)
{
    struct usage used = message->reaped;
    usage_raise(&used, &tasks->reaped);
    usage_add(&used, &tasks->reaped, -1);
    usage_add(&tasks->reaped, &used, 1);
    tasks->largest_bytes = fmax(tasks->largest_bytes, message->largest_bytes);
    struct task *task = tasks_find(tasks, message->local_task);
    if (message->local_task >= 0 && !task->ended) {
        task->ended = true;
        task->status = message->status;
        tasks->ended++;
    }
    return used;
}

int tasks_status(const struct tasks *tasks)
{
    int worst = -1;
    for (int i = 0; i < tasks->count; i++)
        if (tasks->items[i].status > worst)
            worst = tasks->items[i].status;
    return worst;
}

void tasks_snapshot(const struct tasks *tasks, struct rows *rows)
{
    rows_begin(rows, "task",
               "task,program,cpu_user_s,cpu_system_s,io_wait_s,memory_bytes_max,swap_bytes_max,"
               "read_bytes,write_bytes,read_calls,write_calls,exit_code,signal");
    for (const struct task *task = tasks->items; task < tasks->items + tasks->count; task++) {
        if (!task->pid)
            continue;
        bool was_seen = task->memory_peak_bytes > 0;
        rows_number(rows, task->id);
        rows_text(rows, task->program);
        rows_number(rows, task->total.of[USAGE_USER_S]);
        rows_number(rows, task->total.of[USAGE_SYSTEM_S]);
        rows_number(rows, task->io_wait_s);
        rows_number(rows, was_seen ? task->memory_peak_bytes : NAN);
        rows_number(rows, was_seen ? task->swap_peak_bytes : NAN);
        for (int kind = USAGE_READ_BYTES; kind <= USAGE_WRITE_CALLS; kind++)
            rows_number(rows, task->total.of[kind]);
        int status = task->status;
        rows_number(rows, task->ended && WIFEXITED(status) ? WEXITSTATUS(status) : NAN);
        rows_number(rows, task->ended && WIFSIGNALED(status) ? WTERMSIG(status) : NAN);
    }
}
