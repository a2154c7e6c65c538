#include "catalog/sensitive.h"

#include <ctype.h>

#include "catalog/words.h"

#define MAX_LETTERS 256

/* Lists are words between spaces. An entry matches one word of a name or several in a row, so
 * "apikey" stands for api_key, apiKey and APIKEY. */

static const char secrets[] =
    " password passwd pwd pword passphrase passcode passhash pwhash hashedpass encryptedpass"
    " userpass secret credential apikey accesskey secretkey privatekey privkey signingkey"
    " encryptionkey masterkey authkey sessionkey licensekey licencekey activationkey recoverykey"
    " resetkey sshkey appkey clientkey consumerkey hmackey webhookkey keyhash apitoken accesstoken"
    " authtoken refreshtoken resettoken sessiontoken bearertoken idtoken oauthtoken tokenhash"
    " tokendigest jwt otp totp otpseed totpseed mfaseed recoverycode backupcode resetcode"
    " verificationcode securitycode securityanswer pinhash cardpin cardnumber cardnum cardno"
    " creditcardnumber ccnumber ccnum cvv cvc connectionstring seedphrase"
    " passwort kennwort contrasena senha motdepasse wachtwoord ";

/* Scripts that the lists cannot spell. A name is secret if it ends with one of these. */
static const char secret_endings[] = "密码 密碼 口令 密钥 密鑰 秘钥 私钥 令牌 卡号 卡號 パスワード "
                                     "비밀번호 пароль Пароль contraseña";

/* Secret as a whole name, but ordinary within a longer one. */
static const char secret_alone[] = " pw pin creditcard ";

/* After a secret's word, these leave it the secret itself: password_hash, not password_age. */
static const char secret_forms[] =
    " hash hashed digest salt encrypted enc crypt cipher ciphertext plain plaintext clear text raw"
    " value val string str key token code secret seed answer hint data blob json hex base b md sha"
    " bcrypt argon pem old new prev previous current temp tmp backup history confirmation confirm"
    " v ";

static const char not_secret_tokens[] =
    " input output prompt completion total max min avg cached reasoning word search page next base"
    " quote from to native erc ";

/* A session that people sit in has a key that joins tables, and opens nothing. */
static const char not_secret_sessions[] =
    " subject class course academic training lecture exam therapy trading legislative conference ";

static const char not_secret_credentials[] =
    " academic professional teaching medical nursing clinical education physician prescriber"
    " practitioner ";

static const char not_secret_salts[] = " sea table added rock road low ";

/* Before any sensitive word, these make it a flag or a figure: has_password, num_emails. */
static const char flags_and_counts[] =
    " is has have had use uses needs need require requires required must should can allow allows"
    " num count total avg max min n accepts send show force ";

static const char personal[] =
    " email mail emailaddress phone telephone tel mobile cellphone fax msisdn whatsapp firstname"
    " lastname middlename surname forename givenname familyname maidenname fullname nickname"
    " username screenname legalname fname lname login address addr street postcode postalcode zip"
    " zipcode ip ipaddress ipv ssn socialsecurity nationalid taxid passport driverslicense"
    " driverlicense iban accountnumber routingnumber dob birthdate birthday dateofbirth"
    " vorname nachname apellido prenom sobrenome cognome telefon telefono telefone adresse"
    " direccion endereco strasse geburtsdatum ";

/* Likewise personal, wherever they stand in a name. */
static const char personal_parts[] = "姓名 氏名 真名 昵称 用户名 联系人 收货人 收件人 负责人 电话 "
                                     "電話 手机号 手機號 邮箱 郵箱 地址 住址 住所"
                                     " 身份证 身份證 证件号 护照 生日 出生日期 生年月日 성명 전화 "
                                     "주소 фамилия Фамилия телефон Телефон адрес"
                                     " Адрес";

/* After a personal word, these make it a fact about the thing: email_status, address_type. */
static const char attributes[] =
    " id ids type kind status state verified confirmed valid count at on date time opt optin"
    " enabled consent subscribed frequency preference promotion provider domain template campaign"
    " category source method country city region flag format sent opened attempts os brand model"
    " carrier app platform device service plan ";

static const char people[] =
    " user customer client person people employee staff member contact patient student teacher"
    " author owner manager buyer guest passenger driver applicant candidate lead subscriber"
    " recipient sender holder cardholder rep salesperson agent doctor physician nurse parent child"
    " spouse guardian donor tenant resident visitor attendee worker profile account billing"
    " shipping reviewer assignee instructor professor actor player director approver supervisor"
    " cashier ceo president coach kin father mother beneficiary payee payer creator requester"
    " reporter technician engineer officer attorney lawyer therapist surgeon signer inspector"
    " salesman ";

/* Before `name`, these too mean a person. Alone they are as likely to hold a category. */
static const char sometimes_people[] =
    " by profile account billing shipping parent child lead tenant client preferred real birth ";

/* Lower-case letters, with digits and punctuation dropped. */
struct name {
    char letters[MAX_LETTERS];
    size_t starts[MAX_LETTERS + 1];
    size_t count;
};

static void split(struct name *name, struct str text)
{
    struct words parts = words_split(text);
    size_t len = 0;

    name->count = 0;
    for (const struct str *part = parts.items; part < parts.items + parts.count; part++) {
        for (size_t i = 0; i < part->len && len < MAX_LETTERS; i++) {
            if (!isalpha((unsigned char)part->ptr[i]))
                continue;
            if (!i || !isalpha((unsigned char)part->ptr[i - 1]))
                name->starts[name->count++] = len;
            name->letters[len++] = (char)tolower((unsigned char)part->ptr[i]);
        }
    }
    name->starts[name->count] = len;
}

