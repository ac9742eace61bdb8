#include "sampler/readers/channel.h"

#include "launch/clock.h"
#include "launch/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREAD_STACK_BYTES = 256 * 1024
};

struct thread_start {
    int socket;
    const struct source_table *table;
};

static void *thread_run(void *data)
{
    struct thread_start start = *(struct thread_start *)data;
    free(data);
    sources_serve(start.socket, start.table);
    close(start.socket);
    return NULL;
}

/* This and the next return an errno. */
static int thread_create(int socket, const struct source_table *table)
{
    struct thread_start *start = malloc(sizeof *start);
    if (!start)
        return ENOMEM;
    *start = (struct thread_start){socket, table};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    int failure = pthread_create(&thread, &attributes, thread_run, start);
    pthread_attr_destroy(&attributes);
    if (failure)
        free(start);
    return failure;
}

static int program_create(int socket, const char *name, pid_t *pid)
{
    struct path path = path_installed(PROFIT_LIBEXECDIR, name);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = posix_spawn_file_actions_adddup2(&actions, socket, PROGRAM_SOCKET);
    /* Libraries print, and under `profit run` these streams are the command's. */
    for (int fd = 0; fd < PROGRAM_SOCKET && !failure; fd++)
        failure = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (!failure)
        failure = posix_spawn(pid, path.text, &actions, NULL, (char *[]){path.text, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static int channel_start(struct channel *channel, const struct source_table *table, int index,
                         struct error *error)
{
    const char *program = index < 0 ? NULL : table->entries[index].program;
    int ends[2];
    pid_t pid = 0;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot make a socket");
    int failure = program ? program_create(ends[1], program, &pid) : thread_create(ends[1], table);
    if (failure || program)
        close(ends[1]);
    if (failure) {
        close(ends[0]);
        errno = failure;
        return error_errno(error, "cannot start %s", program ? program : "a thread");
    }
    *channel = (struct channel){.socket = ends[0], .program = index, .pid = pid, .child = pid > 0};
    return 0;
}

int channel_start_thread(struct channel *channel, const struct source_table *table,
                         struct error *error)
{
    return channel_start(channel, table, -1, error);
}

int channel_start_program(struct channel *channel, const struct source_table *table, int index,
                          struct error *error)
{
    return channel_start(channel, table, index, error);
}

int channel_ask(struct channel *channel, struct request request,
                const struct job_process *processes, size_t count)
{
    channel->pending = request.sources;
    /* A program knows only its own source. */
    if (channel->program >= 0)
        request.sources = 1;
    request.sent_s = clock_steady_s();
    size_t size = (count < PROCESSES_MOST ? count : PROCESSES_MOST) * sizeof *processes;
    return packet_send(channel->socket, &request, sizeof request, processes, size, MSG_DONTWAIT);
}

/* A GPU driver can need many seconds to start. */
double channel_patience_s(const struct channel *channel)
{
    return channel->program < 0 ? 5 : 30;
}

int channel_busy_with(const struct channel *channel)
{
    return ffs((int)channel->pending) - 1;
}

int channel_receive(struct channel *channel, struct channel_answer *answer, double wait_s)
{
    struct packet *message = &channel->message;
    double deadline_s = clock_steady_s() + wait_s;
    for (;;) {
        int result = packet_receive(channel->socket, message, sizeof answer->head, MSG_DONTWAIT);
        double left_s = deadline_s - clock_steady_s();
        if (result < 0 || (result == 0 && left_s <= 0))
            return result;
        if (result == 0) {
            poll(&(struct pollfd){channel->socket, POLLIN, 0}, 1, (int)fmin(left_s * 1e3 + 1, 1e6));
            continue;
        }
        memcpy(&answer->head, message->data, sizeof answer->head);
        if (channel->program >= 0 && !channel->child)
            channel->pid = answer->head.pid;
        if (answer->head.source >= 0)
            break;
    }
    answer->head.source = channel_busy_with(channel);
    channel->pending &= channel->pending - 1;
    answer->reading = message->data + sizeof answer->head;
    answer->size = message->size - sizeof answer->head;
    return answer->head.source < 0 ? -1 : 1;
}

void channel_close(struct channel *channel)
{
    if (channel->socket < 0)
        return;
    close(channel->socket);
    if (channel->child)
        kill(channel->pid, SIGKILL);
    free(channel->message.data);
    channel->message = (struct packet){0};
    channel->socket = -1;
    channel->pending = 0;
}

void channel_reap(struct channel *channel, double wait_s)
{
    double deadline_s = clock_steady_s() + wait_s;
    while (channel->pid > 0 && channel->socket < 0) {
        if (channel->child ? waitpid(channel->pid, NULL, WNOHANG) != 0 : kill(channel->pid, 0) < 0)
            channel->pid = 0;
        else if (!channel->child || clock_steady_s() >= deadline_s)
            return;
        else
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
}
