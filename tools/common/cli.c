#include "tools/common/cli.h"

#include "core/integer.h"
#include "core/text.h"
#include "tools/common/interruption.h"
#include "tools/common/printing.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { HELP_COLUMN = 26 };
// What getopt_long returns for an operand, and for the first option of ours.
enum { OPERAND_CODE = 1, FIRST_OPTION_CODE = 256 };

typedef struct {
    bool json, help, version;
} GeneralOptions;

static const Option GENERAL_OPTIONS[] = {
    OPTION(GeneralOptions, json, "json", NULL, "print the results as JSON"),
    OPTION(GeneralOptions, help, "help", NULL, "print this text"),
    OPTION(GeneralOptions, version, "version", NULL, "print the version"),
    {0},
};

static const Option DEVICE_OPTIONS[] = {
    OPTION(DeviceFlags, device, "device", "NAME",
           "CPU (default), GNA, or REF, the plain reference"),
    OPTION(DeviceFlags, precision, "precision", "NAME",
           "f32 (default) or fast; REF also takes f16 and f64"),
    OPTION(DeviceFlags, threads, "threads", "N", "default: every available processor"),
    OPTION(DeviceFlags, config, "config", "KEY=VALUE", "a setting of the device; may repeat"),
    {0},
};

OptionGroup device_option_group(DeviceFlags *flags) {
    return (OptionGroup){"Device", DEVICE_OPTIONS, flags};
}

ovr_options device_flags_to_options(const DeviceFlags *flags) {
    return (ovr_options){flags->device, flags->precision, flags->threads, flags->config.items};
}

static const char *dashes(const Command *command) {
    return command->single_dash ? "-" : "--";
}

static void print_group(const Command *command, const char *title, const Option *options) {
    printf("\n%s:\n", title);
    for (const Option *option = options; option->name; option++) {
        if (!option->help)
            continue;
        int column = printf("  %s%s %s", dashes(command), option->name,
                            option->argument ? option->argument : "");
        for (const char *line = option->help; *line; column = 0) {
            const int length = (int)strcspn(line, "\n");
            printf("%*s%.*s\n", (int)max_i64(HELP_COLUMN - column, 1), "", length, line);
            line += length + (line[length] == '\n');
        }
    }
}

static void print_help(const Command *command) {
    fputs(command->usage, stdout);
    for (int i = 0; i < MAX_OPTION_GROUPS && command->groups[i].options; i++)
        print_group(command, command->groups[i].title, command->groups[i].options);
    print_group(command, "General", GENERAL_OPTIONS);
    if (command->examples)
        printf("\nExamples:\n%s", command->examples);
}

typedef struct {
    const Option *option;
    void *field;
} Binding;

typedef struct {
    const Command *command;
    Arena *arena;
    Error *error;
    int argument_count;
    struct option *table; // for getopt, parallel to `bindings`
    Binding *bindings;
    int count;
} Parser;

static int count_options(const Option *options) {
    int count = 0;
    while (options && options[count].name)
        count++;
    return count;
}

static void bind_group(Parser *parser, const OptionGroup *group) {
    for (const Option *option = group->options; option && option->name; option++) {
        const int index = parser->count++;
        const int argument = option->kind == OPTION_FLAG ? no_argument : required_argument;
        parser->table[index] =
            (struct option){option->name, argument, NULL, FIRST_OPTION_CODE + index};
        parser->bindings[index] = (Binding){option, (char *)group->values + option->offset};
    }
}

static Status bind_options(Parser *parser, GeneralOptions *general) {
    int room = COUNT_OF(GENERAL_OPTIONS);
    for (int i = 0; i < MAX_OPTION_GROUPS; i++)
        room += count_options(parser->command->groups[i].options);
    parser->table = ARENA_NEW(parser->arena, struct option, room);
    parser->bindings = ARENA_NEW(parser->arena, Binding, room);
    REQUIRE_MEMORY(parser->table && parser->bindings, parser->error);
    for (int i = 0; i < MAX_OPTION_GROUPS; i++)
        bind_group(parser, &parser->command->groups[i]);
    bind_group(parser, &(OptionGroup){.options = GENERAL_OPTIONS, .values = general});
    return OVR_OK;
}

static Status append(const Parser *parser, TextList *list, const char *text) {
    if (!list->items)
        list->items = ARENA_NEW(parser->arena, const char *, parser->argument_count + 1);
    REQUIRE_MEMORY(list->items, parser->error);
    list->items[list->count++] = text;
    return OVR_OK;
}

