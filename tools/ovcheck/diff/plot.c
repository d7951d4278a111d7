// The errors of each step on a logarithmic axis.
#include "tools/common/files.h"
#include "tools/ovcheck/diff/report.h"

#include <math.h>

enum { WIDTH = 960, HEIGHT = 440, LEFT = 64, RIGHT = 936, TOP = 72, BOTTOM = 388 };
enum { LOWEST_DECADE = -9, HIGHEST_DECADE = 1 };

typedef struct {
    const char *label, *colour;
    size_t offset; // of its value in a Pair
    bool joined, dotted;
} Series;

static const Series SERIES[] = {
    {"tolerance for unexplained", "#999999", offsetof(Pair, tolerance), .joined = true},
    {"total", "#0072b2", offsetof(Pair, total), .joined = true, .dotted = true},
    {"own", "#e69f00", offsetof(Pair, own), .dotted = true},
    {"unexplained by rounding", "#009e73", offsetof(Pair, unexplained), .dotted = true},
};

static const char ALARM[] = "#d55e00";

static double x_of(const Diff *diff, const Pair *pair) {
    return LEFT + (RIGHT - LEFT) * ((double)(pair - diff->pairs) + 0.5) / diff->pair_count;
}

// Zero lies on the bottom edge and infinity on the top.
static double y_of(double value) {
    const double decade = fmin(fmax(log10(value), LOWEST_DECADE), HIGHEST_DECADE);
    return BOTTOM - (BOTTOM - TOP) * (decade - LOWEST_DECADE) / (HIGHEST_DECADE - LOWEST_DECADE);
}

static double value_of(const Series *series, const Pair *pair) {
    return pair->verdict == PAIR_INPUT ? NAN
                                       : *(const double *)((const char *)pair + series->offset);
}

static void draw_axes(FILE *out, const Diff *diff) {
    for (int decade = LOWEST_DECADE; decade <= HIGHEST_DECADE; decade++) {
        const double y = y_of(pow(10, decade));
        fprintf(out, "<path d=\"M%d %.1fH%d\" stroke=\"#e5e5e5\"/>", LEFT, y, RIGHT);
        fprintf(out, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s1e%d</text>\n", LEFT - 8,
                y + 4,
                decade == LOWEST_DECADE    ? "&#8804;"
                : decade == HIGHEST_DECADE ? "&#8805;"
                                           : "",
                decade);
    }
    const int stride = diff->pair_count <= 20 ? 1 : 5 * (int)ceil_div(diff->pair_count, 75);
    for (int i = 0; i < diff->pair_count; i += stride)
        fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%d</text>\n",
                x_of(diff, &diff->pairs[i]), BOTTOM + 20, i);
    fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">step</text>\n", (LEFT + RIGHT) / 2,
            BOTTOM + 40);
    fprintf(out,
            "<text transform=\"translate(14 %d) rotate(-90)\" text-anchor=\"middle\">"
            "relative L2 error</text>\n",
            (TOP + BOTTOM) / 2);
}

static void draw_series(FILE *out, const Diff *diff, const Series *series, int legend_x) {
    const Pair *end = diff->pairs + diff->pair_count;
    fprintf(out, "<g fill=\"%s\">\n<text x=\"%d\" y=\"%d\">%s %s</text>\n", series->colour,
            legend_x, TOP - 18, series->dotted ? "&#9679;" : "&#8212;", series->label);
    fprintf(out, "<polyline fill=\"none\" stroke=\"%s\" points=\"", series->colour);
    for (const Pair *pair = diff->pairs; series->joined && pair < end; pair++)
        if (!isnan(value_of(series, pair)))
            fprintf(out, "%.1f,%.1f ", x_of(diff, pair), y_of(value_of(series, pair)));
    fputs("\"/>\n", out);
    for (const Pair *pair = diff->pairs; series->dotted && pair < end; pair++) {
        const double value = value_of(series, pair);
        if (isnan(value))
            continue;
        fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>", x_of(diff, pair),
                y_of(value));
        markup_write(out, layer_text(pair->b->producer).text);
        fprintf(out, ": %s %s</title></circle>\n", series->label, error_text(value).text);
    }
    fputs("</g>\n", out);
}