static struct str words(const struct name *name, size_t from, size_t to)
{
    return (struct str){ name->letters + name->starts[from],
                         name->starts[to] - name->starts[from] };
}

static bool listed_or_plural(const char *list, struct str word)
{
    return str_in_list(list, word) ||
           (str_ends(word, STR("s")) && str_in_list(list, str_slice(word, 0, word.len - 1)));
}

static bool has_part(const char *parts, struct str text, bool (*matches)(struct str, struct str))
{
    struct str rest = str_of(parts), part;
    size_t ascii = 0;

    while (ascii < text.len && isascii(text.ptr[ascii]))
        ascii++;
    while (ascii < text.len && str_next(&rest, ' ', &part)) {
        if (matches(text, part))
            return true;
    }
    return false;
}

/* How many of the words from this one on are in the list. */
static size_t count_listed(const struct name *name, size_t from, const char *list)
{
    size_t count = 0;

    for (size_t i = from; i < name->count; i++)
        count += str_in_list(list, words(name, i, i + 1));
    return count;
}

static bool is_flag_or_count(const struct name *name)
{
    return name->count > 1 && str_in_list(flags_and_counts, words(name, 0, 1));
}

/* For names written without breaks, like userpassword or passwordhash. */
static bool holds_password(struct str word)
{
    static const char *const stems[] = { "password", "passwd" };

    for (size_t i = 0; i < ARRAY_LEN(stems); i++) {
        const char *found = memmem(word.ptr, word.len, stems[i], strlen(stems[i]));

        if (!found)
            continue;
        size_t at = (size_t)(found - word.ptr);
        struct str after = str_from(word, at + strlen(stems[i]));
        return !str_in_list(flags_and_counts, str_slice(word, 0, at)) &&
               (!after.len || str_in_list(secret_forms, after));
    }
    return false;
}

static bool is_secret_phrase(const struct name *name, size_t from, size_t to)
{
    struct str phrase = words(name, from, to);
    struct str before = words(name, from ? from - 1 : 0, from);

    if (str_is(phrase, "token"))
        return !str_in_list(not_secret_tokens, before);
    if (str_is(phrase, "salt"))
        return !str_in_list(not_secret_salts, before);
    if (str_is(phrase, "sessionkey"))
        return !str_in_list(not_secret_sessions, before);
    if (listed_or_plural(" credential ", phrase))
        return !str_in_list(not_secret_credentials, before);
    return listed_or_plural(secrets, phrase) || (to == from + 1 && holds_password(phrase));
}

bool sensitive_looks_secret(struct str column)
{
    struct name name;

    split(&name, column);
    if (is_flag_or_count(&name))
        return false;
    if (str_in_list(secret_alone, words(&name, 0, name.count)) ||
        has_part(secret_endings, column, str_ends))
        return true;
    for (size_t to = name.count; to > 0; to--) {
        for (size_t from = 0; from < to; from++) {
            if (is_secret_phrase(&name, from, to))
                return true;
        }
        if (!str_in_list(secret_forms, words(&name, to - 1, to)))
            break;
    }
    return false;
}

bool sensitive_table_makes_secret(struct str table, struct str column)
{
    if (str_in_list_nocase(" key hash digest ", column) && words_last_is(table, " token tokens "))
        return true;
    if (str_in_list_nocase(" key hash digest value code ", column))
        return sensitive_looks_secret(table) && !words_last_is(table, " token salt pin ");
    return str_in_list_nocase(" pass hash ", column) &&
           words_last_is(table, " user users account accounts login logins admin admins ");
}

static bool ends_with_person(const struct name *name, size_t end)
{
    return end > 0 && listed_or_plural(people, words(name, end - 1, end));
}

static bool is_persons_name(const struct name *name, struct str table)
{
    struct str whole = words(name, 0, name->count);
    struct name owner;

    if (str_in_list(" name displayname first last nom nome nombre ", whole)) {
        split(&owner, table);
        /* Of customer_details and the like, the word before says what a row is. */
        if (owner.count > 1 && listed_or_plural(" info detail data list master dim ",
                                                words(&owner, owner.count - 1, owner.count)))
            owner.count--;
        return ends_with_person(&owner, owner.count);
    }
    if (!name->count)
        return false;

    struct str last = words(name, name->count - 1, name->count);
    if (!str_ends(whole, STR("name")))
        return str_in_list(people, last) && !str_in_list(sometimes_people, last);
    if (name->count > 1 &&
        str_in_list(sometimes_people, words(name, name->count - 2, name->count - 1)))
        return true;
    return str_in_list(people, str_slice(whole, 0, whole.len - strlen("name"))) ||
           ends_with_person(name, name->count - 1);
}

bool sensitive_looks_personal(struct str table, struct str column)
{
    struct name name;

    split(&name, column);
    if (is_flag_or_count(&name))
        return false;
    for (size_t from = 0; from < name.count; from++) {
        for (size_t to = from + 1; to <= name.count; to++) {
            if (listed_or_plural(personal, words(&name, from, to)) &&
                !count_listed(&name, to, attributes))
                return true;
        }
    }
    return has_part(personal_parts, column, str_contains) || is_persons_name(&name, table);
}
