#include "agent/llm/models.h"

#include <ctype.h>

#define VERSION(major, minor) ((major)*100 + (minor))

/* Takes a number of one or two digits; a longer one is a date, and counts as 0. */
static int take_number(struct str *rest)
{
    size_t digits = 0;
    uint64_t value;

    while (digits < rest->len && isdigit((unsigned char)rest->ptr[digits]))
        digits++;
    bool ok = digits <= 2 && str_to_u64(str_slice(*rest, 0, digits), &value);
    *rest = str_from(*rest, digits);
    return ok ? (int)value : 0;
}

/* The version that follows the family's name, or 0 for another family. */
static int version(struct str model, const char *family, const char *separator)
{
    if (!str_starts(model, str_of(family)))
        return 0;
    struct str rest = str_from(model, strlen(family));
    int major = take_number(&rest);

    if (!major || !str_starts(rest, str_of(separator)))
        return VERSION(major, 0);
    rest = str_from(rest, 1);
    return VERSION(major, take_number(&rest));
}

static int gpt_version(struct str model)
{
    /* Azure spells 3.5 without its dot. */
    return str_starts(model, STR("gpt-35")) ? VERSION(3, 5) : version(model, "gpt-", ".");
}

unsigned model_default_max_tokens(struct str model)
{
    if (str_contains(model, STR("claude-3")))
        return 4096;
    return str_contains(model, STR("claude")) ? 32000 : 8192;
}

bool model_binds_thinking(struct str model)
{
    return version(model, "claude-opus-", "-") >= VERSION(5, 5) ||
           version(model, "claude-sonnet-", "-") >= VERSION(5, 5) ||
           version(model, "claude-fable-", "-") >= VERSION(5, 1);
}

bool model_lacks_reasoning(struct str model)
{
    int gpt = gpt_version(model);

    return (gpt && gpt < VERSION(5, 0)) || str_starts(model, STR("chatgpt-")) ||
           str_starts(model, STR("gpt-5-chat")) || str_starts(model, STR("ft:gpt-4"));
}

bool model_needs_responses(struct str model)
{
    int gpt = gpt_version(model);

    return (gpt >= VERSION(6, 0) && str_contains(model, STR("-astra"))) ||
           (gpt >= VERSION(6, 1) && str_contains(model, STR("-sol")));
}

bool model_needs_effort_none(struct str model)
{
    return gpt_version(model) >= VERSION(5, 4) && !model_needs_responses(model);
}

bool model_rejects_max_tokens(struct str model)
{
    return gpt_version(model) >= VERSION(5, 0) || version(model, "o", ".");
}

bool model_is_deepseek(struct str model)
{
    return str_starts(model, STR("deepseek-flash")) ||
           version(model, "deepseek-v", ".") >= VERSION(4, 0);
}

bool model_needs_alternation(struct str model)
{
    /* Mistral, Devstral, Ministral and their kin; Mixtral; Gemma in either case. */
    return str_contains(model, STR("stral")) || str_contains(model, STR("xtral")) ||
           str_contains(model, STR("emma"));
}
