#include "layer_tables.inc"
#include "tests/kernels/layers.h"

#define DECLARATION(table) extern const LayerKind table[];
#define ENTRY(table) table,

FOR_EACH_LAYER_TABLE(DECLARATION)
static const LayerKind *const TABLES[] = {FOR_EACH_LAYER_TABLE(ENTRY)};

const LayerKind *layer_kind_at(int index) {
    for (int table = 0; table < COUNT_OF(TABLES); table++)
        for (const LayerKind *kind = TABLES[table]; kind->name; kind++)
            if (index-- == 0)
                return kind;
    return NULL;
}
