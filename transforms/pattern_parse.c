// From a pattern's text to its terms, by recursive descent.
#include "core/text.h"
#include "transforms/pattern.h"

#include <string.h>

// The operators, from the loosest to the tightest.
static const struct {
    TermKind kind;
    const char *sign, *inverse_sign;
} LEVELS[] = {{TERM_CHOICE, "|", NULL}, {TERM_SUM, "+", "-"}, {TERM_PRODUCT, "*", "/"}};

typedef struct Parser {
    const char **cursor;
    Arena *arena;
    Error *error;
} Parser;

static Status parse_level(const Parser *parser, int level, Term **term);

static Status new_term(const Parser *parser, TermKind kind, Term **term) {
    *term = ARENA_NEW(parser->arena, Term, 1);
    REQUIRE_MEMORY(*term, parser->error);
    (*term)->kind = kind;
    return OVR_OK;
}

static Status parse_operand(const Parser *parser, int level, Term *owner) {
    REQUIRE(owner->operand_count < MOST_TERM_OPERANDS, parser->error, "too many operands");
    return parse_level(parser, level, &owner->operands[owner->operand_count++]);
}

static Status expect(const Parser *parser, const char *text) {
    REQUIRE(text_take(parser->cursor, text), parser->error, "expected \"%s\" at \"%s\"", text,
            *parser->cursor);
    return OVR_OK;
}

static Status parse_inputs(const Parser *parser, Term *term) {
    int version;
    term->kind = TERM_OP;
    term->op = op_find(term->name, 0, &version);
    REQUIRE(term->op, parser->error, "no op is named %s", term->name);
    do
        TRY(parse_operand(parser, 0, term));
    while (text_take(parser->cursor, ","));
    return expect(parser, ")");
}

static Status parse_atom(const Parser *parser, Term **term) {
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyz_ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char **cursor = parser->cursor;
    if (text_take(cursor, "(")) {
        TRY(parse_level(parser, 0, term));
        return expect(parser, ")");
    }
    TRY(new_term(parser, TERM_NAME, term));
    Term *atom = *term;
    atom->scalar = text_take(cursor, "$");
    const size_t length = strspn(*cursor, LETTERS);
    if (length == 0) {
        atom->kind = TERM_NUMBER;
        return text_take_float(cursor, &atom->number) ? OVR_OK : expect(parser, "(");
    }
    atom->name = arena_strndup(parser->arena, *cursor, length);
    REQUIRE_MEMORY(atom->name, parser->error);
    *cursor += length;
    if (text_take(cursor, "("))
        return parse_inputs(parser, atom);
    return text_take(cursor, ":") ? parse_operand(parser, COUNT_OF(LEVELS), atom) : OVR_OK;
}

static Status parse_level(const Parser *parser, int level, Term **term) {
    if (level == COUNT_OF(LEVELS))
        return parse_atom(parser, term);
    TRY(parse_level(parser, level + 1, term));
    for (Term *list = NULL;;) {
        const char *inverse_sign = LEVELS[level].inverse_sign;
        const bool inverted = inverse_sign && text_take(parser->cursor, inverse_sign);
        if (!inverted && !text_take(parser->cursor, LEVELS[level].sign))
            return OVR_OK;
        if (!list) {
            TRY(new_term(parser, LEVELS[level].kind, &list));
            list->operands[list->operand_count++] = *term;
            *term = list;
        }
        TRY(parse_operand(parser, level + 1, list));
        list->operands[list->operand_count - 1]->inverted = inverted;
    }
}

Status pattern_parse(const char **cursor, Arena *arena, Term **pattern, Error *error) {
    return parse_level(&(Parser){cursor, arena, error}, 0, pattern);
}
