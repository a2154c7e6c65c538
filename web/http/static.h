#pragma once

#include "base/embedded.h"
#include "web/http/exchange.h"

/* Replies with a compiled-in file, or with PATH.gz where the client takes gzip. An immutable file
 * has its content's hash in its name. False, with nothing sent, if there is no such file. */
bool http_reply_file(struct http_exchange *exchange, const struct embedded_folder *folder,
                     struct str path, bool immutable);
