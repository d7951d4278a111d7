// The old TensorIterator, whose maps name ports of the body's layers.
#pragma once

#include "ir_reader/legacy/translation.h"

Value *translate_iterator(Translation *t);
