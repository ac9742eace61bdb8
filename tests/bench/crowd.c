/* crowd N MIB READY: N processes that each hold MIB and wake twice a second, so that their figures
 * keep changing. Writes their pids to the file READY once all have their memory. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void hold(size_t bytes)
{
    if (mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
             0) == MAP_FAILED)
        err(EXIT_FAILURE, "cannot take memory");
}

int main(int argc, char **argv)
{
    int gate[2];
    if (argc != 4 || pipe(gate) < 0)
        errx(2, "usage: crowd N MIB READY");
    long count = strtol(argv[1], NULL, 10);
    pid_t *pids = calloc((size_t)count, sizeof *pids);
    if (!pids)
        err(EXIT_FAILURE, "cannot list the processes");
    pid_t leader = pids[0] = getpid();
    for (long i = 1; i < count && getpid() == leader; i++)
        if ((pids[i] = fork()) < 0)
            err(EXIT_FAILURE, "cannot start a process");
    hold((size_t)strtol(argv[2], NULL, 10) << 20);
    close(gate[1]);
    char nothing;
    if (getpid() == leader && read(gate[0], &nothing, 1) == 0) {
        FILE *ready = fopen(argv[3], "we");
        if (!ready)
            err(EXIT_FAILURE, "cannot write %s", argv[3]);
        for (long i = 0; i < count; i++)
            fprintf(ready, "%d%c", pids[i], i + 1 < count ? ',' : '\n');
        fclose(ready);
    }
    free(pids);
    for (;;)
        usleep(500000);
}
