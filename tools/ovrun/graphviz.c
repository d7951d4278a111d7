#include "tools/ovrun/graphviz.h"

#include "ops/op.h"
#include "runtime/compiled.h"
#include "tools/common/files.h"
#include "tools/common/printing.h"

// Graphviz refuses a string of 16 KB, and nobody reads a box of a hundred lines.
enum { MOST_PORT_LINES = 12, MOST_VALUES = 4 };

typedef struct {
    FILE *out;
    int graph_count;
} Drawing;

// Inside quotes, a backslash starts an escape such as \N, and an ampersand an entity.
static void write_text(FILE *out, const char *text) {
    const Line safe = printable(text ? text : "");
    for (const char *at = safe.text; *at; at++) {
        if (*at == '"' || *at == '\\')
            fputc('\\', out);
        fputc(*at, out);
        if (*at == '&')
            fputs("amp;", out);
    }
}

// Constants are listed in the nodes that use them, since boxes of their own would bury the rest.
static bool is_constant(const Node *node) {
    return node_is(node, "Constant");
}

static void write_constant(FILE *out, int input, const Value *value) {
    const Tensor tensor = value_tensor(value);
    fprintf(out, "\\nin %d: %s%s", input, type_name(tensor.type), shape_text(&tensor.shape).text);
    const int64_t count = tensor_count(&tensor);
    const bool shown = tensor.data && tensor.type != OVR_STRING && count <= MOST_VALUES;
    for (int64_t i = 0; shown && i < count; i++)
        fprintf(out, "%s%g", i ? ", " : " = ", tensor_get_float(&tensor, i));
}

// The file's word for it, unless a transform has made it another op.
static const char *op_text(const Node *node) {
    const Spelling *spelling = &node->spelling;
    int version;
    const bool holds =
        spelling->type && op_find(spelling->type, spelling->opset, &version) == node->op;
    return holds ? spelling->type : node->op->name;
}

static void write_label(FILE *out, const Node *node) {
    write_text(out, op_text(node));
    fputs("\\n", out);
    write_text(out, node->name);
    int lines = 0;
    for (int i = 0; i < node->input_count; i++)
        if (is_constant(node->inputs[i]->producer) && lines++ < MOST_PORT_LINES)
            write_constant(out, i, node->inputs[i]);
    for (const Value *value = node->outputs; value < node->outputs + node->output_count; value++)
        if (lines++ < MOST_PORT_LINES)
            fprintf(out, "\\nout: %s%s", type_name(value->type), shape_text(&value->shape).text);
    if (lines > MOST_PORT_LINES)
        fprintf(out, "\\nand %d more", lines - MOST_PORT_LINES);
}

static void write_node(FILE *out, int graph, const Node *node) {
    fprintf(out, "  n%d_%d [label=\"", graph, node->id);
    write_label(out, node);
    fputc('"', out);
    if (node_is(node, "Parameter") || node_is(node, "Result"))
        fputs(", fillcolor=lightblue", out);
    else if (node->in_epilogue)
        fputs(", style=\"rounded,dashed\"", out);
    fputs("];\n", out);
}

// An end is numbered where its node has other ports on that side.
static void write_edges(FILE *out, int graph, const Node *node) {
    int drawn = 0;
    for (int i = 0; i < node->input_count; i++)
        drawn += !is_constant(node->inputs[i]->producer);
    for (int i = 0; i < node->input_count; i++) {
        const Value *value = node->inputs[i];
        if (is_constant(value->producer))
            continue;
        fprintf(out, "  n%d_%d -> n%d_%d", graph, value->producer->id, graph, node->id);
        if (value->producer->output_count > 1)
            fprintf(out, " [taillabel=%d]", value->index);
        if (drawn > 1)
            fprintf(out, " [headlabel=%d]", i);
        fputs(";\n", out);
    }
}

static void write_graph(Drawing *drawing, const Graph *graph);

static void write_body(Drawing *drawing, int outer, const Node *node, int index) {
    FILE *out = drawing->out;
    const Graph *body = node->bodies[index].graph;
    const int inner = drawing->graph_count;
    fprintf(out, "  subgraph cluster_%d {\n  label=\"%s of ", inner,
            node->body_count == 1 ? "body" : (index == 0 ? "then branch" : "else branch"));
    write_text(out, node->name);
    fputs("\";\n", out);
    write_graph(drawing, body);
    fputs("  }\n", out);
    const Node *first = body->first;
    while (first && is_constant(first))
        first = first->next;
    if (first)
        fprintf(out, "  n%d_%d -> n%d_%d [lhead=cluster_%d, style=dotted];\n", outer, node->id,
                inner, first->id, inner);
}

static void write_graph(Drawing *drawing, const Graph *graph) {
    const int number = drawing->graph_count++;
    for (const Node *node = graph->first; node; node = node->next) {
        if (is_constant(node))
            continue;
        write_node(drawing->out, number, node);
        write_edges(drawing->out, number, node);
        for (int i = 0; i < node->body_count; i++)
            write_body(drawing, number, node, i);
    }
}

static Status write_file(const Graph *graph, const char *title, const char *path, Error *error) {
    OutputFile file;
    TRY(output_open(&file, path, error));
    fputs("digraph model {\n  label=\"", file.stream);
    write_text(file.stream, title);
    fputs("\";\n"
          "  graph [labelloc=t, compound=true, ranksep=0.3, fontname=Helvetica];\n"
          "  node [shape=box, style=\"rounded,filled\", fillcolor=whitesmoke, fontname=Helvetica, "
          "fontsize=10];\n"
          "  edge [fontname=Helvetica, fontsize=9];\n",
          file.stream);
    write_graph(&(Drawing){file.stream}, graph);
    fputs("}\n", file.stream);
    return output_close(&file, OVR_OK, error);
}

Status graphviz_write_model(const ovr_model *model, const char *path, Error *error) {
    return write_file(model->graph, "as read", path, error);
}

Status graphviz_write_compiled(const ovr_compiled *compiled, const char *path, Error *error) {
    return write_file(compiled->program->graph, compiled->description, path, error);
}
