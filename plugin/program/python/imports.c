/* Finding modules among the user's files, and binding what is imported. */
#include "program/python/python.h"

#include <unistd.h>

enum { MOST_SEARCHED_FOLDERS = 6 };

/* One search for a module, in a folder or along the search path. */
struct import {
    struct import *next;
    const char *folder; /* NULL: along the search path */
    size_t path_length; /* the folders that it had then */
    struct unit *unit;
};

void start_search_path(struct reading *reading, const char *folder)
{
    words_add(reading->arena, &reading->search_path, folder);
    const struct field path = reading->call->variable(reading->call->context, "PYTHONPATH");
    const struct words folders = words_split(reading->arena, or_else(path.text, ""), ":");
    for (size_t i = 0; i < folders.count; i++)
        if (!is_unknown(folders.items[i]))
            words_include(reading->arena, &reading->search_path, folders.items[i]);
}

struct datum *extends_search_path(const struct invocation *invocation)
{
    struct reading *const reading = invocation->reading;
    const char *const folder = known_text(gives_operand(invocation));
    if (folder != NULL && !is_unknown(reading->folder))
        words_include(reading->arena, &reading->search_path, in_folder(reading, reading->folder, folder));
    return reading->unknown;
}

static const char *as_path(struct reading *reading, const char *folder, const char *module)
{
    char *const path = arena_string(reading->arena, module);
    for (char *dot = path; (dot = strchr(dot, '.')) != NULL;)
        *dot = '/';
    return in_folder(reading, folder, path);
}

static void find_file_or_folder(struct arena *arena, const char *path, struct text *reply)
{
    if (access(format(arena, "%s.py", path), F_OK) == 0 || access(format(arena, "%s/.", path), F_OK) == 0)
        text_char(reply, '+');
}

/* Most imports are of installed packages, and one question rules out all of such a package. */
static bool may_hold_package(struct reading *reading, const char *folder, const char *module)
{
    const struct call *const call = reading->call;
    const char *const root = format(reading->arena, "%.*s.py", (int)strcspn(module, "."), module);
    const char *const path =
        is_unknown(root) ? NULL : call->locate(call->context, in_folder(reading, folder, root), false);
    if (path == NULL || !ends_with(path, ".py"))
        return true;
    const struct answer answer = files_ask(call->files, find_file_or_folder,
                                           arena_copy(reading->arena, path, strlen(path) - strlen(".py")));
    return answer.state != FILE_READ || *answer.text != '\0';
}

static struct unit *module_in(struct reading *reading, const char *folder, const char *module,
                              const char *entry)
{
    const char *const path = as_path(reading, folder, module);
    struct unit *const file =
        *module != '\0' ? load_unit(reading, format(reading->arena, "%s.py", path)) : NULL;
    return file != NULL ? file
                        : load_unit(reading, in_folder(reading, *module != '\0' ? path : folder, entry));
}

static struct unit *search_module(struct reading *reading, const char *module, const char *entry)
{
    struct unit *unit = NULL;
    for (size_t i = 0; unit == NULL && i < reading->search_path.count && i < MOST_SEARCHED_FOLDERS; i++)
        if (may_hold_package(reading, reading->search_path.items[i], module))
            unit = module_in(reading, reading->search_path.items[i], module, entry);
    return unit;
}

struct unit *main_module_unit(struct reading *reading, const char *name)
{
    return search_module(reading, name, "__main__.py");
}

static struct unit *find_module(struct reading *reading, const char *folder, struct symbol *module)
{
    struct import *search = module->imports;
    while (search != NULL && !(folder != NULL ? same(folder, search->folder) : search->folder == NULL))
        search = search->next;
    if (search == NULL) {
        search = arena_alloc(reading->arena, sizeof *search);
        *search = (struct import){.next = module->imports, .folder = folder};
        module->imports = search;
    }
    if (search->unit == NULL && search->path_length != reading->search_path.count)
        search->unit = folder != NULL ? module_in(reading, folder, module->text, "__init__.py")
                                      : search_module(reading, module->text, "__init__.py");
    search->path_length = reading->search_path.count;
    return search->unit;
}

/* NULL for an absolute import. */
static const char *relative_folder(struct reading *reading, const struct unit *unit,
                                   const struct term *import)
{
    const char *folder = unit->name;
    for (int64_t level = 0; level < least(import->number, MOST_SEARCHED_FOLDERS); level++)
        folder = parent_folder(reading, folder);
    return import->number > 0 ? folder : NULL;
}

