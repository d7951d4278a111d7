// Checking case folders against their stored outputs, and recording them.
#pragma once

#include "tools/ovcheck/case_folder.h"
#include "tools/ovcheck/comparison.h"
#include "tools/ovcheck/samples.h"

typedef struct GoldenSettings {
    RuleOptions rules;
    bool quiet, no_cause;
    const char *junit;
    bool record, force;
    const char *model;
    int steps;
    DeviceFlags device;
    SampleOptions samples;
} GoldenSettings;

typedef struct OutputResult {
    int step; // or -1 in a case without steps
    int index;
    const char *name;
    ElementType type;
    Shape shape;
    bool is_stored;        // if not, it only has to be finite
    Comparison comparison; // with what is stored, or else with itself
    const char *problem;   // NULL if it passes
    const char *cause;     // or NULL
} OutputResult;

typedef enum { CASE_PASSED, CASE_FAILED, CASE_BROKEN, CASE_VERDICTS } CaseVerdict;

typedef struct CaseResult {
    const char *folder;
    CaseVerdict verdict;
    const char *message; // why it could not be read or run
    double seconds;
    OutputResult *outputs;
    int output_count;
} CaseResult;

typedef struct SuiteResult {
    CaseResult *cases;
    int count;
    int verdicts[CASE_VERDICTS];
} SuiteResult;

// A case that cannot be read or run is a result too, so this fails only for lack of memory.
Status golden_check(const char *folder, const GoldenSettings *settings, Arena *arena,
                    CaseResult *result, Error *error);

// One output that breaks its rule.
typedef struct Failure {
    const Case *opened;
    Engine *engine;
    const ovr_options *options;
    int step, index;
    const Rule *rule;
    Tensors actual; // all of that step's outputs
} Failure;

// Looks for a cause in the tensors alone, and if `thorough`, by running the model again.
Status golden_find_cause(const Failure *failure, bool thorough, Line *cause, Error *error);

// Writes the case, and says what it wrote in `summary`.
Status golden_record(const char *folder, const GoldenSettings *settings, Line *summary,
                     Error *error);

void golden_print_case(FILE *stream, const CaseResult *result, int index, int count, bool detailed);
void golden_print_totals(const SuiteResult *suite);
Status golden_print_json(const SuiteResult *suite, Error *error);
Status golden_write_junit(const SuiteResult *suite, const char *path, Error *error);
