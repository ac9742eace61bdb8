#include "tests/simulator/solver.h"

#include "common/array.h"

#include <math.h>

static const double CHECKPOINT_EVERY_S = 3600, CHECKPOINT_S = 240, WRITING_PACE = 0.2;

bool solver_is_writing(double age_s)
{
    return fmod(age_s, CHECKPOINT_EVERY_S) >= CHECKPOINT_EVERY_S - CHECKPOINT_S;
}

double solver_pace(double age_s)
{
    return solver_is_writing(age_s) ? WRITING_PACE : 1;
}

double solver_writing_s(double age_s)
{
    return floor(age_s / CHECKPOINT_EVERY_S) * CHECKPOINT_S +
           fmax(fmod(age_s, CHECKPOINT_EVERY_S) - (CHECKPOINT_EVERY_S - CHECKPOINT_S), 0);
}

double solver_working_s(double age_s)
{
    return age_s - (1 - WRITING_PACE) * solver_writing_s(age_s);
}

/* clang-format off */
#define TEN(X, tens) X(tens##0) X(tens##1) X(tens##2) X(tens##3) X(tens##4) \
    X(tens##5) X(tens##6) X(tens##7) X(tens##8) X(tens##9)
#define ROUTINES(X) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4) TEN(X, 5) TEN(X, 6)
/* clang-format on */

typedef double pair __attribute__((vector_size(16)));

#define DEFINE(number)                                                                             \
    static pair solver_routine_##number(pair x)                                                    \
    {                                                                                              \
        return (x * (number) + x) * x;                                                             \
    }
ROUTINES(DEFINE)

uintptr_t solver_routine(double chance)
{
#define LIST(number) solver_routine_##number,
    static pair (*const routines[])(pair) = {ROUTINES(LIST)};
    size_t rank = (size_t)(log(1 - chance) / log(0.8));
    return (uintptr_t)routines[rank % COUNT(routines)];
}
