/* Spends known CPU time in known places:
 *     hot ACTION SECONDS [ACTION SECONDS]...
 * where ACTION is first, second or third (functions that differ only in name), axpy (a loop that
 * the compiler can vectorise), generated (code that has no file), or a library to load and run. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define SPINNER(name, step)                                                                        \
    __attribute__((noinline)) void name(void);                                                     \
    void name(void)                                                                                \
    {                                                                                              \
        for (volatile long i = 0; i < (step)*200000L; i = i + (step))                              \
            continue;                                                                              \
    }

SPINNER(first, 1)
SPINNER(second, 2)
SPINNER(third, 3)

enum {
    LENGTH = 1024
};

double xs[LENGTH], ys[LENGTH];

__attribute__((noinline)) static void axpy(void)
{
    for (int round = 0; round < 1000; round++) {
        for (int i = 0; i < LENGTH; i++)
            ys[i] = 0.5 * ys[i] + xs[i] + 1;
        __asm__ volatile("" ::: "memory");
    }
}

typedef void action(void);

/* first() refers to nothing outside itself, so a copy of it runs. */
static action *generated(void)
{
    char *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return NULL;
    memcpy(code, (const void *)first, 128);
    __builtin___clear_cache(code, code + 128);
    return (action *)code;
}

static action *action_find(const char *name)
{
    static const struct {
        const char *name;
        action *run;
    } actions[] = {{"first", first}, {"second", second}, {"third", third}, {"axpy", axpy}};
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
        if (strcmp(name, actions[i].name) == 0)
            return actions[i].run;
    if (strcmp(name, "generated") == 0)
        return generated();
    void *library = dlopen(name, RTLD_NOW);
    return library ? (action *)dlsym(library, "_ZN6solver4stepEv") : NULL;
}

#ifdef AS_LIBRARY
/* What a C++ compiler makes of solver::step(). */
void step(void) __asm__("_ZN6solver4stepEv");
SPINNER(step, 4)
#endif

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        action *run = action_find(argv[i]);
        if (!run) {
            fprintf(stderr, "hot: cannot run %s\n", argv[i]);
            return 2;
        }
        for (clock_t until = clock() + (clock_t)(strtod(argv[i + 1], NULL) * CLOCKS_PER_SEC);
             clock() < until;)
            run();
    }
    return 0;
}
