/* Picks the evidence for one command: its row, its source, or the conventions. */
#include "program/behaviour.h"

#include "program/convention.h"
#include "program/known.h"
#include "program/memory.h"

/* The name of the program on a "#!" line, also behind env; "" if there is no such line. */
static const char *interpreter_of(const char *text, size_t *length)
{
    const char *name = "";
    *length = 0;
    for (const char *at = starts_with(text, "#!") ? text + 2 : ""; *length == 0;) {
        at += strspn(at, " \t");
        const char *const end = at + strcspn(at, " \t\r\n");
        if (end == at)
            break;
        const char *const slash = memrchr(at, '/', (size_t)(end - at));
        name = slash != NULL ? slash + 1 : at;
        const bool leads_on = *at == '-' || listed_span("env", name, (size_t)(end - name));
        *length = leads_on ? 0 : (size_t)(end - name);
        at = end;
    }
    return name;
}

/* Bash runs a text file that has no "#!" line itself. */
bool is_shell_script(const struct source *source)
{
    size_t length = 0;
    const char *const name = interpreter_of(source->text, &length);
    if (length == 0)
        return !listed(".py .R .r .jl .pl .m .csh .tcsh", strrchr(source->name, '.'));
    return listed_span("bash sh dash", name, length);
}

static bool only_asks(const struct call *call)
{
    return call->words.count == 2 && listed("--version -version -V --help", call->words.items[1].text);
}

/* Any of these languages can call srun itself. A thread flag shows that this program does not. */
static void count_unread_source(const struct call *call, struct behaviour *behaviour)
{
    count_by_convention(call, behaviour);
    behaviour->stays_local &= behaviour->width.basis != BY_VARIABLE;
}

static void read_java(const struct program *program, const struct call *call, struct behaviour *behaviour)
{
    struct options options = own_options(program, call);
    options.words.count = first_operand(options);
    count_unread_source(call, behaviour);
    read_java_heap(call, options, behaviour);
}

struct behaviour program_behaviour(const struct program *program, const struct call *call)
{
    struct behaviour behaviour = {.name = base_name(call->words.items[0].text), .cores = ANY_COUNT};
    call->spend(call->context, call->words.count);
    if (only_asks(call))
        behaviour.idle = true;
    else if (program == NULL)
        count_by_convention(call, &behaviour);
    else if (program->reader == READS_JAVA)
        read_java(program, call, &behaviour);
    else if (program->reader != NO_READER)
        count_unread_source(call, &behaviour);
    else
        follow_row(program, call, &behaviour);
    behaviour.may_take_more |= program != NULL && (program->traits & TAKES_MORE) != 0;
    return behaviour;
}
