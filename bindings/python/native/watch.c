// A run without the GIL, which takes it back only to profile, to warn, or to answer a signal.
#include "native.h"

#include <time.h>
#include <unistd.h>

static const double SIGNAL_INTERVAL = 0.05; // seconds

typedef struct {
    PyThreadState *thread;
    PyObject *steps;
    double next_check;
    bool has_raised;
} Watch;

// False if an exception is on its way, in which case Python must not be called.
static bool enter_python(Watch *watch) {
    if (!watch->has_raised)
        PyEval_RestoreThread(watch->thread);
    return !watch->has_raised;
}

static void leave_python(Watch *watch, bool is_well) {
    watch->has_raised = !is_well;
    watch->thread = PyEval_SaveThread();
}

static void note_step(void *user, const ovr_step_report *step) {
    Watch *watch = user;
    if (!enter_python(watch))
        return;
    PyObject *report = Py_BuildValue("Nssdd", text_to_python(step->layer), step->op, step->kernel,
                                     step->seconds, step->flops);
    leave_python(watch, append_new(watch->steps, report));
}

// The count is left out so that Python's filters show each layer once.
static void warn_of_saturation(void *user, const char *layer, int64_t count) {
    (void)count;
    Watch *watch = user;
    if (!enter_python(watch))
        return;
    PyObject *name = text_to_python(layer);
    const bool is_well = name && PyErr_WarnFormat(PyExc_RuntimeWarning, 1,
                                                  "values saturated in layer %R", name) == 0;
    Py_XDECREF(name);
    leave_python(watch, is_well);
}

static bool is_time_to_check(Watch *watch) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);
    const double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (now < watch->next_check)
        return false;
    const bool is_first_step = watch->next_check == 0;
    watch->next_check = now + SIGNAL_INTERVAL;
    return !is_first_step && gettid() == getpid(); // only the main thread handles signals
}

static bool should_stop(void *user) {
    Watch *watch = user;
    if (is_time_to_check(watch) && enter_python(watch))
        leave_python(watch, PyErr_CheckSignals() == 0);
    return watch->has_raised;
}

bool run_watched(ovr_request *request, PyObject *steps) {
    Watch watch = {.steps = steps};
    ovr_request_observe(request, &(ovr_observer){.on_step = steps == Py_None ? NULL : note_step,
                                                 .on_saturation = warn_of_saturation,
                                                 .should_stop = should_stop,
                                                 .user = &watch});
    ovr_error error;
    watch.thread = PyEval_SaveThread();
    const ovr_status status = ovr_request_run(request, &error);
    PyEval_RestoreThread(watch.thread);
    return !watch.has_raised && succeeded(status, &error);
}
