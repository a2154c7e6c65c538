#include "tests/fuzz/support/jail_tree.h"

#include <assert.h>
#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>

#include "catalog/snapshot.h"

struct tree *jail_tree(void)
{
    static struct tree tree;
    static struct snapshot *snapshot;

    if (snapshot)
        return &tree;

    const struct catalog_file files[] = {
        { STR("README.md"), STR("# Shop\n\n\nOrders and customers, in 2024.") },
        { STR(".hidden"), STR("") },
        { STR("tables/orders.yaml"), STR("name: orders\ncolumns:\n  - name: id\n  - total\n") },
        { STR("tables/old/[a] *.YAML"), STR("\xEF\xBB\xBFname: items\r\n\r\nrows: 7\r\n") },
        { STR("données/été.txt"), STR("café Größe kıss 注文\ncaf\xE9 a\0b\n") },
    };
    const char *locale = setlocale(LC_CTYPE, "C.UTF-8");

    snapshot = snapshot_new(files, ARRAY_LEN(files), &(struct err){ 0 });
    assert(locale && snapshot);

    int fd = snapshot_fd(snapshot);
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    tree_build(&tree, (struct str){ mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0), size });
    return &tree;
}