static void write_svg(FILE *out, const Diff *diff) {
    static const int LEGEND_X[COUNT_OF(SERIES)] = {LEFT + 330, LEFT, LEFT + 70, LEFT + 135};
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\" font-size=\"12\" fill=\"#333333\">\n"
            "<rect width=\"%d\" height=\"%d\" fill=\"white\"/>\n",
            WIDTH, HEIGHT, WIDTH, HEIGHT);
    fprintf(out, "<text x=\"%d\" y=\"28\" font-size=\"15\" font-weight=\"bold\">", LEFT);
    markup_write(out, diff_summary(diff).text);
    fputs("</text>\n", out);
    draw_axes(out, diff);
    if (diff->finding.pair)
        fprintf(out, "<path d=\"M%.1f %dV%d\" stroke=\"%s\" stroke-dasharray=\"4 3\"/>\n",
                x_of(diff, diff->finding.pair), TOP, BOTTOM, ALARM);
    for (int i = 0; i < COUNT_OF(SERIES); i++)
        draw_series(out, diff, &SERIES[i], LEGEND_X[i]);
    fputs("</svg>\n", out);
}

static void write_element(FILE *out, const char *tag, const char *text) {
    fprintf(out, "<%s>", tag);
    markup_write(out, text);
    fprintf(out, "</%s>", tag);
}

static void write_side(FILE *out, const Side *side) {
    Line line = {0};
    line_append(&line, "%s is %s on %s", side->label, side->path, side->description);
    write_element(out, "li", line.text);
}

static void write_row(FILE *out, const Diff *diff, const Pair *pair) {
    fprintf(out, "<tr class=\"%s\"><td>%d</td>", pair_verdict_name(pair->verdict),
            (int)(pair - diff->pairs));
    write_element(out, "td", pair->b->producer->name);
    write_element(out, "td", layer_type(pair->b->producer));
    write_element(out, "td", shape_text(&sighting_of(&diff->b, pair->b)->shape).text);
    write_element(out, "td", error_text(pair->total).text);
    write_element(out, "td", error_text(pair->own).text);
    write_element(out, "td", error_text(pair->unexplained).text);
    write_element(out, "td", pair_verdict_name(pair->verdict));
    fputs("</tr>\n", out);
}

static void write_page(FILE *out, const Diff *diff) {
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>"
            "<title>ovcheck diff</title>\n<style>"
            "body{font:14px sans-serif;max-width:%dpx;margin:2em auto;padding:0 1em}"
            "table{border-collapse:collapse;width:100%%}"
            "th,td{text-align:left;padding:2px 8px;border-bottom:1px solid #e5e5e5}"
            "td:nth-child(2){overflow-wrap:anywhere}.wrong{color:%s;font-weight:bold}"
            "</style></head><body>\n",
            WIDTH, ALARM);
    write_svg(out, diff);
    fputs("<ul>", out);
    write_side(out, &diff->a);
    write_side(out, &diff->b);
    for (int i = 0; i < diff->finding.cause_count; i++)
        write_element(out, "li", diff->finding.causes[i].text);
    if (diff->parted)
        write_element(out, "li", diff->finding.headline.text);
    fputs("</ul>\n<table><tr><th>#</th><th>layer</th><th>type</th><th>shape</th><th>total</th>"
          "<th>own</th><th>unexplained</th><th>verdict</th></tr>\n",
          out);
    for (int i = 0; i < diff->pair_count; i++)
        if (diff->pairs[i].verdict != PAIR_INPUT)
            write_row(out, diff, &diff->pairs[i]);
    fputs("</table></body></html>\n", out);
}

Status diff_plot(const Diff *diff, const char *path, Error *error) {
    OutputFile file;
    TRY(output_open(&file, path, error));
    (has_extension(path, ".svg") ? write_svg : write_page)(file.stream, diff);
    return output_close(&file, OVR_OK, error);
}
