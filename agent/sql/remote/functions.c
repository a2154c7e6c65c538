#include "agent/sql/remote/functions.h"

#include "agent/sql/rules.h"

/* Those of PostgreSQL, of SQLite, and of engines with PostgreSQL's grammar such as DataFusion. */
static const char *const harmless[] = {
    /* Aggregates and window functions. */
    " any_value approx_distinct approx_median approx_percentile_cont array_agg avg bit_and bit_or"
    " bit_xor bool_and bool_or corr count covar_pop covar_samp cume_dist dense_rank every"
    " first_value group_concat lag last_value lead max median min mode nth_value ntile"
    " percent_rank percentile_cont percentile_disc rank regr_avgx regr_avgy regr_count"
    " regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy row_number stddev stddev_pop"
    " stddev_samp string_agg sum total var_pop var_samp variance ",
    /* Numbers and conditions. */
    " abs acos acosh asin asinh atan atan2 atanh cbrt ceil ceiling coalesce cos cosh cot degrees"
    " div exp floor gcd greatest if ifnull iif isnan lcm least ln log log10 log2 mod nullif"
    " num_nonnulls num_nulls nvl pi pow power radians random round scale sign sin sinh sqrt tan"
    " tanh trim_scale trunc width_bucket ",
    /* Text. */
    " ascii bit_length btrim char char_length character_length chr concat concat_ws decode encode"
    " ends_with format glob hex initcap instr is_normalized left length levenshtein like"
    " like_escape lower lpad ltrim md5 normalize octet_length overlay position printf quote"
    " quote_ident quote_literal regexp_count regexp_instr regexp_like regexp_match regexp_matches"
    " regexp_replace regexp_split_to_array regexp_split_to_table regexp_substr repeat replace"
    " reverse right rpad rtrim sha256 similar_to_escape similarity split_part starts_with strpos"
    " substr substring to_hex translate trim unaccent unhex unicode upper plainto_tsquery"
    " phraseto_tsquery to_tsquery to_tsvector ts_rank websearch_to_tsquery ",
    /* Dates, and conversions. */
    " age date date_bin date_part date_trunc datetime extract from_unixtime isfinite julianday"
    " justify_days justify_hours justify_interval make_date make_interval make_time make_timestamp"
    " make_timestamptz now overlaps strftime time timediff timezone to_char to_date to_number"
    " to_timestamp to_unixtime unixepoch pg_typeof typeof arrow_typeof daterange tsrange tstzrange"
    " numrange int4range int8range isempty ",
    /* Arrays and JSON. */
    " array_append array_cat array_length array_lower array_position array_positions array_prepend"
    " array_remove array_replace array_to_json array_to_string array_upper cardinality"
    " generate_series generate_subscripts make_array string_to_array string_to_table unnest json"
    " json_agg json_array json_array_elements json_array_elements_text json_array_length"
    " json_build_array json_build_object json_each json_each_text json_extract json_extract_path"
    " json_extract_path_text json_group_array json_group_object json_object json_object_agg"
    " json_object_keys json_quote json_tree json_type json_typeof json_valid jsonb_agg"
    " jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array"
    " jsonb_build_object jsonb_each jsonb_each_text jsonb_extract_path jsonb_extract_path_text"
    " jsonb_object_agg jsonb_object_keys jsonb_path_exists jsonb_path_query jsonb_path_query_array"
    " jsonb_path_query_first jsonb_pretty jsonb_typeof row_to_json to_json to_jsonb ",
};

bool remote_check_function(const struct sql_config *config, enum db_engine engine,
                           struct str schema, struct str name, struct err *err)
{
    bool may_be_built_in = engine != DB_MYSQL && (!schema.len || str_is(schema, "pg_catalog"));

    for (size_t i = 0; may_be_built_in && i < ARRAY_LEN(harmless); i++) {
        if (str_in_list(harmless[i], name))
            return true;
    }
    if (rules_allow_function(config, schema, name))
        return true;
    err_set(err, ERR_REFUSED,
            "function %.*s() is not allowed: on a remote source, only functions that Assay knows "
            "to be harmless are",
            STR_ARG(name));
    return err_hint(err, "Write the query without it. If it is safe, an administrator can add it "
                         "to the allowed_functions setting.");
}
