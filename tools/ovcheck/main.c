// ovcheck: is a conversion right, and if not, where does it go wrong?
#include "core/integer.h"
#include "tools/common/cli.h"
#include "tools/ovcheck/commands.h"

#include <string.h>

static const char USAGE[] =
    "Usage: ovcheck golden CASE_DIR...    run cases against their stored outputs, or record one\n"
    "       ovcheck diff A.xml [B.xml]    find the layer where two conversions or devices part\n"
    "       ovcheck shapes MODEL.xml      find the shapes that f16 arithmetic changes\n"
    "\n"
    "Shows that a conversion is right, or where it went wrong. Each command has its own --help.\n"
    "The exit status is 0 if all is well, 1 for a difference, and 2 for bad usage or bad input.\n";

static const char EXAMPLES[] = "  ovcheck golden --record cases/resnet --model resnet.xml\n"
                               "  ovcheck golden cases\n"
                               "  ovcheck diff fp32/model.xml fp16/model.xml --plot errors.svg\n"
                               "  ovcheck shapes fp16/model.xml\n";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} COMMANDS[] = {{"golden", command_golden}, {"diff", command_diff}, {"shapes", command_shapes}};

static Status answer_without_command(int argc, char **argv, Arena *arena, Error *error) {
    const Command command = {"ovcheck", USAGE, EXAMPLES};
    Arguments arguments = {0};
    if (argc > 1 && argv[1][0] == '-')
        TRY(cli_parse(&command, argc, argv, arena, &arguments, error));
    REQUIRE(arguments.answered, error,
            "the first argument must be golden, diff or shapes; see ovcheck --help");
    return OVR_OK;
}

int main(int argc, char **argv) {
    for (int i = 0; i < COUNT_OF(COMMANDS) && argc > 1; i++)
        if (strcmp(argv[1], COMMANDS[i].name) == 0)
            return COMMANDS[i].run(argc - 1, argv + 1);
    Arena arena = {0};
    Error error;
    const Status status = answer_without_command(argc, argv, &arena, &error);
    arena_free(&arena);
    return cli_finish("ovcheck", status, &error);
}