static struct symbol *first_part(struct reading *reading, const struct symbol *module)
{
    return symbol_of(&reading->lexicon->symbols, module->text, strcspn(module->text, "."));
}

static struct symbol *submodule(struct reading *reading, const struct symbol *module,
                                const struct symbol *name)
{
    return symbol_for(
        reading, format(reading->arena, "%s%s%s", module->text, module->length > 0 ? "." : "", name->text));
}

static struct datum *foreign_package(struct reading *reading, const char *name)
{
    struct datum *const package = package_datum(reading, name);
    package->is_foreign = true;
    return package;
}

struct datum *run_module(struct reading *reading, struct unit *unit, const char *name)
{
    if (unit == NULL || unit->tree == NULL)
        return foreign_package(reading, name);
    if (unit->module != NULL)
        return unit->module;
    unit->module = table_datum(reading, V_MODULE, NULL);
    struct table *const scope = unit->module->table;
    store_entry(reading, scope, symbol_for(reading, "__name__"), text_datum(reading, name, NULL));
    store_entry(reading, scope, symbol_for(reading, "__file__"), text_datum(reading, unit->name, NULL));
    run_unit(reading, unit, scope);
    return unit->module;
}

/* The packages of the table are taken for what they seem; the survey looks for files that hide them. */
static struct datum *import_module(struct reading *reading, const char *folder, struct symbol *module,
                                   const struct term *at)
{
    const struct symbol *const root = first_part(reading, module);
    const struct able *const known = folder == NULL ? known_package(reading, root->text) : NULL;
    if (known == NULL || (known->abilities & OFTEN_LOCAL)) {
        struct unit *const unit = find_module(reading, folder, module);
        if (unit != NULL || known == NULL)
            return unit != NULL ? run_module(reading, unit, module->text)
                                : foreign_package(reading, root->text);
    }
    note_package(reading, known);
    struct datum *datum = package_datum(reading, root->text);
    for (const char *part = module->text + root->length; *part == '.'; part += 1 + strcspn(part + 1, "."))
        datum = member_of(reading, datum,
                          symbol_of(&reading->lexicon->symbols, part + 1, strcspn(part + 1, ".")), at);
    return datum;
}

static struct datum *import_name(struct reading *reading, const char *folder, struct term *import,
                                 struct symbol *name)
{
    struct datum *const module = import_module(reading, folder, import->name, import);
    const bool is_package = module->kind == V_MODULE ? own_entry(module->table, name) == NULL
                                                     : module->kind == V_LIBRARY && module->is_foreign;
    struct symbol *const inner = is_package ? submodule(reading, import->name, name) : NULL;
    struct unit *const unit = inner != NULL ? find_module(reading, folder, inner) : NULL;
    return unit != NULL ? run_module(reading, unit, inner->text) : member_of(reading, module, name, import);
}

struct datum *resolve_python_import(struct reading *reading, struct datum *deferred)
{
    if (deferred->self != NULL || reading->depth > DEEPEST_TERM)
        return deferred->self != NULL ? deferred->self : reading->unknown;
    deferred->self = reading->unknown; /* while a circle of imports is followed */
    struct term *const import = deferred->term;
    const char *const folder = relative_folder(reading, deferred->unit, import);
    reading->depth++;
    deferred->self = deferred->imported != NULL ? import_name(reading, folder, import, deferred->imported)
                                                : import_module(reading, folder, import->name, import);
    reading->depth--;
    return deferred->self;
}

/* The main file's imports run at once, as they may change the environment. The rest wait to be used. */
static struct datum *deferred_import(struct reading *reading, struct term *import, struct symbol *name)
{
    struct datum *const deferred = new_datum(reading, V_DEFERRED);
    deferred->term = import;
    deferred->unit = reading->frame->unit;
    deferred->imported = name;
    return deferred->unit == reading->units ? resolve_python_import(reading, deferred) : deferred;
}

static void import_everything(struct reading *reading, struct term *import)
{
    struct datum *const module =
        import_module(reading, relative_folder(reading, reading->frame->unit, import), import->name, import);
    for (const struct cell *cell = module->kind == V_MODULE ? module->table->cells : NULL; cell != NULL;
         cell = cell->next, reading->steps++)
        if (cell->datum != NULL && *cell->name->text != '_')
            bind_name(reading, cell->name, cell->datum);
    if (module->kind != V_LIBRARY)
        return;
    for (size_t i = 0; i < SYMBOL_BUCKETS; i++)
        for (struct symbol *name = reading->lexicon->symbols.buckets[i]; name != NULL; name = name->next)
            if (name->senses != NULL && meaning_of(name, module->owner) != NULL)
                bind_name(reading, name, library_member(reading, module, name, import));
    reading->steps += SYMBOL_BUCKETS / 4;
}

