#include "agent/sql/mysql/functions.h"

#include "agent/sql/advice.h"

const char my_syntax_words[] =
    " all and as between binary both by case distinct distinctrow div else except exists for from"
    " group having high_priority in index intersect interval is join key leading like limit match"
    " not on or partition regexp rlike select separator straight_join then to trailing union using"
    " values when where xor ";

/* Keywords and types too, but ones that are not reserved everywhere. */
static const char syntax_like[] =
    " against any bigint cast columns cube datetime dec decimal double escape float int integer"
    " json_table lateral nchar numeric of over rollup row sets smallint some sql_big_result"
    " sql_no_cache sql_small_result tinyint varbinary varchar"
    /* How MySQL shows a view's WITH ROLLUP. */
    " rollup_group_item rollup_sum_switcher ";

static const char harmless[] =
    /* Aggregates and windows. */
    " any_value avg bit_and bit_or bit_xor count cume_dist dense_rank first_value group_concat"
    " grouping json_arrayagg json_objectagg lag last_value lead max median min nth_value ntile"
    " percent_rank percentile_cont percentile_disc rank row_number std stddev stddev_pop"
    " stddev_samp sum var_pop var_samp variance"
    /* Choices and conversions. */
    " coalesce convert decode_oracle greatest if ifnull isnull least nullif nvl nvl2"
    /* Numbers. */
    " abs acos asin atan atan2 bit_count ceil ceiling conv cos cot crc32 crc32c degrees exp floor"
    " ln log log10 log2 mod pi pow power radians rand round sign sin sqrt tan to_number trunc"
    " truncate"
    /* Text. */
    " ascii bin bit_length char char_length character_length charset chr coercibility collation"
    " concat concat_ws elt export_set extractvalue field find_in_set format format_bytes"
    " from_base64 hex insert instr lcase left length lengthb locate lower lpad ltrim make_set mid"
    " natural_sort_key oct octet_length ord position quote regexp_instr regexp_like regexp_replace"
    " regexp_substr repeat replace reverse right rpad rtrim sformat soundex space strcmp substr"
    " substring substring_index to_base64 to_char trim ucase unhex upper weight_string"
    /* Dates. */
    " add_months adddate addtime convert_tz curdate current_date current_time current_timestamp"
    " curtime date date_add date_format date_sub datediff day dayname dayofmonth dayofweek"
    " dayofyear extract from_days from_unixtime get_format hour last_day localtime localtimestamp"
    " makedate maketime microsecond minute month monthname months_between now period_add"
    " period_diff quarter sec_to_time second str_to_date subdate subtime sysdate time time_format"
    " time_to_sec timediff timestamp timestampadd timestampdiff to_date to_days to_seconds"
    " unix_timestamp utc_date utc_time utc_timestamp week weekday weekofyear year yearweek"
    /* JSON. */
    " json_array json_array_append json_array_insert json_compact json_contains"
    " json_contains_path json_depth json_detailed json_equals json_exists json_extract json_insert"
    " json_keys json_length json_loose json_merge json_merge_patch json_merge_preserve"
    " json_normalize json_object json_overlaps json_pretty json_query json_quote json_remove"
    " json_replace json_schema_valid json_search json_set json_storage_size json_type json_unquote"
    " json_valid json_value column_exists column_get column_json column_list"
    /* Digests, addresses and identifiers. */
    " bin_to_uuid compress inet6_aton inet6_ntoa inet_aton inet_ntoa is_ipv4 is_ipv6 is_uuid md5"
    " sha sha1 sha2 uncompress uncompressed_length uuid uuid_to_bin"
    /* Shapes and vectors. */
    " linestring mbrcontains mbrintersects mbrwithin point polygon st_area st_asbinary"
    " st_asgeojson st_astext st_aswkt st_buffer st_centroid st_contains st_convexhull st_crosses"
    " st_difference st_disjoint st_distance st_distance_sphere st_endpoint st_envelope st_equals"
    " st_geohash st_geometrytype st_geomfromgeojson st_geomfromtext st_geomfromwkb st_intersection"
    " st_intersects st_isempty st_isvalid st_latitude st_length st_longitude st_makeenvelope"
    " st_numpoints st_overlaps st_pointfromtext st_srid st_startpoint st_touches st_transform"
    " st_union st_within st_x st_y string_to_vector vec_distance_cosine vec_distance_euclidean"
    " vec_fromtext vec_totext vector_dim vector_to_string"
    /* The session, as far as it tells nothing of other queries. */
    " current_user database schema version ";

static const char harmful[] =
    " benchmark connection_id found_rows get_lock is_free_lock is_used_lock last_insert_id lastval"
    " load_file master_gtid_wait master_pos_wait nextval release_all_locks release_lock row_count"
    " session_user setval sleep source_pos_wait system_user user uuid_short"
    " wait_for_executed_gtid_set ";

bool my_is_harmless(const struct my_mention *call)
{
    return !call->schema.len && (str_in_list_nocase(harmless, call->name) ||
                                 str_in_list_nocase(syntax_like, call->name));
}

bool my_refuse_call(const struct my_mention *call, struct err *err)
{
    struct advice advice = { .wanted = call->name, .ignore_case = true };
    struct str name;

    if (str_in_list_nocase(harmful, call->name)) {
        err_set(err, ERR_REFUSED, "%.*s() cannot be called: it does more than compute a value",
                STR_ARG(call->name));
        return err_hint(err, "Remove the call.");
    }
    err_set(err, ERR_REFUSED, "%.*s%s%.*s() is not one of MySQL's functions that can be called",
            STR_ARG(call->schema), call->schema.len ? "." : "", STR_ARG(call->name));
    for (struct str rest = str_of(harmless + 1); str_next(&rest, ' ', &name);)
        advice_offer(&advice, STR(""), name);
    return advice_give(&advice, NULL, err);
}
