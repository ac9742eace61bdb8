/* What the subcommands share. Each parses its own options with getopt_long, has a --help with an
 * example, and returns the exit status; main prints `error` if it was set. */
#pragma once

#include "common/error.h"

enum {
    EXIT_USAGE = 2
};

/* argv[0] is the subcommand's name. */
#define COMMAND(name, function, summary) int function(int argc, char **argv, struct error *error);
#include "cli/commands.def"
#undef COMMAND

/* For getopt_long's '?' and ':', with an option string that starts with ':' or "+:". Sets the
 * message and returns EXIT_USAGE. */
int cli_bad_option(int option, char **argv, struct error *error);
