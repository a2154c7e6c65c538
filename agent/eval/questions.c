#include "agent/eval/questions.h"

#include "agent/eval/wording.h"
#include "agent/turn/turn.h"
#include "base/file.h"
#include "base/json.h"
#include "base/map.h"
#include "base/utf8.h"

#define MAX_FILE (64 * MIB)
#define MAX_LINE MIB
#define MAX_QUESTIONS 100000
#define MAX_ALTERNATIVES 100

struct reading {
    struct questions *questions;
    const char *wanted_db;
    size_t line_count;
    struct map ids, dbs;
    struct buf db_names;
    struct arena line_arena; /* A tree is many times the size of its text, so none is kept. */
};

/* A member that is absent or null leaves the text empty. */
static bool read_text(const cJSON *line, const char *key, struct str *text, struct err *err)
{
    const cJSON *node = json_get(line, key);

    *text = str_trim(json_str(node));
    return !node || cJSON_IsNull(node) || cJSON_IsString(node) ||
           err_set(err, ERR_INVALID, "\"%s\" must be a string", key);
}

static bool read_gold(struct arena *arena, const cJSON *line, struct catalog_texts *gold,
                      struct err *err)
{
    const cJSON *alternatives = json_get(line, "sql_alternatives");
    bool is_list = !alternatives || cJSON_IsNull(alternatives) || cJSON_IsArray(alternatives);
    struct str sql;

    if (!read_text(line, "sql", &sql, err))
        return false;
    /* A misspelt key must not turn a question into one that is to be declined. */
    if (!sql.len && !cJSON_IsNull(json_get(line, "sql")))
        return err_set(err, ERR_INVALID, "\"sql\" must be a query, or null if declining is right");
    if (sql.len)
        *ARENA_PUSH(arena, gold->items, gold->count) = arena_copy(arena, sql);
    JSON_EACH(alternative, alternatives) {
        struct str text = str_trim(json_str(alternative));

        is_list &= text.len > 0;
        if (gold->count > MAX_ALTERNATIVES)
            return err_set(err, ERR_INVALID, "\"sql_alternatives\" has more than the limit of %d",
                           MAX_ALTERNATIVES);
        *ARENA_PUSH(arena, gold->items, gold->count) = arena_copy(arena, text);
    }
    if (!is_list)
        return err_set(err, ERR_INVALID,
                       "\"sql_alternatives\" must be a list of strings, each a query");
    return sql.len || !gold->count ||
           err_set(err, ERR_INVALID, "\"sql\" is null, so there can be no \"sql_alternatives\"");
}

static bool read_question(struct arena *arena, const cJSON *line, size_t number,
                          struct question *question, struct err *err)
{
    const cJSON *ordered = json_get(line, "ordered");
    struct str instructions;

    if (cJSON_IsNumber(json_get(line, "id")))
        question->id = arena_printf(arena, "%.15g", json_get(line, "id")->valuedouble);
    else if (!read_text(line, "id", &question->id, err))
        return false;
    question->id = question->id.len ? arena_copy(arena, question->id)
                                    : arena_printf(arena, "line-%zu", number);
    if (!read_text(line, "question", &question->text, err) ||
        !read_text(line, "instructions", &instructions, err))
        return false;
    if (!question->text.len)
        return err_set(err, ERR_INVALID, "it has no \"question\"");
    if (ordered && !cJSON_IsBool(ordered) && !cJSON_IsNull(ordered))
        return err_set(err, ERR_INVALID, "\"ordered\" must be true or false");
    question->is_ordered = cJSON_IsBool(ordered)
                               ? cJSON_IsTrue(ordered)
                               : wording_asks_for_order(question->text, json_get_str(line, "sql"));
    question->text = arena_printf(arena, "%.*s%s%.*s", STR_ARG(question->text),
                                  instructions.len ? "\n\n" : "", STR_ARG(instructions));
    if (question->text.len > TURN_MAX_QUESTION)
        return err_set(err, ERR_INVALID, "the question is longer than the limit of %zu KiB",
                       TURN_MAX_QUESTION / KIB);
    return read_gold(arena, line, &question->gold, err);
}

/* False if the set has it already. */
static bool add_name(struct arena *arena, struct map *set, struct str name)
{
    if (map_get(set, name))
        return false;
    *map_at(arena, set, arena_copy(arena, name)) = set;
    return true;
}

