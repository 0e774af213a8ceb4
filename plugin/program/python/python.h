/* The parts of the Python reader. */
#pragma once
#include "program/code/library.h"

extern const struct able python_packages[], python_names[];
extern const struct meaning python_library[], python_gpu_library[];

/* Fills in where modules are looked for: in this folder, and along PYTHONPATH. */
void start_search_path(struct reading *reading, const char *folder);
/* The file that "python -m NAME" runs; NULL if it is not among the user's. */
struct unit *main_module_unit(struct reading *reading, const char *name);
void load_parent_packages(struct reading *reading, const char *module);
/* Runs a file as the module of this name, once. */
struct datum *run_module(struct reading *reading, struct unit *unit, const char *name);
void run_python_import(struct reading *reading, struct term *import);
struct datum *resolve_python_import(struct reading *reading, struct datum *deferred);
uint32_t survey_python_import(struct reading *reading, struct unit *unit, struct term *term);
model extends_search_path;

/* After the reading has finished. */
void note_named_devices(struct reading *reading);
bool decorate_python_call(struct reading *reading, struct datum *function, struct actuals *actuals);
