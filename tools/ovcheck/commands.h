// The subcommands. Each takes its own name as argv[0], and returns the exit status.
#pragma once

int command_golden(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_shapes(int argc, char **argv);
