#include "ir_reader/legacy/catalogue.h"

#include <strings.h>

const LayerForm *catalogue_find(const char *type) {
    static const LayerForm *const FAMILIES[] = {SPATIAL_FORMS,   ARITHMETIC_FORMS, MOVEMENT_FORMS,
                                                DETECTION_FORMS, SELECTION_FORMS,  RECURRENT_FORMS};
    for (int i = 0; i < COUNT_OF(FAMILIES); i++)
        for (const LayerForm *form = FAMILIES[i]; form->type; form++)
            if (strcasecmp(form->type, type) == 0)
                return form;
    return NULL;
}
