#include "report/lesson.h"

struct lesson lesson_of(struct arena *arena, const struct rulebook *book, const struct measured *use)
{
    const struct partition *const partition = site_partition(book->site, use->partition);
    return (struct lesson){
        .options = better_request(arena, use, partition != NULL ? partition->policy.min_time : 0)};
}
