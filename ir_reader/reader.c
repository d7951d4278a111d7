#include "ir_reader/reader.h"
