#include "shell/lexer.h"

enum { ENDS_WORD = 1, STARTS_CONSTRUCT = 2, MOST_COMMENTS = 1024 };

static const uint8_t classes[256] = {
    ['\0'] = ENDS_WORD,       [' '] = ENDS_WORD,         ['\t'] = ENDS_WORD,       ['\n'] = ENDS_WORD,
    [';'] = ENDS_WORD,        ['&'] = ENDS_WORD,         ['|'] = ENDS_WORD,        ['<'] = ENDS_WORD,
    ['>'] = ENDS_WORD,        ['('] = ENDS_WORD,         [')'] = ENDS_WORD,        ['\''] = STARTS_CONSTRUCT,
    ['"'] = STARTS_CONSTRUCT, ['\\'] = STARTS_CONSTRUCT, ['`'] = STARTS_CONSTRUCT, ['$'] = STARTS_CONSTRUCT,
};

static const char *skip_nested(const char *at, int depth);

static const char *skip_escaped(const char *at, char closer)
{
    for (; *at != closer; at++)
        if (*at == '\0' || (*at == '\\' && *++at == '\0'))
            return NULL;
    return at + 1;
}

/* `at` is just past the opener. */
static const char *skip_until(const char *at, char closer, int depth)
{
    while (at != NULL && *at != closer) {
        const bool quoted = closer == '"';
        while (classes[(unsigned char)*at] == 0 && *at != closer && *at != '#')
            at++;
        if (*at == closer)
            break;
        if (*at == '\0')
            return NULL;
        if (*at == '#' && closer == ')' && is_one_of(at[-1], " \t\n"))
            at = strchrnul(at, '\n');
        else if (*at == '\\' || *at == '`' || (*at == '$' && !(quoted && at[1] == '\'')) ||
                 (!quoted && (*at == '\'' || *at == '"')) || (*at == '(' && closer == ')'))
            at = skip_nested(at, depth + 1);
        else
            at++;
    }
    return at != NULL ? at + 1 : NULL;
}

static const char *skip_nested(const char *at, int depth)
{
    if (depth > DEEPEST_SCRIPT)
        return NULL;
    switch (*at) {
    case '\\':
        return at + (at[1] != '\0' ? 2 : 1);
    case '\'':
        at = strchr(at + 1, '\'');
        return at != NULL ? at + 1 : NULL;
    case '`':
        return skip_escaped(at + 1, '`');
    case '"':
        return skip_until(at + 1, '"', depth);
    case '(':
        return skip_until(at + 1, ')', depth);
    default:
        if (at[1] == '(' || at[1] == '{')
            return skip_until(at + 2, at[1] == '(' ? ')' : '}', depth);
        if (at[1] == '[')
            return skip_until(at + 2, ']', depth);
        return at[1] == '\'' ? skip_escaped(at + 2, '\'') : at + 1;
    }
}

const char *skip_construct(const char *at)
{
    return skip_nested(at, 0);
}

static struct token fail(struct lexer *lexer)
{
    if (lexer->syntax->status == PARSED)
        lexer->syntax->status = BROKEN;
    return (struct token){TOKEN_END, {"", 0, lexer->line}, NULL};
}

static void advance(struct lexer *lexer, const char *to)
{
    for (const char *at = lexer->at; (at = memchr(at, '\n', (size_t)(to - at))) != NULL; at++)
        lexer->line++;
    lexer->at = to;
}

static bool read_word(struct lexer *lexer, struct word *word)
{
    *word = (struct word){lexer->at, 0, lexer->line};
    const char *at = lexer->at + (lexer->at[0] == '<' || lexer->at[0] == '>');
    bool has_constructs = false; /* only those can hold a line break */
    for (;;) {
        while (classes[(unsigned char)*at] == 0)
            at++;
        /* Arrays, extended patterns and process substitution keep their parentheses. */
        const bool keeps_parentheses = *at == '(' && at > word->start && is_one_of(at[-1], "=?*+@!<>");
        if (classes[(unsigned char)*at] == ENDS_WORD && !keeps_parentheses)
            break;
        const char *const end = skip_construct(at);
        if (end == NULL)
            return false;
        has_constructs = true;
        at = end;
    }
    if (has_constructs)
        advance(lexer, at);
    lexer->at = at;
    word->length = (uint32_t)(at - word->start);
    return word->length > 0;
}

static bool ends_document(const char *line, struct word delimiter)
{
    line += strspn(line, "\t");
    for (uint32_t i = 0; i < delimiter.length; i++)
        if (!is_one_of(delimiter.start[i], "'\"\\") && delimiter.start[i] != *line++)
            return false;
    return *line == '\n' || *line == '\0';
}

