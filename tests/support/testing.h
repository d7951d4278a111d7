// cmocka, with the project's own assertions.
#pragma once

#include "tests/support/checks.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
