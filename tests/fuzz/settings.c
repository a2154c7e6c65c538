/* The command line with assay.yaml, eval's question and results files, and text for a terminal. The
 * first byte chooses which. */
#include <sys/mman.h>
#include <unistd.h>

#include "agent/eval/journal.h"
#include "agent/eval/questions.h"
#include "agent/turn/turn.h"
#include "base/fd.h"
#include "base/json_write.h"
#include "base/utf8.h"
#include "cli/arguments.h"
#include "cli/terminal.h"
#include "tests/fuzz/fuzz.h"

#define MAX_WORDS 32

struct memory_file {
    int fd;
    char path[32];
};

static struct memory_file memory_file(struct str bytes)
{
    struct memory_file file = { memfd_create("fuzz", MFD_CLOEXEC) };

    assert(file.fd >= 0 && fd_write_all(file.fd, bytes));
    snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
    return file;
}

static void check_error(const struct err *err)
{
    assert(err->code != ERR_NONE && err->code != ERR_INTERNAL && err->message[0]);
}

static void check_ranges(const struct settings *settings)
{
    size_t count;
    const struct setting *table = settings_table(&count);

    for (const struct setting *setting = table; setting < table + count; setting++) {
        const void *field = (const char *)settings + setting->offset;

        if (setting->type == NUMBER) {
            unsigned number = *(const unsigned *)field;

            assert(number <= setting->most &&
                   (number >= setting->least || (number == 0 && !setting->fallback)));
        } else if (setting->type != SWITCH && setting->type != CHOICE) {
            const char *text = *(const char *const *)field;

            assert(!text || text[0]);
        }
    }
}

static void check_sources(const struct invocation *invocation)
{
    const struct source_list *list = &invocation->sources;

    assert(list->count > 0);
    for (size_t i = 0; i < list->count; i++) {
        const struct settings *source = &list->items[i];

        check_ranges(source);
        assert(source->source_name[0] && source->usual_catalog);
        assert(source->is_private == invocation->settings.is_private);
        /* Only the one source of a service that names none may be the demo. */
        assert(source->database_url || source->unset_variable || list->count == 1);
        for (size_t j = 0; j < i; j++)
            assert(strcmp(source->source_name, list->items[j].source_name) != 0);
    }
}

/* The first line holds the words, separated by spaces, and the rest is the file. */
static void try_settings(struct str input)
{
    struct invocation invocation = { 0 };
    struct arguments arguments = { 0 };
    struct arena arena = { 0 };
    struct str line, yaml, word;
    struct err err = { 0 };
    char *words[MAX_WORDS + 1] = { 0 };

    str_cut(input, '\n', &line, &yaml);
    for (size_t i = 0; i < MAX_WORDS && str_next(&line, ' ', &word); i++)
        words[i] = (char *)arena_copy(&arena, word).ptr;

    struct memory_file file = memory_file(yaml);
    if (words[0] && !arguments_read(&arguments, &invocation, words, &err)) {
        check_error(&err);
    } else if (words[0] && !arguments.asks_for_help) {
        const char *operand = invocation.command->operand;

        assert(invocation.operand ? operand != NULL : !operand || operand[0] == '[');
        /* Never a file that the input names. */
        arguments.config = file.path;
        if (arguments_apply(&arguments, &invocation, &err)) {
            check_ranges(&invocation.settings);
            check_sources(&invocation);
        } else {
            check_error(&err);
        }
    }
    close(file.fd);
    arena_free(&invocation.settings.arena);
    arena_free(&arena);
}

static bool read_questions(struct questions *questions, struct str text, const char *db)
{
    struct memory_file file = memory_file(text);
    struct err err = { 0 };
    bool ok = questions_read(questions, file.path, db, &err);

    if (!ok)
        check_error(&err);
    close(file.fd);
    return ok;
}

/* The file reads the same as Windows would save it. */
static void try_questions(struct str input)
{
    const char *db = fuzz_choose(&input, 2) ? "shop" : NULL;
    struct questions plain = { 0 }, saved = { 0 };
    struct buf windows = { 0 };

    input = utf8_skip_bom(input);
    for (size_t i = 0; i < input.len; i++)
        buf_add(&windows, input.ptr[i] == '\n' ? STR("\r\n") : str_slice(input, i, i + 1));

    bool ok = read_questions(&plain, input, db);
    assert(ok == read_questions(&saved, buf_str(&windows), db) && plain.count == saved.count);
    for (size_t i = 0; ok && i < plain.count; i++) {
        const struct question *a = &plain.items[i], *b = &saved.items[i];

        assert(a->id.len && utf8_valid(a->id) && a->text.len && a->text.len <= TURN_MAX_QUESTION);
        assert(str_eq(a->id, b->id) && str_eq(a->text, b->text) && a->gold.count == b->gold.count);
        for (size_t j = 0; j < a->gold.count; j++)
            assert(a->gold.items[j].len && str_eq(a->gold.items[j], b->gold.items[j]));
        for (size_t j = 0; j < i; j++)
            assert(!str_eq(a->id, plain.items[j].id));
    }
    arena_free(&plain.arena);
    arena_free(&saved.arena);
    buf_free(&windows);
}

/* Whatever file is accepted takes a score, and gives it back with the others. */
static void try_results(struct str input)
{
    struct str settings = STR("{\"questions\":\"1\"}");
    struct score score = { STR("added"), STR("Why?"), GRADE_WRONG, .rounds = 3 };
    struct memory_file file = memory_file(input);
    struct journal first = { 0 }, second = { 0 };
    struct err err = { 0 };
    bool ok = journal_open(&first, file.path, settings, &err);

    if (ok)
        assert(journal_add(&first, &score, &err));
    else
        check_error(&err);

    size_t count = first.scores.count;
    journal_close(&first);
    if (ok) {
        assert(journal_open(&second, file.path, settings, &err) && second.scores.count == count);
        assert(journal_find(&second, score.id)->rounds == score.rounds);
    } else {
        assert(lseek(file.fd, 0, SEEK_END) == (off_t)input.len);
    }
    journal_close(&second);
    close(file.fd);
}

static void try_terminal(struct str input)
{
    struct buf shown = { 0 };
    struct arena arena = { 0 };
    struct err err;
    bool keeps_layout = fuzz_choose(&input, 2);

    terminal_add_text(&shown, input, keeps_layout);
    assert(utf8_valid(buf_str(&shown)));

    const unsigned char *bytes = (const unsigned char *)buf_cstr(&shown);
    for (size_t i = 0; i < shown.len; i++) {
        bool is_layout =
            bytes[i] == '\n' || bytes[i] == '\t' || (bytes[i] == '\r' && bytes[i + 1] == '\n');

        assert((bytes[i] >= ' ' && bytes[i] != 0x7F) || (keeps_layout && is_layout));
        assert(bytes[i] != 0xC2 || bytes[i + 1] > 0x9F);
    }

    /* What our writer makes of the text is still the same string once it is shown. */
    struct buf json = { 0 };
    json_write_str(&json, input);
    shown.len = 0;
    terminal_add_text(&shown, buf_str(&json), true);
    assert(str_eq(json_str(json_parse(&arena, buf_str(&json), &err)),
                  json_str(json_parse(&arena, buf_str(&shown), &err))));
    buf_free(&json);
    buf_free(&shown);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const trials[])(struct str) = { try_settings, try_questions, try_results,
                                                  try_terminal };
    struct str input = fuzz_input(data, size);
    unsigned chosen = fuzz_choose(&input, ARRAY_LEN(trials));

    trials[chosen](input);
    return 0;
}
