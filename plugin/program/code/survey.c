/* What a program may do at most, from everything that its files name, reached or not. */
#include "program/code/library.h"

enum { HIGHEST_DEVICE = 63 };

/* Text that is found inside a string or a word of the command. */
static const struct able telling_texts[] = {{READS_RANK | KNOWS_RANKS, "RANK"},
                                            {READS_RANK | KNOWS_RANKS, "PROCID"},
                                            {READS_RANK | KNOWS_RANKS, "LOCALID"},
                                            {READS_RANK | KNOWS_RANKS, "NODEID"},
                                            {READS_RANK, "HOSTNAME"},
                                            {READS_RANK, "NODENAME"},
                                            {READS_RANK, "TASK_PID"},
                                            {READS_RANK, "CUDA_VISIBLE"},
                                            {READS_INDEX | VARIES, "ARRAY"},
                                            {READS_INDEX | VARIES, "TASK_ID"},
                                            {VARIES, "JOB_ID"},
                                            {VARIES, "JOBID"},
                                            {SETS_THREADS, "_THREADS"},
                                            {MADE_TO_SPREAD | CAN_REACH_NODES, "NODELIST"},
                                            {0, NULL}};

struct devices {
    uint64_t literal;   /* a bit for each index */
    size_t computed;    /* places where an index is worked out */
    bool varying;       /* one of them was not seen to run just once */
    const char *target; /* what the latest x.to(...) called its device */
    bool several_targets;
};

