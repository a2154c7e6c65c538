#include <stdio.h>

#include "sandbox/worker/commands/commands.h"

#define BLOCK_SIZE (4 * KIB)
#define SIZE_TEXT 32

enum {
    FLAG_COLOR = FIRST_LONG_FLAG,
};

static const struct option words[] = {
    { "all", no_argument, NULL, 'a' },
    { "almost-all", no_argument, NULL, 'A' },
    { "recursive", no_argument, NULL, 'R' },
    { "directory", no_argument, NULL, 'd' },
    { "human-readable", no_argument, NULL, 'h' },
    { "classify", no_argument, NULL, 'F' },
    { "reverse", no_argument, NULL, 'r' },
    { "color", optional_argument, NULL, FLAG_COLOR },
    { 0 },
};
static const struct flags flags = { ":1laARdhFprSt", words };

struct ls {
    struct sink *out;
    bool long_form, hidden, dots, recursive, folders_as_files, human, mark_folders, reverse;
    entry_order order;
    bool headers;
    bool wrote;
};

static size_t size_of(const struct node *node)
{
    return node->is_folder ? BLOCK_SIZE : node->text.len;
}

static int by_size(const struct entry *a, const struct entry *b)
{
    if (size_of(a->node) == size_of(b->node))
        return entries_by_path(a, b);
    return size_of(a->node) > size_of(b->node) ? -1 : 1;
}

static size_t divide_up(size_t value, size_t divisor)
{
    return (value + divisor - 1) / divisor;
}

/* Returns the length. */
static int format_size(const struct ls *ls, size_t size, char text[SIZE_TEXT])
{
    const char *suffix = "KMGTPE";
    size_t unit = KIB;

    if (!ls->human || size < KIB)
        return snprintf(text, SIZE_TEXT, "%zu", size);
    for (; divide_up(size, unit) >= KIB; unit *= KIB)
        suffix++;
    size_t tenths = divide_up(size * 10, unit);
    if (tenths < 100)
        return snprintf(text, SIZE_TEXT, "%zu.%zu%c", tenths / 10, tenths % 10, *suffix);
    return snprintf(text, SIZE_TEXT, "%zu%c", divide_up(size, unit), *suffix);
}

static void arrange(const struct ls *ls, struct entry *entries, size_t count)
{
    entries_sort(entries, count, ls->order);
    for (size_t i = 0; ls->reverse && i < count / 2; i++) {
        struct entry kept = entries[i];

        entries[i] = entries[count - 1 - i];
        entries[count - 1 - i] = kept;
    }
}

static void write_entries(struct ls *ls, const struct entry *entries, size_t count,
                          bool with_folders)
{
    char size[SIZE_TEXT];
    size_t width = 0;

    for (size_t i = 0; ls->long_form && i < count; i++)
        width = max_size(width, (size_t)format_size(ls, size_of(entries[i].node), size));
    for (size_t i = 0; i < count; i++) {
        const struct node *node = entries[i].node;

        if (node->is_folder && !with_folders)
            continue;
        if (ls->long_form) {
            format_size(ls, size_of(node), size);
            sink_printf(ls->out, "%s 1 assay assay %*s Jan  1  1970 ",
                        node->is_folder ? "dr-xr-xr-x" : "-r--r--r--", (int)width, size);
        }
        sink_write(ls->out, entries[i].path);
        sink_puts(ls->out, ls->mark_folders && node->is_folder ? "/\n" : "\n");
        ls->wrote = true;
    }
}

static void write_total(const struct ls *ls, const struct entry *entries, size_t count)
{
    char text[SIZE_TEXT];
    size_t total = 0;

    for (size_t i = 0; i < count; i++)
        total += divide_up(size_of(entries[i].node), BLOCK_SIZE) * BLOCK_SIZE;
    format_size(ls, ls->human ? total : total / KIB, text);
    sink_printf(ls->out, "total %s\n", text);
}

static void list_folder(struct ls *ls, struct entry folder)
{
    const struct node *node = folder.node;
    struct entry *entries = mem_zalloc((node->child_count + 2) * sizeof(*entries));
    struct buf path = { 0 };
    size_t count = 0;

    if (ls->dots) {
        entries[count++] = (struct entry){ STR("."), node };
        entries[count++] = (struct entry){ STR(".."), node->parent };
    }
    for (size_t i = 0; i < node->child_count; i++) {
        if (ls->hidden || node->children[i]->name.ptr[0] != '.')
            entries[count++] = (struct entry){ node->children[i]->name, node->children[i] };
    }
    arrange(ls, entries, count);
    if (ls->headers)
        sink_printf(ls->out, "%s%.*s:\n", ls->wrote ? "\n" : "", STR_ARG(folder.path));
    ls->wrote = true;
    if (ls->long_form)
        write_total(ls, entries, count);
    write_entries(ls, entries, count, true);

    for (size_t i = 0; ls->recursive && i < count; i++) {
        if (!entries[i].node->is_folder || str_is(entries[i].path, ".") ||
            str_is(entries[i].path, ".."))
            continue;
        path.len = 0;
        buf_add(&path, folder.path);
        tree_join(&path, entries[i].path);
        list_folder(ls, (struct entry){ buf_str(&path), entries[i].node });
    }
    buf_free(&path);
    free(entries);
}

static void read_flags(struct call *call, struct ls *ls)
{
    for (int flag; (flag = call_next_flag(call, &flags));) {
        ls->long_form |= flag == 'l';
        ls->recursive |= flag == 'R';
        ls->folders_as_files |= flag == 'd';
        ls->human |= flag == 'h';
        ls->mark_folders |= flag == 'F' || flag == 'p';
        ls->reverse |= flag == 'r';
        if (flag == 'a' || flag == 'A') {
            ls->hidden = true;
            ls->dots = flag == 'a';
        } else if (flag == 'S' || flag == 't') {
            /* Every file has the same time, and ties go by name. */
            ls->order = flag == 'S' ? by_size : entries_by_path;
        } else if (flag == FLAG_COLOR) {
            call_color_flag(call);
        }
    }
}

int command_ls(struct call *call)
{
    struct ls ls = { .out = call->out, .order = entries_by_path };

    read_flags(call, &ls);

    struct operands operands = call_operands(call, ".");
    struct entry *entries = ARENA_NEW(&call->line->arena, struct entry, operands.count);
    size_t count = 0;

    for (size_t i = 0; i < operands.count; i++) {
        const struct node *node = call_find(call, operands.items[i]);

        if (node)
            entries[count++] = (struct entry){ str_of(operands.items[i]), node };
    }
    ls.headers = ls.recursive || operands.count > 1;
    arrange(&ls, entries, count);
    write_entries(&ls, entries, count, ls.folders_as_files);
    for (size_t i = 0; !ls.folders_as_files && i < count; i++) {
        if (entries[i].node->is_folder)
            list_folder(&ls, entries[i]);
    }
    return call->failed ? STATUS_MISUSE : EXIT_SUCCESS;
}
