/* profit-papi: counts hardware events for the sampler. */
#include "sampler/sources/counters.h"

int main(void)
{
    source_main(&papi_source);
}
