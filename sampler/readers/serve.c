/* The sources' side of the socket, the same in a thread of the sampler and in a program. */
#include "sampler/readers/messages.h"

#include "launch/clock.h"
#include "sampler/sources/mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

struct server {
    int socket, root;
    const struct source_table *table;
    void *states[SOURCES_MOST];
    struct mounts mounts;
};

static int source_answer(struct server *server, size_t index, const struct request *request,
                         const struct source_input *input)
{
    const struct source *source = server->table->entries[index].source;
    struct reading reading = {.probing = request->probing};
    struct answer answer = {.source = (int)index, .pid = getpid()};
    double cpu_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID);
    if (!server->states[index])
        server->states[index] = calloc(1, source->state_size + 1);
    if (server->states[index])
        answer.again = source->read(server->states[index], input, &reading);
    answer.at_s = request->now_s + clock_steady_s() - request->sent_s;
    answer.cpu_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID) - cpu_s;

    int result = -1;
    errno = ENOMEM;
    if (server->states[index] && !reading.rows.failed)
        result = packet_send(server->socket, &answer, sizeof answer, reading.rows.data,
                             reading.rows.size, 0);
    if (result < 0 && (errno == ENOMEM || errno == EMSGSIZE || errno == ENOBUFS)) {
        struct reading excuse = {0};
        reading_note(&excuse, "failed", "a reading was lost: %m");
        result = packet_send(server->socket, &answer, sizeof answer, excuse.rows.data,
                             excuse.rows.failed ? 0 : excuse.rows.size, 0);
        rows_free(&excuse.rows);
    }
    rows_free(&reading.rows);
    return result;
}

static int request_answer(struct server *server, const struct packet *message)
{
    const struct request *request = (const void *)message->data;
    if (server->root < 0)
        server->root = open(request->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    const struct source_input input = {
        .root = server->root,
        .root_path = request->root,
        .now_s = request->now_s,
        .job_cpus = request->job_cpus,
        .in_slurm = request->in_slurm,
        .probing = request->probing,
        .last = request->last,
        .events = request->events,
        .handed_fds = request->handed_fds,
        .handed_count = request->handed_count,
        .processes = (const void *)(request + 1),
        .process_count = (message->size - sizeof *request) / sizeof(struct job_process),
        .mounts = &server->mounts,
    };
    for (size_t i = 0; i < server->table->count; i++)
        if (request->sources >> i & 1 && source_answer(server, i, request, &input) < 0)
            return -1;
    return 0;
}

static void server_run(struct server *server)
{
    struct packet message = {0};
    /* A reading is one packet. The kernel grants what it can of this. */
    setsockopt(server->socket, SOL_SOCKET, SO_SNDBUF, &(int){1 << 20}, sizeof(int));
    while (packet_receive(server->socket, &message, sizeof(struct request), 0) > 0 &&
           request_answer(server, &message) == 0)
        continue;
    free(message.data);
}

void sources_serve(int socket, const struct source_table *table)
{
    struct server server = {.socket = socket, .root = -1, .table = table};
    server_run(&server);
    for (size_t i = 0; i < table->count; i++) {
        if (server.states[i] && table->entries[i].source->close)
            table->entries[i].source->close(server.states[i]);
        free(server.states[i]);
    }
    mounts_free(&server.mounts);
    if (server.root >= 0)
        close(server.root);
}

/* _exit, since a library that hangs would hang its exit handlers too. */
static void *socket_watch(void *unused)
{
    (void)unused;
    struct pollfd socket = {PROGRAM_SOCKET, POLLRDHUP, 0};
    (void)TEMP_FAILURE_RETRY(poll(&socket, 1, -1));
    _exit(0);
}

/* Drivers reserve far more address space than the sampler allows itself. */
static void limit_lift(int resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0)
        setrlimit(resource, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void source_main(const struct source *source)
{
    const struct answer greeting = {.source = -1, .pid = getpid()};
    if (packet_send(PROGRAM_SOCKET, &greeting, sizeof greeting, NULL, 0, 0) < 0) {
        if (errno != EPIPE)
            fprintf(stderr, "%s: only profit itself starts this program\n",
                    program_invocation_short_name);
        _exit(2);
    }
    limit_lift(RLIMIT_AS);
    limit_lift(RLIMIT_DATA);
    /* A driver's crash must not leave a core file among the job's files. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, socket_watch, NULL) != 0)
        _exit(1);
    const struct source_table table = {&(struct source_entry){.source = source}, 1};
    server_run(&(struct server){.socket = PROGRAM_SOCKET, .root = -1, .table = &table});
    _exit(0);
}
