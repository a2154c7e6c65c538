#include "catalog/sensitive.h"
#include "tests/unit/test.h"

static void assert_secret(const char *names, bool expected)
{
    struct str rest = str_of(names), name;

    while (str_next(&rest, ',', &name)) {
        if (sensitive_looks_secret(name) != expected)
            fail_msg("%.*s", STR_ARG(name));
    }
}

static void assert_personal(const char *table, const char *names, bool expected)
{
    struct str rest = str_of(names), name;

    while (str_next(&rest, ',', &name)) {
        if (sensitive_looks_personal(str_of(table), name) != expected)
            fail_msg("%s.%.*s", table, STR_ARG(name));
    }
}

TEST(secrets_are_seen_in_any_spelling)
{
    assert_secret("password,PasswordHash,passwordsalt,hashed_password,encrypted_password,pwd,"
                  "password_digest,userpassword,pw_hash,pass_hash,api_key,APIKey,apikey,"
                  "stripe_secret_key,client_secret,private_key_pem,token,refresh_token,"
                  "reset_password_token,Access Token,salt,card_number,creditCardNumber,cvv,"
                  "totp_secret,recovery_codes,password2,pin,session_key,user_session_key,"
                  "provider_credentials,登录密码,Passwort",
                  true);
}

TEST(facts_about_secrets_are_not_secrets)
{
    assert_secret("token_count,primary_key,password_changed_at,has_password,product_name,key,"
                  "foreign_key,customer_key,sort_key,public_key,input_tokens,tokens,token_id,"
                  "token_address,token_type,api_key_id,secretary,salt_grams,card_type,card_last4,"
                  "block_hash,pin_code,passenger,pass,is_secret,secret_name,page_token,,名前,"
                  "iap_subject_session_key,academic_credentials,密码修改时间",
                  false);
}

TEST(personal_columns_are_seen)
{
    assert_personal(
        "orders",
        "email,E-Mail,billing_email,emailAddress,phone,phone_number,mobile,first_name,"
        "LastName,surname,full_name,customer_name,contactname,shipping_address,"
        "address_line_1,address2,street,postal_code,ssn,date_of_birth,ip_address,客户姓名,"
        "created_by_name,preferred_name,spouse,next_of_kin,SalesRep",
        true);
    assert_personal("Customers", "name,display_name", true);
    assert_personal("dim_employee", "name", true);
    assert_personal("customer_details", "name", true);
}

TEST(other_names_are_not_personal)
{
    assert_personal("products",
                    "name,product_name,category_name,file_name,country,city,email_verified,"
                    "email_status,address_id,address_type,has_phone,phone_model,first_order_at,"
                    "billing,account,employees,",
                    false);
    assert_personal("customer_segments", "name", false);
}

TEST(a_table_can_make_a_plain_name_secret)
{
    assert_true(sensitive_table_makes_secret(STR("api_keys"), STR("key")));
    assert_true(sensitive_table_makes_secret(STR("authtoken_token"), STR("key")));
    assert_true(sensitive_table_makes_secret(STR("Users"), STR("Pass")));
    assert_false(sensitive_table_makes_secret(STR("api_keys"), STR("label")));
    assert_false(sensitive_table_makes_secret(STR("settings"), STR("key")));
    assert_false(sensitive_table_makes_secret(STR("token"), STR("value")));
    assert_false(sensitive_table_makes_secret(STR("blocks"), STR("hash")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_are_seen_in_any_spelling),
        cmocka_unit_test(facts_about_secrets_are_not_secrets),
        cmocka_unit_test(personal_columns_are_seen),
        cmocka_unit_test(other_names_are_not_personal),
        cmocka_unit_test(a_table_can_make_a_plain_name_secret),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