static bool read_whole(const char *text, int64_t lowest, int64_t highest, int64_t *value) {
    return text_take_int(&text, value) && !*text && *value >= lowest && *value <= highest;
}

static bool read_number(const char *text, double *value) {
    return text_take_float(&text, value) && !*text && isfinite(*value) && *value >= 0;
}

static Status store(const Parser *parser, const Binding *binding, const char *text) {
    const char *wanted = NULL;
    int64_t whole = 0;
    switch (binding->option->kind) {
    case OPTION_FLAG: *(bool *)binding->field = true; break;
    case OPTION_TEXT: *(const char **)binding->field = text; break;
    case OPTION_LIST: return append(parser, binding->field, text);
    case OPTION_COUNT:
        wanted = read_whole(text, 1, INT_MAX, &whole) ? NULL : "a whole number of at least 1";
        *(int *)binding->field = (int)whole;
        break;
    case OPTION_WHOLE:
        wanted = read_whole(text, 0, INT64_MAX, binding->field) ? NULL : "a whole number";
        break;
    case OPTION_NUMBER:
        wanted = read_number(text, binding->field) ? NULL : "a number of at least 0";
        break;
    }
    REQUIRE(!wanted, parser->error, "%s%s takes %s, not \"%s\"", dashes(parser->command),
            binding->option->name, wanted, text);
    return OVR_OK;
}

// Prefers a real option to the short -h, and reports nothing itself.
static int next_option(const Parser *parser, char **argv) {
    static const char SHORT_OPTIONS[] = "-:h";
    return (parser->command->single_dash ? getopt_long_only : getopt_long)(
        parser->argument_count, argv, SHORT_OPTIONS, parser->table, NULL);
}

static Status read_arguments(const Parser *parser, char **argv, GeneralOptions *general,
                             TextList *operands) {
    const char *program = parser->command->name;
    optind = 0; // restarts getopt
    for (int word = 1, code; (code = next_option(parser, argv)) != -1; word = optind) {
        REQUIRE(code != ':', parser->error, "%s needs a value; see %s --help", argv[word], program);
        REQUIRE(code != '?', parser->error, "%s is not an option; see %s --help", argv[word],
                program);
        if (code == 'h')
            general->help = true;
        else if (code == OPERAND_CODE)
            TRY(append(parser, operands, optarg));
        else
            TRY(store(parser, &parser->bindings[code - FIRST_OPTION_CODE], optarg));
    }
    for (int word = optind; word < parser->argument_count; word++) // those after "--"
        TRY(append(parser, operands, argv[word]));
    return OVR_OK;
}

Status cli_parse(const Command *command, int argc, char **argv, Arena *arena, Arguments *arguments,
                 Error *error) {
    Parser parser = {.command = command, .arena = arena, .error = error, .argument_count = argc};
    GeneralOptions general = {0};
    *arguments = (Arguments){0};
    TRY(bind_options(&parser, &general));
    TRY(read_arguments(&parser, argv, &general, &arguments->operands));
    if (general.help)
        print_help(command);
    else if (general.version)
        printf("%.*s %s\n", (int)strcspn(command->name, " "), command->name, OVRUN_VERSION);
    arguments->json = general.json;
    arguments->answered = general.help || general.version;
    return OVR_OK;
}

Status cli_flush(Error *error) {
    if (fflush(stdout) != 0 || ferror(stdout))
        return IO_FAILURE(error, "cannot write to standard output: %s", strerror(errno));
    return OVR_OK;
}

int cli_finish(const char *program, Status status, const Error *error) {
    Error lost;
    const bool written = cli_flush(&lost) == OVR_OK;
    const bool is_done = status == OVR_OK && written;
    if (!is_done)
        print_notice(program, (status == OVR_OK ? &lost : error)->message);
    interruption_deliver();
    return is_done ? EXIT_DONE : EXIT_BAD_INPUT;
}

Status cli_choose(const char *what, const char *text, const char *const *choices, int *choice,
                  Error *error) {
    Line listed = {0};
    for (*choice = 0; choices[*choice]; ++*choice) {
        if (strcasecmp(text, choices[*choice]) == 0)
            return OVR_OK;
        const char *separator = *choice == 0 ? "" : choices[*choice + 1] ? ", " : " or ";
        line_append(&listed, "%s%s", separator, choices[*choice]);
    }
    *choice = 0;
    return INVALID(error, "%s is \"%s\", but must be %s", what, text, listed.text);
}
