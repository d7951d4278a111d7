#include "tools/ovbench/tokens.h"

#include "core/clock.h"
#include "tools/common/ports.h"

#include <string.h>

typedef enum { TOKEN_IDS, ATTENTION_MASK, POSITIONS, TOKEN_TYPES, BEAMS, NO_ROLE } Role;

static const char *const ROLE_NAMES[NO_ROLE] = {"input_ids", "attention_mask", "position_ids",
                                                "token_type_ids", "beam_idx"};

enum { SMALLEST_VOCABULARY = 32 };

bool is_language_model(const ovr_model *model) {
    return ovr_model_find_input(model, ROLE_NAMES[TOKEN_IDS]) >= 0 &&
           ovr_model_find_input(model, ROLE_NAMES[BEAMS]) >= 0;
}

static Role role_of(const ovr_model *model, int input) {
    Role role = TOKEN_IDS;
    while (role < NO_ROLE && ovr_model_find_input(model, ROLE_NAMES[role]) != input)
        role++;
    return role;
}

Status feeder_open(Feeder *feeder, const ovr_model *model, ovr_request *request, TokenCounts counts,
                   Arena *arena, Error *error) {
    const int count = ovr_model_input_count(model);
    *feeder = (Feeder){model, request, counts, ARENA_NEW(arena, Tensor, count)};
    REQUIRE_MEMORY(feeder->inputs, error);
    const int64_t longest =
        saturating_add(counts.prompt, max_i64(counts.decoded, MOST_PROFILED_RUNS));
    for (int i = 0; i < count; i++) {
        const ovr_port port = ovr_model_input(model, i);
        if (role_of(model, i) == NO_ROLE || port.type == OVR_STRING)
            return UNSUPPORTED(error, "input %s cannot be made up from tokens",
                               port_label(&port, i).text);
        feeder->inputs[i] = (Tensor){port.type, SHAPE(counts.batch, longest), NULL};
        TRY(shape_check(&feeder->inputs[i].shape, error));
        TRY(tensor_allocate(&feeder->inputs[i], arena, error));
    }
    return OVR_OK;
}

static int64_t made_up_value(Role role, int64_t item, int64_t position) {
    switch (role) {
    case TOKEN_IDS: return (item + 7 * position) % SMALLEST_VOCABULARY;
    case ATTENTION_MASK: return 1;
    case POSITIONS: return position;
    case BEAMS: return item;
    default: return 0;
    }
}

// `times` may be NULL.
static Status feed(Feeder *feeder, int64_t tokens, Latencies *times, Error *error) {
    const int64_t batch = feeder->counts.batch;
    for (int i = 0; i < ovr_model_input_count(feeder->model); i++) {
        const Role role = role_of(feeder->model, i);
        const int64_t columns = role == BEAMS            ? 1
                                : role == ATTENTION_MASK ? feeder->length + tokens
                                                         : tokens;
        Tensor *input = &feeder->inputs[i];
        input->shape = role == BEAMS ? SHAPE(batch) : SHAPE(batch, columns);
        for (int64_t at = 0; at < batch * columns; at++)
            tensor_set_int(input, at,
                           made_up_value(role, at / columns, feeder->length + at % columns));
        TRY(ovr_request_set_input(feeder->request, i, input, error));
    }
    const double start_ms = now_ms();
    TRY(ovr_request_run(feeder->request, error));
    if (times)
        latencies_add(times, now_ms() - start_ms);
    feeder->length += tokens;
    return OVR_OK;
}

static Status start_text(Feeder *feeder, Latencies *times, Error *error) {
    ovr_request_reset_state(feeder->request);
    feeder->length = 0;
    return feed(feeder, feeder->counts.prompt, times, error);
}

Status feed_prompt(Feeder *feeder, Error *error) {
    return start_text(feeder, NULL, error);
}

Status time_tokens(Feeder *feeder, Budget budget, Arena *arena, TokenTimes *times, Error *error) {
    TRY(latencies_create(&times->prompts, arena, error));
    TRY(latencies_create(&times->tokens, arena, error));
    const double deadline_ms = now_ms() + 1000 * budget.seconds;
    do {
        TRY(start_text(feeder, &times->prompts, error));
        for (int64_t i = 0; i < feeder->counts.decoded; i++)
            TRY(feed(feeder, 1, &times->tokens, error));
    } while (times->prompts.count < budget.iterations || now_ms() < deadline_ms);
    return OVR_OK;
}

static Status run_profiled(void *context, Error *error) {
    Feeder *feeder = context;
    return feeder->counts.decoded ? feed(feeder, 1, NULL, error) : feed_prompt(feeder, error);
}

Status profile_tokens(Feeder *feeder, Arena *arena, Profile *profile, Error *error) {
    enum { LONGEST_SECONDS = 2 };
    TRY(feed_prompt(feeder, error));
    return profile_runs(feeder->request, run_profiled, feeder, LONGEST_SECONDS, arena, profile,
                        error);
}