static bool has_word(const char *list, const char *word, size_t length)
{
    for (const char *at = list; (at = strstr(at, word)) != NULL; at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

static const struct able *row_of_package(const struct reading *reading, const char *name)
{
    const size_t length = strlen(name);
    for (const struct able *row = reading->language->packages; row->names != NULL && length > 0; row++)
        if (has_word(row->names, name, length))
            return row;
    return NULL;
}

const struct able *known_package(struct reading *reading, const char *name)
{
    struct symbol *const symbol = symbol_for(reading, name);
    if (symbol->was_looked_up)
        return symbol->package;
    const char *const dot = strchr(name, '.');
    symbol->was_looked_up = true;
    symbol->package = row_of_package(reading, name);
    if (symbol->package == NULL && dot != NULL)
        symbol->package = row_of_package(reading, format(reading->arena, "%.*s.*", (int)(dot - name), name));
    return symbol->package;
}

uint32_t package_abilities(struct reading *reading, const char *name)
{
    const struct able *const package = known_package(reading, name);
    return package != NULL ? package->abilities : ANYTHING;
}

static void mark_names(struct reading *reading)
{
    for (const struct able *row = reading->language->names; row->names != NULL; row++) {
        for (const char *name = row->names; *name != '\0';) {
            const char *const end = strchrnul(name, ' ');
            struct symbol *const symbol =
                spelt_symbol(&reading->lexicon->symbols, name, (size_t)(end - name));
            if (symbol != NULL)
                symbol->abilities = row->abilities;
            name = end + (*end == ' ');
        }
    }
}

static uint32_t abilities_of_mention(const struct term *term)
{
    const uint32_t abilities = term->name->abilities;
    const uint32_t of_workers = term->name->leads_to_workers && !term->explained ? CAN_THREAD : 0;
    const bool is_excused = (abilities & IF_SPREAD) || ((abilities & IF_BARE) && term->kind == TERM_MEMBER) ||
                            ((abilities & IF_UNEXPLAINED) && term->explained) ||
                            ((abilities & IF_UNKEYED) && term->is_keyed) ||
                            ((abilities & IF_CALLED) && !term->is_callee);
    return of_workers | (is_excused ? 0 : abilities);
}

/* The parts of a module's name count as mentions. So does a name that is imported under another. */
static uint32_t abilities_of_import(const struct reading *reading, const struct term *import)
{
    uint32_t abilities = 0;
    for (const char *dot = import->name->text; (dot = strchr(dot, '.')) != NULL; dot++) {
        const struct symbol *const part =
            spelt_symbol(&reading->lexicon->symbols, dot + 1, strcspn(dot + 1, "."));
        abilities |= part != NULL && !(part->abilities & (IF_BARE | IF_CALLED)) ? part->abilities : 0;
    }
    for (const struct term *name = import->b; name != NULL; name = name->next)
        if (name->name != NULL && name->a != NULL)
            abilities |= name->name->abilities | (name->name->leads_to_workers ? CAN_THREAD : 0);
    return abilities;
}

static void note_device_site(struct devices *devices, int64_t index, const struct term *site)
{
    if (index >= 0) {
        devices->literal |= UINT64_C(1) << least(index, HIGHEST_DEVICE);
        return;
    }
    devices->computed++;
    devices->varying |= site == NULL || site->visits != 1;
}

static bool has_capitals(const char *text, size_t length)
{
    for (size_t i = 1; i < length; i += 2) /* every text of the table has three in a row */
        if (text[i] >= 'A' && text[i] <= 'Z')
            return true;
    return false;
}

static inline bool text_ends_in(const char *text, size_t length, const char *ending)
{
    const size_t size = strlen(ending);
    return length >= size && (text[length - 1] | ' ') == ending[size - 1] &&
           strncasecmp(text + length - size, ending, size) == 0;
}

static uint32_t abilities_of_text(const char *text, size_t length, struct devices *devices,
                                  const struct term *site)
{
    enum { LONGEST_KEY = 64 };
    uint32_t abilities = 0;
    if (length > LONGEST_KEY)
        return 0;
    const char *const colon = memrchr(text, ':', length);
    const size_t kind_end = colon != NULL ? (size_t)(colon - text) : length;
    if (text_ends_in(text, kind_end, "cuda") || text_ends_in(text, kind_end, "gpu")) {
        const char *digits = text + kind_end + 1;
        int64_t index = -1;
        if (colon != NULL && (kind_end + 1 == length || *digits != ' '))
            note_device_site(devices, kind_end + 1 < length && read_digits(&digits, &index) ? index : -1,
                             site);
        abilities |= kind_end <= strlen("cuda") && *text != '-' ? CAN_GPU : 0;
    } else if (text_ends_in(text, length, "device_map")) {
        abilities |= CAN_MANY_GPUS;
    }
    if (length >= strlen("RANK") && has_capitals(text, length) && memchr(text, ' ', length) == NULL)
        for (const struct able *row = telling_texts; row->names != NULL; row++)
            abilities |= memmem(text, length, row->names, strlen(row->names)) != NULL ? row->abilities : 0;
    return abilities;
}

/* The last name or key of a.b or a["b"]. NULL for anything else, and for a type, which "to" also takes. */
static const char *name_of_target(struct arena *arena, const struct term *target)
{
    const bool is_keyed = target->kind == TERM_INDEX && target->b != NULL && target->b->kind == TERM_STRING;
    const char *const name = is_keyed ? arena_copy(arena, target->b->text, (size_t)target->b->number)
                             : mentioned(target) != NULL ? target->name->text
                                                         : NULL;
    const bool is_type = name != NULL && (text_ends_in(name, strlen(name), "type") ||
                                          (target->kind == TERM_MEMBER && mentions(target->a, "torch")));
    return is_type ? NULL : name;
}

/* a.to(args.teacher_device) and b.to(args.student_device) may mean two, whatever their values look like. */
static void survey_target(struct arena *arena, struct devices *devices, const struct term *call)
{
    const char *const name =
        call->b != NULL && mentions(call->a, "to") ? name_of_target(arena, call->b) : NULL;
    if (name == NULL)
        return;
    devices->several_targets |= devices->target != NULL && !same_in_any_case(devices->target, name);
    devices->target = name;
}

/* set_device(i), x.cuda(i), device("cuda", i), x.to(1) and device=1. */
static void survey_device_call(struct devices *devices, const struct term *call)
{
    const struct term *index = call->b;
    if (index == NULL)
        return;
    const bool always = !mentions(call->a, "to") && !mentions(call->a, "device");
    if (mentions(call->a, "device") && index->next != NULL)
        index = index->next;
    else if (!always && index->kind != TERM_NUMBER)
        return;
    if (index->kind != TERM_NAMED || !same(index->name->text, "non_blocking"))
        note_device_site(devices, index->kind == TERM_NUMBER ? index->number : -1, call);
}

static uint32_t survey_call(struct reading *reading, struct devices *devices, const struct term *call)
{
    const uint32_t abilities = mentioned(call->a) != NULL ? call->a->name->abilities : 0;
    if (abilities & NAMES_DEVICE) {
        survey_device_call(devices, call);
        survey_target(reading->arena, devices, call);
    }
    for (const struct term *actual = call->b; actual != NULL && (abilities & IF_SPREAD);
         actual = actual->next)
        if (actual->kind == TERM_SPREAD)
            return abilities;
    return 0;
}

uint32_t abilities_of_key(const struct reading *reading, const struct term *key)
{
    const char *const name = arena_copy(reading->arena, key->text, (size_t)key->number);
    const struct field value = reading->call->variable(reading->call->context, name);
    const bool is_the_jobs = value.place.line > 0 || starts_with(name, "SLURM_");
    return value.text != NULL && is_unknown(value.text) && is_the_jobs ? READS_RANK | READS_INDEX | VARIES
                                                                       : 0;
}

static bool reads_by_key(const struct term *term)
{
    const struct term *const reader =
        term->a->kind == TERM_MEMBER && !(term->a->name->abilities & IF_UNKEYED) ? term->a->a : term->a;
    return term->a->is_keyed && term->b != NULL && term->b->kind == TERM_STRING &&
           mentioned(reader) != NULL && (reader->name->abilities & IF_UNKEYED);
}

static void survey_unit(struct reading *reading, struct unit *unit, struct devices *devices)
{
    uint32_t abilities = 0;
    for (struct term *term = unit->tree; term != NULL; term = term->older) {
        if (mentioned(term) != NULL && (term->name->abilities != 0 || term->name->leads_to_workers))
            abilities |= abilities_of_mention(term);
        else if (term->kind == TERM_STRING)
            abilities |= abilities_of_text(term->text, (size_t)term->number, devices, term);
        else if ((term->kind == TERM_CALL || term->kind == TERM_INDEX) && reads_by_key(term))
            abilities |= abilities_of_key(reading, term->b);
        else if (term->kind == TERM_CALL)
            abilities |= survey_call(reading, devices, term);
        else if (term->kind == TERM_BINARY && term->operation == OP_MATRIX_PRODUCT)
            abilities |= CAN_BLAS;
        else if (term->kind == TERM_NAMED && term->name != NULL && (term->name->abilities & AS_KEYWORD))
            abilities |= term->name->abilities;
        else if (term->kind == TERM_IMPORT)
            abilities |= abilities_of_import(reading, term);
    }
    reading->abilities |= abilities;
}

static void load_the_rest(struct reading *reading)
{
    for (struct unit *unit = reading->units; unit != NULL; unit = unit->next)
        for (struct term *term = unit->tree; term != NULL; term = term->older)
            if (reading->language->loading_terms & TERM_BIT(term->kind))
                reading->abilities |= reading->language->survey(reading, unit, term);
}

void survey_code(struct reading *reading)
{
    struct devices devices = {0};
    load_the_rest(reading);
    mark_names(reading);
    for (struct unit *unit = reading->units; unit != NULL; unit = unit->next)
        survey_unit(reading, unit, &devices);
    for (size_t i = 0; i < reading->words.count; i++) {
        const char *const word = reading->words.items[i].text;
        reading->abilities |= abilities_of_text(word, strlen(word), &devices, NULL) & ~(uint32_t)CAN_GPU;
    }
    const bool by_rank = reading->behaviour->rank_picks_device;
    const size_t named = (size_t)__builtin_popcountll(devices.literal) + (by_rank ? 1 : devices.computed);
    if (named > 1 ||
        (!by_rank && (devices.varying || devices.several_targets || (reading->abilities & GPU_FOR_RANK))))
        reading->abilities |= CAN_MANY_GPUS;
}
