// The command line of `ovcheck shapes`.
#include "ir_reader/reader.h"
#include "tools/common/cli.h"
#include "tools/common/ports.h"
#include "tools/ovcheck/commands.h"
#include "tools/ovcheck/shapes/report.h"

typedef struct {
    TextList shapes;
    int most;
} Settings;

static const Option OPTIONS[] = {
    OPTION(Settings, shapes, "shape", "SHAPES",
           "the inputs' shapes, such as data[1,3,720,?]; may repeat\n"
           "default: the model's own"),
    OPTION(Settings, most, "max-size", "N",
           "the largest size to try for a dynamic dimension\n"
           "default: 131072, or less for a large model"),
    {0},
};

static const char USAGE[] =
    "Usage: ovcheck shapes MODEL.xml [--shape SHAPES]\n"
    "Does each shape calculation in f32, in the types that the file declares, and in f16, and\n"
    "reports the shapes that differ. For dynamic inputs it finds the smallest size that fails.\n"
    "Exits 1 only if the file's own types give a wrong shape.\n";

static const char EXAMPLES[] = "  ovcheck shapes model.xml\n"
                               "  ovcheck shapes model.xml --shape 'image[1,3,1080,2049]'\n";

// Several --shape options make one list, or NULL.
static Status join_shapes(const TextList *shapes, Arena *arena, const char **list, Error *error) {
    *list = shapes->count ? shapes->items[0] : NULL;
    for (int i = 1; i < shapes->count; i++) {
        *list = arena_printf(arena, "%s,%s", *list, shapes->items[i]);
        REQUIRE_MEMORY(*list, error);
    }
    return OVR_OK;
}

static Status run(int argc, char **argv, Arena *arena, Model **model, ShapeSearch *search,
                  Error *error) {
    Settings settings = {0};
    const Command command = {"ovcheck shapes", USAGE, EXAMPLES, {{"Options", OPTIONS, &settings}}};
    Arguments arguments;
    TRY(cli_parse(&command, argc, argv, arena, &arguments, error));
    if (arguments.answered)
        return OVR_OK;
    REQUIRE(arguments.operands.count == 1, error, "give one model; see ovcheck shapes --help");
    TRY(ir_read_file(arguments.operands.items[0], NULL, model, error));
    const char *list;
    Shape *input_shapes;
    TRY(join_shapes(&settings.shapes, arena, &list, error));
    TRY(input_shapes_parse(*model, list, arena, &input_shapes, error));
    TRY(search_shapes((*model)->graph, input_shapes, settings.most, arena, search, error));
    if (arguments.json)
        return print_shape_search_json(*model, search, error);
    print_shape_search(*model, search);
    return OVR_OK;
}

int command_shapes(int argc, char **argv) {
    Arena arena = {0};
    Model *model = NULL;
    ShapeSearch search = {0};
    Error error;
    const Status status = run(argc, argv, &arena, &model, &search, &error);
    model_release(model);
    arena_free(&arena);
    const int exit_status = cli_finish("ovcheck", status, &error);
    return exit_status == EXIT_DONE && search.faults[AS_DECLARED] ? EXIT_DIFFERENCE : exit_status;
}
