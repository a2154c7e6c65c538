/* Measures how often a search puts every gold table of a question in its top ten.
 *
 *   recall CATALOG QUESTIONS.jsonl even|odd|all [misses]
 *
 * Questions are numbered by their lines, from 1. With ASSAY_EMBEDDING_URL and
 * ASSAY_EMBEDDING_MODEL set, meanings are blended in. */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "base/file.h"
#include "base/json.h"
#include "catalog/search.h"
#include "tests/recall/nearness.h"

#define TOP 10
#define MAX_QUESTIONS_BYTES (64 * MIB)

struct tally {
    struct nearness *nearness; /* NULL by words alone. */
    size_t questions, found;
    double search_ms, brief_ms;
    size_t longest_brief;
};

static double cpu_ms(void)
{
    return 1e3 * (double)clock() / CLOCKS_PER_SEC;
}

static bool is_among(struct str gold, const struct search_hit *hits, size_t count)
{
    struct str schema, name;

    (void)str_cut(gold, '.', &schema, &name);
    for (size_t i = 0; i < count; i++) {
        if (str_eq_nocase(hits[i].table->schema, schema) &&
            str_eq_nocase(hits[i].table->name, name))
            return true;
    }
    return false;
}

static void print_miss(const cJSON *entry, const struct search_hit *hits, size_t count)
{
    printf("%s\n  missed:", json_get_str(entry, "question").ptr);
    JSON_EACH(gold, json_get(entry, "tables")) {
        if (!is_among(json_str(gold), hits, count))
            printf(" %s", json_str(gold).ptr);
    }
    printf("\n  found:");
    for (size_t i = 0; i < count; i++)
        printf(" %s.%s", hits[i].table->schema.ptr, hits[i].table->name.ptr);
    printf("\n");
}

static bool measure(struct tally *tally, const struct catalog *catalog, const cJSON *entry,
                    bool print_misses, struct err *err)
{
    struct search_question question = { json_get_str(entry, "question") };
    struct search_hit hits[TOP];
    struct buf brief = { 0 };
    bool found = true;

    if (tally->nearness && !(question.nearness = nearness_of(tally->nearness, question.text, err)))
        return false;

    double start = cpu_ms();
    size_t count = search_tables(catalog, question, hits, TOP);
    double searched = cpu_ms();
    search_write_brief(&brief, catalog, question, SEARCH_BRIEF_TOKENS);
    tally->brief_ms += cpu_ms() - searched;
    tally->search_ms += searched - start;
    tally->longest_brief = max_size(tally->longest_brief, brief.len);
    buf_free(&brief);

    JSON_EACH(gold, json_get(entry, "tables"))
        found = found && is_among(json_str(gold), hits, count);
    tally->questions++;
    tally->found += found;
    if (!found && print_misses)
        print_miss(entry, hits, count);
    return true;
}

static bool measure_file(struct tally *tally, const struct catalog *catalog, const char *path,
                         const char *half, bool print_misses, struct err *err)
{
    struct buf text = { 0 };
    struct arena arena = { 0 };
    bool ok = file_read(path, MAX_QUESTIONS_BYTES, &text, err);
    struct str rest = buf_str(&text), line;

    for (size_t number = 1; ok && str_next(&rest, '\n', &line); number++) {
        if (!strcmp(half, number % 2 ? "even" : "odd"))
            continue;

        const cJSON *entry = json_parse(&arena, line, err);
        ok = entry && measure(tally, catalog, entry, print_misses, err);
    }
    arena_free(&arena);
    buf_free(&text);
    return ok && (tally->questions || err_set(err, ERR_INVALID, "%s has no such questions", path));
}

int main(int argc, char **argv)
{
    struct tally tally = { 0 };
    struct err err = { 0 };
    struct rusage usage;

    if (argc < 4 || !str_in_list(" even odd all ", str_of(argv[3]))) {
        fputs("usage: recall CATALOG QUESTIONS.jsonl even|odd|all [misses]\n", stderr);
        return 2;
    }

    struct catalog *catalog = catalog_load(argv[1], &err);
    double load_ms = cpu_ms();
    bool ok = catalog && nearness_open(&tally.nearness, catalog, &err) &&
              measure_file(&tally, catalog, argv[2], argv[3], argc > 4, &err);
    if (ok) {
        double count = (double)tally.questions;

        getrusage(RUSAGE_SELF, &usage);
        printf("%.3f (%zu of %zu); CPU: load %.0f ms, search %.2f ms, brief %.2f ms; digest and "
               "longest brief %zu bytes; peak memory %ld MiB\n",
               (double)tally.found / count, tally.found, tally.questions, load_ms,
               tally.search_ms / count, tally.brief_ms / count,
               catalog_digest(catalog).len + tally.longest_brief, usage.ru_maxrss / 1024);
    } else {
        fprintf(stderr, "%s\n", err.message);
    }
    nearness_close(tally.nearness);
    catalog_unref(catalog);
    return !ok;
}
