/* What a command is, and what it is given. */
#pragma once

#include "cli/source_settings.h"

enum {
    EXIT_USAGE = 2
};

#define COMMAND_MAX_OPTIONS 8
#define COMMAND_MAX_INPUT MIB

struct command_option {
    const char *name;
    const char *value; /* What its value is called; NULL for a switch. */
    const char *help;
};

/* Options that are no command's own. */
extern const struct command_option command_json_option, command_config_option;

struct invocation {
    const struct command *command;
    uv_loop_t *loop;
    struct settings settings; /* The chosen source's. */
    struct source_list sources;
    /* What cli/source_wiring.c has opened for the length of the command; each may be NULL. */
    struct store *store;
    struct address_policy *address_policy;
    const char *operand;
    bool json;
    const char *option_values[COMMAND_MAX_OPTIONS];
};

struct command {
    const char *name; /* One or two words. */
    /* What it is called, in brackets if optional; NULL if there is none. It may be unquoted. */
    const char *operand;
    const char *summary;
    bool has_json;
    bool serves, checks; /* Either opens every source; the first also keeps them current. */
    struct command_option options[COMMAND_MAX_OPTIONS];
    /* Returns the exit status. What it closed is wound down after it returns. */
    int (*run)(struct invocation *invocation);
};

extern const struct command command_serve, command_ask, command_sql, command_sh,
    command_catalog_search, command_eval, command_embed, command_doctor;
extern const struct command command_mcp, command_health;
extern const struct command command_user_add, command_user_list, command_user_set,
    command_user_remove, command_token_create, command_token_list, command_token_revoke;
extern const struct command command_catalog_init, command_catalog_sync, command_catalog_check,
    command_catalog_import, command_catalog_export;

/* Ends with NULL. */
extern const struct command *const command_table[];

/* The command's own options, then --json if it has that, then --config; NULL past the last. */
const struct command_option *command_option_at(const struct command *command, size_t index);
const struct command_option *command_find_option(const struct command *command, struct str name);
/* The value of one of the command's own options: "true" for a switch, NULL if it was not given. */
const char *command_option(const struct invocation *invocation, const char *name);
/* Appends the operand, or standard input if the operand is "-". */
MUST_USE bool command_read_operand(const struct invocation *invocation, struct buf *out,
                                   struct err *err);
/* Reports the error, as JSON if that was asked for, and returns EXIT_FAILURE. */
int command_fail(const struct invocation *invocation, const struct err *err);
/* The same for a bad argument or setting, with EXIT_USAGE. */
int command_misused(const struct invocation *invocation, const struct err *err);
/* Writes text or JSON to standard output, as terminal_add_text shows it, and frees the buffer. */
void command_print(struct buf *text);

/* Runs the loop until *done. On SIGINT or SIGTERM it calls interrupt, which may be NULL, and goes
 * on waiting; a second signal ends the process. */
void command_wait(uv_loop_t *loop, const bool *done, loop_cb interrupt, void *ctx);
