#include "devices/cpu/product/factor.h"

#include "ops/builder.h"

#include <math.h>

static const Form *const SPECIAL_FORMS[] = {&narrow_form, &folded_form, &crossed_form,
                                            &paired_form};

static ProductFacts facts_of(const Kernels *kernels, const Product *product) {
    const Prepacked *prepacked = product->prepacked;
    const bool is_one = shape_count(&product->batch.shape) == 1;
    return (ProductFacts){
        .rows = shape_count(&product->rows.shape),
        .depth = shape_count(&product->depth.shape),
        .columns = product->columns,
        .run = product_run(product),
        .vectors = ceil_div(product->columns, kernels->lanes),
        .is_one = is_one,
        .is_constant =
            is_one && (prepacked ? !prepacked->strips.data : value_is_constant(product->weights)),
        .prepacked = prepacked};
}

static const Form *quickest_form(const Cpu *cpu, const ProductFacts *facts) {
    enum { SHALLOWEST = 6 }; // so that it does not matter how a picture's few planes lie
    const double least_gain = 0.03;
    const Form *best = &plain_form;
    double least = plain_form.cost(cpu, facts) * (1 - least_gain);
    for (int i = 0; facts->depth >= SHALLOWEST && i < COUNT_OF(SPECIAL_FORMS); i++) {
        const double cost = SPECIAL_FORMS[i]->cost(cpu, facts);
        best = cost < least ? SPECIAL_FORMS[i] : best;
        least = fmin(cost, least);
    }
    return best;
}

static Factor begin_factor(Planner *planner, const Product *product, const Form *form) {
    const Kernels *kernels = cpu_of(planner)->kernels;
    return (Factor){.form = form,
                    .kernels = kernels,
                    .a_columns = gemm_columns(planner, loops_of(&product->depth, GEMM_A)),
                    .depth = shape_count(&product->depth.shape),
                    .columns = product->columns,
                    .run = product_run(product),
                    .depth_blocks = 1,
                    .panel_width = kernels->panel_width};
}

Factor factor_of(Planner *planner, const Product *product) {
    Product ordered = *product;
    ordered.depth = product_depth_by_runs(product);
    const ProductFacts facts = facts_of(cpu_of(planner)->kernels, product);
    const Form *form = quickest_form(cpu_of(planner), &facts);
    // The plain form takes any order, and the weights' own packs quickest.
    const Product *chosen = form == &plain_form ? product : &ordered;
    Factor factor = begin_factor(planner, chosen, form);
    if (!form->make(planner, chosen, &factor)) {
        factor.form = &plain_form;
        plain_form.make(planner, chosen, &factor);
    }
    return factor;
}
