// Running a plan's steps, and telling an observer.
#pragma once

#include "runtime/session.h"

// `bases` has the addresses of the ports; the arena's is filled in here.
Status plan_execute(const Plan *plan, void **bases, int threads, Session *session);

// These do nothing if nobody is listening.
void report_step(const Session *session, const Step *step, double start);
void report_activation(const Session *session, const Value *value, const Tensor *tensor);
