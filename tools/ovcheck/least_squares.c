#include "tools/ovcheck/least_squares.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ITERATIONS = 25, MOST_RETRIES = 6 };

static const double NUDGE = 1e-3;   // for derivatives: well above the noise of f32
static const double STALLED = 0.98; // the share of the cost that a useless step leaves

typedef struct {
    const Problem *problem;
    double *current, *trial, *slopes; // residuals; `slopes` has a row for each unknown
    double damping;
} Solver;

static double dot(const double *a, const double *b, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static Status find_slopes(Solver *solver, const double *unknowns, Error *error) {
    const Problem *problem = solver->problem;
    for (int k = 0; k < problem->unknown_count; k++) {
        double nudged[MOST_UNKNOWNS] = {0};
        memcpy(nudged, unknowns, problem->unknown_count * sizeof(double));
        nudged[k] += NUDGE;
        double *row = solver->slopes + k * problem->residual_count;
        TRY(problem->residuals(problem->context, nudged, row, error));
        for (int64_t i = 0; i < problem->residual_count; i++)
            row[i] = (row[i] - solver->current[i]) / NUDGE;
    }
    return OVR_OK;
}

// Solves the damped normal equations, which are positive definite and need no pivoting.
static void propose(const Solver *solver, const double *unknowns, double *proposal) {
    const int n = solver->problem->unknown_count;
    const int64_t count = solver->problem->residual_count;
    double system[MOST_UNKNOWNS][MOST_UNKNOWNS + 1] = {0};
    for (int row = 0; row < n; row++) {
        for (int k = 0; k < n; k++)
            system[row][k] = dot(solver->slopes + row * count, solver->slopes + k * count, count);
        system[row][row] = system[row][row] * (1 + solver->damping) + 1e-300;
        system[row][n] = dot(solver->slopes + row * count, solver->current, count);
    }
    for (int pivot = 0; pivot < n; pivot++)
        for (int row = 0; row < n; row++) {
            const double factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
            for (int k = 0; k <= n; k++)
                system[row][k] -= factor * system[pivot][k];
        }
    for (int k = 0; k < n; k++)
        proposal[k] = unknowns[k] - fmax(-1, fmin(1, system[k][n] / system[k][k]));
}

// Takes one step if any lowers the cost.
static Status descend(Solver *solver, double *unknowns, double *cost, Error *error) {
    const Problem *problem = solver->problem;
    for (int retry = 0; retry < MOST_RETRIES; retry++) {
        double proposal[MOST_UNKNOWNS] = {0};
        propose(solver, unknowns, proposal);
        TRY(problem->residuals(problem->context, proposal, solver->trial, error));
        const double new_cost = dot(solver->trial, solver->trial, problem->residual_count);
        solver->damping *= new_cost < *cost ? 0.1 : 10;
        if (new_cost < *cost) {
            *cost = new_cost;
            memcpy(unknowns, proposal, problem->unknown_count * sizeof(double));
            memcpy(solver->current, solver->trial, problem->residual_count * sizeof(double));
            break;
        }
    }
    return OVR_OK;
}

static Status iterate(Solver *solver, double *unknowns, Error *error) {
    const Problem *problem = solver->problem;
    TRY(problem->residuals(problem->context, unknowns, solver->current, error));
    double cost = dot(solver->current, solver->current, problem->residual_count);
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        const double before = cost;
        TRY(find_slopes(solver, unknowns, error));
        TRY(descend(solver, unknowns, &cost, error));
        if (!(cost < STALLED * before))
            break;
    }
    return OVR_OK;
}

Status least_squares(const Problem *problem, double *unknowns, Error *error) {
    const int64_t count = problem->residual_count;
    double *memory = calloc(count, (2 + problem->unknown_count) * sizeof(double));
    REQUIRE_MEMORY(memory, error);
    Solver solver = {problem, memory, memory + count, memory + 2 * count, .damping = 1e-3};
    const Status status = iterate(&solver, unknowns, error);
    free(memory);
    return status;
}
