#include "cli/cli.h"

#include <getopt.h>

int cli_bad_option(int option, char **argv, struct error *error)
{
    if (option == ':')
        error_set(error, "%s needs a value", argv[optind - 1]);
    else if (optopt)
        error_set(error, "unknown option -%c; see `profit %s --help`", optopt, argv[0]);
    else
        error_set(error, "unknown option %s; see `profit %s --help`", argv[optind - 1], argv[0]);
    return EXIT_USAGE;
}
