/* The work of profit-symbols: reads the sampler's questions and writes the answers. */
#pragma once

#include "sampler/profile/classes.h"

#include <stdio.h>

/* Names come first, for all files, and then source lines, which may take far longer. */
void answers_write(FILE *in, FILE *out, const struct classes *classes);