static void skip_documents(struct lexer *lexer)
{
    for (size_t i = 0; i < lexer->document_count; i++) {
        struct word body = {lexer->at, 0, lexer->line};
        for (bool ended = false; !ended && *lexer->at != '\0'; lexer->line++) {
            body.length = (uint32_t)(lexer->at - body.start);
            ended = ends_document(lexer->at, *lexer->documents[i]);
            lexer->at = strchrnul(lexer->at, '\n');
            lexer->at += *lexer->at == '\n';
        }
        *lexer->documents[i] = body;
    }
    lexer->document_count = 0;
}

static void skip_comment(struct lexer *lexer)
{
    struct syntax *const syntax = lexer->syntax;
    const bool fills_line = lexer->line_start + strspn(lexer->line_start, " \t") == lexer->at;
    if (fills_line && is_one_of(lexer->at[1], "SsBb") && syntax->comment_count < MOST_COMMENTS) {
        syntax->comments =
            arena_extend(lexer->arena, syntax->comments, syntax->comment_count, sizeof *syntax->comments);
        syntax->comments[syntax->comment_count++] =
            (struct comment){lexer->at, lexer->line, lexer->at > lexer->line_start};
    }
    lexer->at = strchrnul(lexer->at, '\n');
}

static void skip_blanks(struct lexer *lexer)
{
    for (;;) {
        if (*lexer->at == ' ' || *lexer->at == '\t')
            lexer->at++;
        else if (lexer->at[0] == '\\' && lexer->at[1] == '\n')
            advance(lexer, lexer->at + 2);
        else
            return;
    }
}

static struct token read_redirect(struct lexer *lexer, const char *sign)
{
    const bool is_document = starts_with(sign, "<<") && sign[2] != '<';
    const bool is_string = starts_with(sign, "<<<");
    const size_t length = is_string || (is_document && sign[2] == '-') || starts_with(sign, "&>>") ? 3
                          : is_one_of(sign[1], "<>&|")                                             ? 2
                                                                                                   : 1;
    struct token token = {.kind = TOKEN_REDIRECT};
    lexer->at = sign + length;
    skip_blanks(lexer);
    if ((is_one_of(*lexer->at, "<>") && lexer->at[1] != '(') || !read_word(lexer, &token.word) ||
        (is_document && lexer->document_count == MOST_PENDING_DOCUMENTS))
        return fail(lexer);
    if (is_document) {
        token.document = lexer->documents[lexer->document_count++] =
            arena_alloc(lexer->arena, sizeof token.word);
        *token.document = token.word;
    }
    return token;
}

static struct token take(struct lexer *lexer, enum token_kind kind, uint32_t length)
{
    lexer->at += length;
    return (struct token){kind, {lexer->at - length, length, lexer->line}, NULL};
}

/* "((" starts arithmetic only if one "))" closes both. */
static struct token read_open(struct lexer *lexer)
{
    const char *const end = lexer->at[1] == '(' ? skip_construct(lexer->at + 1) : NULL;
    if (end == NULL || *end != ')')
        return take(lexer, TOKEN_OPEN, 1);
    const struct token token = {
        TOKEN_ARITHMETIC, {lexer->at + 2, (uint32_t)(end - lexer->at - 3), lexer->line}, NULL};
    advance(lexer, end + 1);
    return token;
}

static struct token read_newline(struct lexer *lexer)
{
    const struct token token = take(lexer, TOKEN_NEWLINE, 1);
    lexer->line++;
    skip_documents(lexer);
    lexer->line_start = lexer->at;
    return token;
}

struct token next_token(struct lexer *lexer)
{
    if (lexer->syntax->status != PARSED)
        return fail(lexer);
    skip_blanks(lexer);
    if (*lexer->at == '#')
        skip_comment(lexer);
    const char *const at = lexer->at;
    switch (*at) {
    case '\0':
        return take(lexer, TOKEN_END, 0);
    case '\n':
        return read_newline(lexer);
    case ';':
        return is_one_of(at[1], ";&") ? take(lexer, TOKEN_ARM_END, starts_with(at, ";;&") ? 3 : 2)
                                      : take(lexer, TOKEN_SEMICOLON, 1);
    case '&':
        return at[1] == '>'   ? read_redirect(lexer, at)
               : at[1] == '&' ? take(lexer, TOKEN_AND, 2)
                              : take(lexer, TOKEN_AMPERSAND, 1);
    case '|':
        return at[1] == '|' ? take(lexer, TOKEN_OR, 2) : take(lexer, TOKEN_PIPE, at[1] == '&' ? 2 : 1);
    case '(':
        return read_open(lexer);
    case ')':
        return take(lexer, TOKEN_CLOSE, 1);
    default:
        break;
    }
    const char *sign = at;
    while (is_digit(*sign))
        sign++;
    if ((*sign == '<' || *sign == '>') && (sign[1] != '(' || sign > at))
        return read_redirect(lexer, sign);
    struct token token = {.kind = TOKEN_WORD};
    return read_word(lexer, &token.word) ? token : fail(lexer);
}
