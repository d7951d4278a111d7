// Command lines. A program lists its options in tables, which both parse them and make its --help.
#pragma once

#include "core/memory.h"

enum { EXIT_DONE, EXIT_DIFFERENCE, EXIT_BAD_INPUT };

typedef struct TextList {
    const char **items; // ended by NULL, or NULL itself when there are none
    int count;
} TextList;

// The type of the field that an option fills decides how its argument is read.
typedef enum OptionKind {
    OPTION_FLAG,   // bool
    OPTION_TEXT,   // const char *
    OPTION_COUNT,  // int, at least 1
    OPTION_WHOLE,  // int64_t, at least 0
    OPTION_NUMBER, // double, finite and at least 0
    OPTION_LIST,   // TextList, one item each time the option is given
} OptionKind;

typedef struct Option {
    const char *name;
    const char *argument; // its placeholder in the help; NULL for a flag
    const char *help;     // may have several lines; NULL hides an alias
    size_t offset;
    OptionKind kind;
} Option;

// clang-format off
#define OPTION(Struct, field, name, argument, help)                                                \
    {name, argument, help, offsetof(Struct, field),                                                \
     _Generic(((Struct *)0)->field, bool: OPTION_FLAG, const char *: OPTION_TEXT,                  \
              int: OPTION_COUNT, int64_t: OPTION_WHOLE, double: OPTION_NUMBER,                     \
              TextList: OPTION_LIST)}
// clang-format on

typedef struct OptionGroup {
    const char *title;
    const Option *options; // ended by {0}
    void *values;          // the struct that they fill; what is not given is left as it is
} OptionGroup;

enum { MAX_OPTION_GROUPS = 6 };

typedef struct Command {
    const char *name;     // such as "ovrun" or "ovcheck diff"
    const char *usage;    // the help's opening lines, each ended by a newline
    const char *examples; // its closing lines, likewise
    OptionGroup groups[MAX_OPTION_GROUPS];
    bool single_dash; // takes -name as well as --name
} Command;

// What every program is given.
typedef struct Arguments {
    TextList operands;
    bool json;
    bool answered; // --help or --version has been printed, and there is nothing more to do
} Arguments;

// Skips argv[0], so a subcommand passes `argv + 1`.
Status cli_parse(const Command *command, int argc, char **argv, Arena *arena, Arguments *arguments,
                 Error *error);
// Fails if anything printed to standard output has been lost.
Status cli_flush(Error *error);
// Ends a program's work: prints the error, if any, checks that standard output was written, and
// returns EXIT_DONE or EXIT_BAD_INPUT, unless a signal that was put off now ends the process.
int cli_finish(const char *program, Status status, const Error *error);

// Finds `text`, in any letter case, among `choices`, which NULL ends. `what` is for the message.
Status cli_choose(const char *what, const char *text, const char *const *choices, int *choice,
                  Error *error);

// --device, --precision, --threads and --config.
typedef struct DeviceFlags {
    const char *device;
    const char *precision;
    int threads;
    TextList config;
} DeviceFlags;

OptionGroup device_option_group(DeviceFlags *flags);
ovr_options device_flags_to_options(const DeviceFlags *flags);
