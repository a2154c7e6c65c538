#include "cli/eval_settings.h"

#include <inttypes.h>

#include "base/json_write.h"
#include "base/map.h"

static void mix(uint64_t *hash, struct str text)
{
    *hash = *hash * 31 + map_hash(text);
}

static uint64_t hash_questions(const struct questions *questions)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < questions->count; i++) {
        const struct question *question = &questions->items[i];

        mix(&hash, question->id);
        mix(&hash, question->text);
        hash += question->is_ordered;
        for (size_t j = 0; j < question->gold.count; j++)
            mix(&hash, question->gold.items[j]);
    }
    return hash;
}

/* A generated catalog's text moves with the data, so only its tables count. */
static uint64_t hash_catalog(const struct source *source)
{
    size_t count;
    const struct catalog_file *files = catalog_files(source_catalog(source), &count);
    uint64_t hash = 0;

    for (size_t i = 0; i < count; i++) {
        mix(&hash, files[i].path);
        if (source_origin(source) != SOURCE_GENERATED)
            mix(&hash, files[i].text);
    }
    return hash;
}

/* Not even a hash of the password is kept: it is before the @, or among the parameters. */
static uint64_t hash_database(const char *url)
{
    const char *at = url ? strrchr(url, '@') : NULL;
    struct str place, parameters;

    str_cut(str_of(at ? at : url), '?', &place, &parameters);
    return map_hash(place);
}

static void put_hash(struct buf *out, const char *key, uint64_t hash)
{
    json_key(out, key);
    buf_printf(out, "\"%016" PRIx64 "\"", hash);
}

void eval_settings_write(struct buf *out, const struct settings *settings,
                         const struct agent *agent, const struct questions *questions)
{
    buf_putc(out, '{');
    json_put_text(out, "version", ASSAY_VERSION);
    json_put_text(out, "model", llm_identity(agent->llm));
    json_put_bool(out, "plain", agent->is_plain);
    json_put_bool(out, "private", agent->is_private);
    json_put_int(out, "maxSteps", agent->max_steps);
    json_put_int(out, "contextTokens", agent->context_tokens);
    json_put_int(out, "maxOutputTokens", settings->llm.max_output_tokens);
    json_put_int(out, "maxRows", settings->max_rows);
    json_put_int(out, "maxResultBytes", settings->max_result_bytes);
    json_put_int(out, "queryTimeoutMs", settings->query_timeout_ms);
    json_put_str(out, "timeZone", source_facts(agent_source(agent))->time_zone);
    json_put_text(out, "source", source_name(agent_source(agent)));
    put_hash(out, "database", hash_database(settings->database_url));
    put_hash(out, "questions", hash_questions(questions));
    put_hash(out, "catalog", hash_catalog(agent_source(agent)));
    put_hash(out, "prompts", prompts_hash(agent->prompts));
    buf_putc(out, '}');
}
