// What to make of each X(result, name, parameters) in the lists that the build collects from the
// kernels' definitions.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): these are declarators
#define KERNEL_MEMBER(result, name, parameters) result(*name) parameters;
#define KERNEL_DECLARATION(result, name, parameters) result KERNEL(name) parameters;
#define KERNEL_ENTRY(result, name, parameters) .name = KERNEL(name),
// NOLINTEND(bugprone-macro-parentheses)
