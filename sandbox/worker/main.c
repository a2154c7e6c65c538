/* assay-jail: maps the snapshot, confines itself, and only then reads command lines. */
#include <errno.h>
#include <locale.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#include "base/child.h"
#include "sandbox/worker/confine.h"
#include "sandbox/worker/shell.h"

static bool map_snapshot(struct str *image)
{
    struct stat file;

    if (fstat(CHILD_SHARED_FD, &file) < 0)
        return false;
    image->len = (size_t)file.st_size;
    image->ptr = mmap(NULL, image->len, PROT_READ, MAP_PRIVATE, CHILD_SHARED_FD, 0);
    return image->ptr != MAP_FAILED;
}

/* glibc opens files for its first conversion, which it could not do later. */
static bool load_locale(void)
{
    return setlocale(LC_CTYPE, "C.UTF-8") && mbrtowc(NULL, "é", 2, &(mbstate_t){ 0 }) == 2;
}

/* Greets the service with how it went. */
static bool start(struct str *image)
{
    struct buf greeting = { 0 }, reason = { 0 };
    const char *failure;
    unsigned layers = 0;

    if (!map_snapshot(image))
        failure = "map the catalog";
    else if (!load_locale())
        failure = "load the C.UTF-8 locale";
    else
        layers = confine(CONFINE_ALL, &failure);
    if (failure)
        buf_printf(&reason, "cannot %s: %s", failure, strerror(errno));
    wire_begin(&greeting);
    wire_put_u32(&greeting, layers);
    wire_put_str(&greeting, buf_str(&reason));

    bool ok = wire_send(&greeting) && !failure;
    buf_free(&greeting);
    buf_free(&reason);
    return ok;
}

static bool answer(struct tree *tree, struct wire_reader *request)
{
    size_t max_output = wire_get_u32(request);
    struct sink out = { .limit = max_output }, errors = { .limit = max_output };
    struct buf reply = { 0 };
    int status = shell_run(tree, wire_get_str(request), &out, &errors);

    wire_begin(&reply);
    wire_put_u32(&reply, (uint32_t)status);
    wire_put_u64(&reply, sink_total_bytes(&out));
    wire_put_u64(&reply, sink_total_lines(&out));
    wire_put_str(&reply, sink_text(&out));
    wire_put_str(&reply, sink_text(&errors));

    bool ok = wire_send(&reply);
    buf_free(&reply);
    sink_free(&out);
    sink_free(&errors);
    return ok;
}

int main(void)
{
    struct str image;
    struct tree tree = { 0 };
    struct buf storage = { 0 };
    struct wire_reader request;

    if (!start(&image))
        _exit(EXIT_FAILURE);
    tree_build(&tree, image);
    while (wire_receive(&storage, &request) && answer(&tree, &request))
        continue;
    /* Exit handlers may make calls that the filter forbids. */
    _exit(EXIT_SUCCESS);
}
