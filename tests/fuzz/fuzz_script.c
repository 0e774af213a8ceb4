/* The script reader and the rules behind it. */
#include "harness.h"

void fuzz(struct arena *arena, const char *text, size_t length)
{
    (void)length;
    judge_script(arena, usual_site(), text, "import multiprocessing\nmultiprocessing.Pool()");
}
