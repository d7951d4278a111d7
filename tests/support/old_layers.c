#include "tests/support/old_layers.h"

#include "tests/support/checks.h"
#include "tests/support/literals.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Tensor items[MOST_OLD_PORTS];
    bool is_constant[MOST_OLD_PORTS];
    int count;
} Tensors;

static Tensors parse_tensors(const char *text, Arena *arena) {
    Tensors list = {0};
    Error error;
    for (char *rest = text ? arena_strdup(arena, text) : NULL; rest && *rest; list.count++) {
        const char *item = strsep(&rest, ";");
        item += strspn(item, " ");
        CHECK(list.count < MOST_OLD_PORTS);
        list.is_constant[list.count] = *item == '=';
        CHECK_OK(tensor_from_text(item + (*item == '='), arena, &list.items[list.count], &error));
    }
    return list;
}

static void write_ports(FILE *xml, const char *side, int first_id, const Tensor *tensors,
                        int count) {
    fprintf(xml, "<%s>", side);
    for (int i = 0; i < count; i++) {
        fprintf(xml, "<port id='%d' precision='%s'>", first_id + i,
                type_precision_name(tensors[i].type));
        for (int axis = 0; axis < tensors[i].shape.rank; axis++)
            fprintf(xml, "<dim>%" PRId64 "</dim>", tensors[i].shape.dims[axis]);
        fputs("</port>", xml);
    }
    fprintf(xml, "</%s>", side);
}

static void write_blob(FILE *xml, FILE *bin, const char *name, const Tensor *tensor) {
    fprintf(xml, "<%s offset='%ld' size='%zu' precision='%s'/>", name, ftell(bin),
            tensor_bytes(tensor), type_precision_name(tensor->type));
    fwrite(tensor->data, 1, tensor_bytes(tensor), bin);
}

static void write_sources(FILE *xml, FILE *bin, const Tensors *inputs, OldFile *file) {
    for (int i = 0; i < inputs->count; i++) {
        fprintf(xml, "<layer id='%d' name='x%d' type='%s'>", i, i,
                inputs->is_constant[i] ? "Const" : "Input");
        write_ports(xml, "output", 0, &inputs->items[i], 1);
        if (inputs->is_constant[i]) {
            fputs("<blobs>", xml);
            write_blob(xml, bin, "custom", &inputs->items[i]);
            fputs("</blobs>", xml);
        } else {
            file->inputs[file->input_count++] = inputs->items[i];
        }
        fputs("</layer>\n", xml);
    }
}

static void write_layer(FILE *xml, FILE *bin, const OldLayer *layer, OldFile *file, Arena *arena) {
    const Tensors inputs = parse_tensors(layer->inputs, arena);
    const Tensors blobs = parse_tensors(layer->blobs, arena);
    const Tensors outputs = parse_tensors(layer->outputs, arena);
    fputs("<net name='old' version='7'><layers>\n", xml);
    write_sources(xml, bin, &inputs, file);
    fprintf(xml, "<layer id='%d' name='y' type='%s'><data %s/>", inputs.count, layer->type,
            layer->attributes);
    write_ports(xml, "input", 0, inputs.items, inputs.count);
    write_ports(xml, "output", inputs.count, outputs.items, outputs.count);
    fputs("<blobs>", xml);
    for (int i = 0; i < blobs.count; i++)
        write_blob(xml, bin, i ? "biases" : "weights", &blobs.items[i]);
    fputs("</blobs></layer>\n</layers><edges>\n", xml);
    for (int i = 0; i < inputs.count; i++)
        fprintf(xml, "<edge from-layer='%d' from-port='0' to-layer='%d' to-port='%d'/>\n", i,
                inputs.count, i);
    fputs("</edges></net>\n", xml);
    memcpy(file->outputs, outputs.items, sizeof file->outputs);
    file->output_count = outputs.count;
}

OldFile old_layer_file(const OldLayer *layer, Arena *arena) {
    OldFile file = {0};
    char *text, *weights;
    FILE *xml = open_memstream(&text, &file.xml_size);
    FILE *bin = open_memstream(&weights, &file.weights_size);
    CHECK(xml && bin);
    write_layer(xml, bin, layer, &file, arena);
    CHECK(fclose(xml) == 0 && fclose(bin) == 0);
    file.xml = arena_strdup(arena, text);
    file.weights = arena_copy(arena, weights, (int64_t)file.weights_size, 1);
    free(text);
    free(weights);
    return file;
}
