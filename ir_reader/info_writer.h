// A model's flattened rt_info back to a tree.
#pragma once

#include "core/model.h"
#include "ir_reader/xml_writer.h"

Status write_model_info(XmlWriter *xml, const Model *model, Arena *scratch, Error *error);
