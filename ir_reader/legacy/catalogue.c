#include "ir_reader/legacy/catalogue.h"

#include "core/text.h"

const LayerForm *const LAYER_FAMILIES[] = {
    WINDOW_FORMS,    RESIZING_FORMS,  ARITHMETIC_FORMS, MOVEMENT_FORMS,
    DETECTION_FORMS, SELECTION_FORMS, RECURRENT_FORMS,  NULL};

const LayerForm *catalogue_find(const char *type) {
    for (int i = 0; LAYER_FAMILIES[i]; i++)
        for (const LayerForm *form = LAYER_FAMILIES[i]; form->type; form++)
            if (text_alike(form->type, type))
                return form;
    return NULL;
}
