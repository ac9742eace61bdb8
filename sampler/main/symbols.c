/* profit-symbols: names sampled places for the sampler (sampler/profile/question.h). */
#include "sampler/profile/answers.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* We are charged to the job, and a kill for memory would fail its step. Mapped files are not
 * counted: the kernel takes their pages back when it must. */
#define DATA_BYTES_MOST (48 << 20)

static void limits_set(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#ifndef __SANITIZE_ADDRESS__
    setrlimit(RLIMIT_DATA, &(struct rlimit){DATA_BYTES_MOST, DATA_BYTES_MOST});
#endif
}

int main(void)
{
    limits_set();
    struct error error;
    struct classes *classes = classes_open(NULL, &error);
    if (!classes)
        return EXIT_FAILURE;
    answers_write(stdin, stdout, classes);
    classes_close(classes);
    return EXIT_SUCCESS;
}
