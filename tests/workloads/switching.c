/* switching pipe|futex|threads|forks ROUNDS [CALM_S]: work that is nothing but context switches, or
 * starting threads or processes. With CALM_S it first computes for so long, in the same thread. */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long rounds;
static sem_t turns[2];

static void over_pipes(void)
{
    int there[2], back[2];
    if (pipe(there) != 0 || pipe(back) != 0)
        err(1, "pipe");
    pid_t child = fork();
    int in = child ? back[0] : there[0], out = child ? there[1] : back[1];
    close(child ? back[1] : there[1]);
    char ball = 0;
    if (child < 0 || (child && write(out, &ball, 1) != 1))
        err(1, "cannot start");
    for (long i = 0; i < rounds; i++)
        if (read(in, &ball, 1) != 1 || write(out, &ball, 1) != 1)
            errx(1, "the other process has gone");
    if (!child)
        _exit(0);
    wait(NULL);
}

static void *turns_take(void *mine)
{
    sem_t *other = mine == turns ? turns + 1 : turns;
    for (long i = 0; i < rounds; i++) {
        sem_wait(mine);
        sem_post(other);
    }
    return NULL;
}

static pthread_t thread_start(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) != 0)
        errx(1, "cannot start a thread");
    return thread;
}

static void over_futexes(void)
{
    sem_init(&turns[0], 0, 1);
    sem_init(&turns[1], 0, 0);
    pthread_t thread = thread_start(turns_take, &turns[1]);
    turns_take(&turns[0]);
    pthread_join(thread, NULL);
}

static void *rest(void *unused)
{
    return unused;
}

static void threads_start(void)
{
    for (long i = 0; i < rounds; i++)
        pthread_join(thread_start(rest, NULL), NULL);
}

static void processes_start(void)
{
    for (long i = 0; i < rounds; i++) {
        if (fork() == 0)
            _exit(0);
        if (wait(NULL) < 0)
            err(1, "cannot start a process");
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"pipe", over_pipes},
                 {"futex", over_futexes},
                 {"threads", threads_start},
                 {"forks", processes_start}};
    for (size_t i = 0; argc >= 3 && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(argv[1], kinds[i].name) != 0)
            continue;
        rounds = strtol(argv[2], NULL, 10);
        while (argc > 3 && (double)clock() < strtod(argv[3], NULL) * CLOCKS_PER_SEC)
            for (volatile int spin = 0; spin < 100000; spin++)
                continue;
        kinds[i].run();
        return 0;
    }
    errx(2, "usage: switching pipe|futex|threads|forks ROUNDS [CALM_S]");
}
