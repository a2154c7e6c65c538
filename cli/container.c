#include "cli/container.h"

#include <signal.h>
#include <unistd.h>

#define SIGNAL_STATUS_BASE 128

bool container_check(const struct invocation *invocation, struct err *err)
{
    const struct settings *settings = &invocation->settings;
    bool serves = invocation->command == &command_serve;
    const struct {
        bool is_missing;
        const char *variable, *value;
    } needs[] = {
        { !settings->store, "ASSAY_STORE",
          "postgres://…, or to sqlite:/var/lib/assay/store.db with a volume there" },
        { serves && !settings->token, "ASSAY_TOKEN", "the output of `openssl rand -hex 24`" },
        { serves && !settings->secret_key, "ASSAY_SECRET_KEY",
          "the output of `openssl rand -hex 32`" },
    };
    struct buf names = { 0 }, remedies = { 0 };

    for (size_t i = 0; settings->in_container && i < ARRAY_LEN(needs); i++) {
        if (!needs[i].is_missing)
            continue;
        buf_printf(&names, "%s%s", names.len ? ", " : "", needs[i].variable);
        buf_printf(&remedies, "Set %s to %s. ", needs[i].variable, needs[i].value);
    }
    bool ok = names.len == 0;
    if (!ok) {
        err_set(err, ERR_INVALID, "not set: %s; what a container made up would be lost with it",
                buf_cstr(&names));
        err_hint(err, "%sGive every instance the same.", buf_cstr(&remedies));
    }
    buf_free(&names);
    buf_free(&remedies);
    return ok;
}

static void on_signal(int number)
{
    _exit(SIGNAL_STATUS_BASE + number);
}

void container_obey_signals(void)
{
    if (getpid() != 1)
        return;
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
}