static bool read_line(struct reading *reading, struct str text, size_t number, struct err *err)
{
    struct questions *questions = reading->questions;
    struct arena *arena = &questions->arena;
    struct question question = { 0 };
    struct str db;

    if (text.len > MAX_LINE)
        return err_set(err, ERR_INVALID, "it is longer than the limit of %zu KiB", MAX_LINE / KIB);
    if (++reading->line_count > MAX_QUESTIONS)
        return err_set(err, ERR_INVALID, "the file has more questions than the limit of %d",
                       MAX_QUESTIONS);
    arena_reset(&reading->line_arena);

    const cJSON *line = json_parse(&reading->line_arena, text, err);
    if (!line)
        return false;
    if (!cJSON_IsObject(line))
        return err_set(err, ERR_INVALID, "it is not a JSON object");
    if (!read_text(line, "db", &db, err) || !read_question(arena, line, number, &question, err))
        return false;
    if (db.len && add_name(arena, &reading->dbs, db))
        buf_printf(&reading->db_names, "%s%.*s", reading->db_names.len ? ", " : "", STR_ARG(db));
    if (reading->wanted_db && !str_is_nocase(db, reading->wanted_db))
        return true;
    if (!add_name(arena, &reading->ids, question.id))
        return err_set(err, ERR_INVALID, "the id \"%.*s\" is used twice", STR_ARG(question.id));
    *ARENA_PUSH(arena, questions->items, questions->count) = question;
    return true;
}

static bool read_lines(struct reading *reading, const char *path, struct str rest, struct err *err)
{
    struct str line;

    if (str_starts(rest, STR("\xFF\xFE")) || str_starts(rest, STR("\xFE\xFF"))) {
        err_set(err, ERR_INVALID, "%s is in UTF-16", path);
        return err_hint(err, "Save it as UTF-8.");
    }
    for (size_t number = 1; str_next(&rest, '\n', &line); number++) {
        line = str_trim(utf8_skip_bom(line));
        if (line.len && !read_line(reading, line, number, err)) {
            err_set(err, ERR_INVALID, "%s:%zu: %s", path, number, err->message);
            return err_hint(err, "Each line is one object, like "
                                 "{\"question\": \"How many…?\", \"sql\": \"SELECT …\"}.");
        }
    }
    return true;
}

static bool check_selection(struct reading *reading, const char *path, struct err *err)
{
    const char *db = reading->wanted_db;

    if (!db && reading->dbs.count > 1)
        err_set(err, ERR_INVALID, "%s asks about several databases", path);
    else if (reading->questions->count)
        return true;
    else
        err_set(err, ERR_INVALID, "%s has no questions%s%s", path, db ? " about " : "",
                db ? db : "");
    if (reading->dbs.count)
        err_hint(err, "Pass --db with the one that DATABASE_URL holds: %s.",
                 buf_cstr(&reading->db_names));
    return false;
}

bool questions_read(struct questions *questions, const char *path, const char *db, struct err *err)
{
    struct reading reading = { .questions = questions, .wanted_db = db };
    struct buf text = { 0 };
    bool ok = file_read(path, MAX_FILE, &text, err) &&
              read_lines(&reading, path, buf_str(&text), err) &&
              check_selection(&reading, path, err);

    arena_free(&reading.line_arena);
    buf_free(&reading.db_names);
    buf_free(&text);
    return ok;
}

bool questions_from_catalog(struct questions *questions, const struct catalog *catalog,
                            struct err *err)
{
    struct arena *arena = &questions->arena;
    size_t count;
    const struct catalog_query *queries = catalog_queries(catalog, &count);

    for (size_t i = 0; i < count && !queries[i].built_in; i++) {
        struct question *question = ARENA_PUSH(arena, questions->items, questions->count);

        question->id = question->withheld = queries[i].path;
        question->text = queries[i].question;
        question->is_ordered = wording_asks_for_order(question->text, queries[i].sql);
        *ARENA_PUSH(arena, question->gold.items, question->gold.count) = queries[i].sql;
    }
    if (questions->count)
        return true;
    err_set(err, ERR_INVALID, "the catalog has no verified queries to ask");
    return err_hint(err, "Add some to its queries/ folder, or name a question file.");
}

struct catalog *question_catalog(const struct question *question, struct catalog *catalog,
                                 struct err *err)
{
    if (!question->withheld.len)
        return catalog_ref(catalog);

    struct arena arena = { 0 };
    size_t count, kept_count = 0;
    const struct catalog_file *files = catalog_files(catalog, &count);
    struct catalog_file *kept = ARENA_NEW(&arena, struct catalog_file, count);

    for (size_t i = 0; i < count; i++) {
        if (!str_eq(files[i].path, question->withheld))
            kept[kept_count++] = files[i];
    }
    catalog = catalog_revise(catalog, kept, kept_count, err);
    arena_free(&arena);
    return catalog;
}