/* "import a.b" binds a, through which b is reached. */
static void import_dotted(struct reading *reading, struct term *import)
{
    struct symbol *const root = first_part(reading, import->name);
    struct datum *holder = import_module(reading, NULL, root, import);
    if (holder->kind == V_LIBRARY && !holder->is_foreign) {
        bind_name(reading, root, holder);
        return;
    }
    struct datum *const bound = own_entry(reading->frame->scope, root);
    holder = holder->kind == V_MODULE   ? holder
             : is_kind(bound, V_MODULE) ? bound
                                        : table_datum(reading, V_MODULE, NULL);
    bind_name(reading, root, holder);
    const struct words parts = words_split(reading->arena, import->name->text, ".");
    for (size_t i = 1; i < parts.count && has_table(holder); i++) {
        struct symbol *const part = symbol_for(reading, parts.items[i]);
        if (own_entry(holder->table, part) == NULL)
            store_entry(reading, holder->table, part,
                        i + 1 == parts.count ? deferred_import(reading, import, NULL)
                                             : table_datum(reading, V_MODULE, NULL));
        holder = own_entry(holder->table, part);
    }
}

void run_python_import(struct reading *reading, struct term *import)
{
    if (import->b == NULL && import->a == NULL && strchr(import->name->text, '.') != NULL)
        import_dotted(reading, import);
    else if (import->b == NULL)
        bind_name(reading, import->a != NULL ? import->a->name : import->name,
                  deferred_import(reading, import, NULL));
    for (const struct term *name = import->b; name != NULL; name = name->next) {
        if (name->kind == TERM_SPREAD)
            import_everything(reading, import);
        else
            bind_name(reading, name->a != NULL ? name->a->name : name->name,
                      deferred_import(reading, import, name->name));
    }
}

/* Every package on the way to a module runs too. Returns the module itself, or NULL. */
static struct unit *load_with_parents(struct reading *reading, const char *folder, struct symbol *module)
{
    for (const char *dot = module->text; (dot = strchr(dot, '.')) != NULL; dot++)
        find_module(reading, folder,
                    symbol_of(&reading->lexicon->symbols, module->text, (size_t)(dot - module->text)));
    return find_module(reading, folder, module);
}

void load_parent_packages(struct reading *reading, const char *module)
{
    load_with_parents(reading, NULL, symbol_for(reading, module));
}

/* A name that is no module and is not defined there may be compiled code in the package's folder. */
static bool may_define(const struct unit *package, const struct symbol *name)
{
    if (package == NULL || package->source == NULL)
        return false;
    const char *const text = package->source->text;
    if (name == NULL) /* a star also takes the modules that __all__ lists */
        return strstr(text, "__all__") == NULL;
    return strstr(text, name->text) != NULL || strstr(text, "import *") != NULL;
}

/* A package's folder needs no file of its own, if all that is taken from it are modules. */
static uint32_t survey_local(struct reading *reading, const char *folder, struct symbol *module,
                             const struct term *names)
{
    const struct unit *const unit = load_with_parents(reading, folder, module);
    if (unit != NULL && (names == NULL || !ends_with(unit->name, "__init__.py")))
        return 0;
    for (const struct term *name = names; name != NULL; name = name->next) {
        const bool is_module = name->name != NULL &&
                               find_module(reading, folder, submodule(reading, module, name->name)) != NULL;
        if (!is_module && !may_define(unit, name->name))
            return ANYTHING;
    }
    return names != NULL ? 0 : ANYTHING;
}

uint32_t survey_python_import(struct reading *reading, struct unit *unit, struct term *term)
{
    struct symbol *module = term->name;
    if (term->kind == TERM_CALL) {
        if (!mentions(term->a, "__import__") || !term->a->is_keyed)
            return 0;
        module = symbol_of(&reading->lexicon->symbols, term->b->text, (size_t)term->b->number);
    }
    const struct term *const names = term->kind == TERM_IMPORT ? term->b : NULL;
    const char *const folder = term->kind == TERM_IMPORT ? relative_folder(reading, unit, term) : NULL;
    struct symbol *const root = first_part(reading, module);
    const struct able *const known = folder == NULL ? known_package(reading, root->text) : NULL;
    if (reading->abilities & RUNS_UNREAD) /* more files could prove nothing */
        return known != NULL ? known->abilities : 0;
    if (known == NULL || find_module(reading, NULL, root) != NULL)
        return survey_local(reading, folder, module, names);
    return known->abilities;
}
