/* History records: what is read must survive being written again. */
#include "harness.h"

#include "usage/precedent.h"

#include <stdlib.h>

void fuzz(struct arena *arena, const char *text, size_t length)
{
    struct history first = {0};
    struct history second = {0};
    (void)length;
    if (!history_parse(&first, text))
        return;
    if (!history_parse(&second, history_format(arena, &first)) || second.count != first.count ||
        precedent_in(arena, &first, 1).largest.megabytes != precedent_in(arena, &second, 1).largest.megabytes)
        abort();
}
