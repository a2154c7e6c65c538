/* Every route, with who may call it. */
#include "web/api/accounts.h"

#define USUAL_BODY (1 * MIB)
#define CONNECTION_BODY (32 * KIB)
/* Unless told otherwise, useChat posts the whole chat back, rows and all. */
#define CHAT_BODY (32 * MIB)

const struct route api_routes[] = {
    { "GET", "/healthz", route_healthz, ANYONE },
    { "GET", "/signin", route_signin_link, ANYONE },
    { "POST", "/api/signin", route_signin, ANYONE, SMALL_BODY },
    { "POST", "/api/signout", route_signout, ANYONE },
    { "GET", "/api/me", route_me, VIEWERS },
    { "POST", "/api/me/password", route_change_password, VIEWERS, USER_BODY },
    { "GET", "/api/users", route_list_users, ADMINISTRATORS },
    { "POST", "/api/users", route_add_user, ADMINISTRATORS, USER_BODY },
    { "PATCH", "/api/users/*", route_change_user, ADMINISTRATORS, USER_BODY },
    { "DELETE", "/api/users/*", route_remove_user, ADMINISTRATORS },
    { "GET", "/api/tokens", route_list_tokens, VIEWERS },
    { "POST", "/api/tokens", route_create_token, VIEWERS, SMALL_BODY },
    { "DELETE", "/api/tokens/*", route_revoke_token, VIEWERS },
    { "GET", "/api/usage", route_usage, VIEWERS },
    { "GET", "/api/status", route_status, VIEWERS },
    { "GET", "/api/suggestions", route_suggestions, VIEWERS, .uses_source = true },
    { "POST", "/api/chat", route_chat, VIEWERS, CHAT_BODY },
    { "GET", "/api/chat/*/stream", route_chat_resume, VIEWERS },
    { "POST", "/api/chat/*/stop", route_chat_stop, VIEWERS },
    { "GET", "/api/chats", route_list_chats, VIEWERS },
    { "GET", "/api/chats/*", route_read_chat, VIEWERS },
    { "PATCH", "/api/chats/*", route_change_chat, VIEWERS, SMALL_BODY },
    { "POST", "/api/chats/*/feedback", route_chat_feedback, VIEWERS, USUAL_BODY },
    { "DELETE", "/api/chats/*", route_delete_chat, VIEWERS },
    { "POST", "/api/ask", route_ask, VIEWERS, USUAL_BODY },
    { "GET", "/api/catalog/search", route_search, VIEWERS, .uses_source = true },
    { "POST", "/api/sql", route_sql, EDITORS, USUAL_BODY, .uses_source = true },
    { "POST", "/api/catalog/queries", route_save_query, EDITORS, USUAL_BODY, .uses_source = true },
    { "GET", "/api/catalog/files", route_list_files, EDITORS, .uses_source = true },
    { "GET", "/api/catalog/files/**", route_read_file, EDITORS, .uses_source = true },
    { "PUT", "/api/catalog/files/**", route_write_file, EDITORS, 0, SOURCE_MAX_FILE_BYTES,
      .uses_source = true },
    { "DELETE", "/api/catalog/files/**", route_delete_file, EDITORS, .uses_source = true },
    { "GET", "/api/catalog/edits/**", route_read_edit, EDITORS, .uses_source = true },
    { "DELETE", "/api/catalog/edits/**", route_discard_edit, EDITORS, .uses_source = true },
    { "GET", "/api/catalog/export", route_export_catalog, EDITORS, .uses_source = true },
    { "GET", "/api/connections", route_list_connections, ADMINISTRATORS },
    { "POST", "/api/connections", route_add_connection, ADMINISTRATORS, CONNECTION_BODY },
    { "POST", "/api/connections/test", route_test_connection, ADMINISTRATORS, CONNECTION_BODY },
    { "PUT", "/api/connections/*", route_replace_connection, ADMINISTRATORS, CONNECTION_BODY },
    { "DELETE", "/api/connections/*", route_delete_connection, ADMINISTRATORS },
    { "POST", "/api/model/test", route_test_model, ADMINISTRATORS },
    { "POST", "/mcp", route_mcp, VIEWERS, 0, MCP_MAX_MESSAGE },
    { "GET", "/api/audit", route_audit, ADMINISTRATORS },
    { "GET", "/api/audit/export", route_export_audit, ADMINISTRATORS },
    { "GET", "/metrics", route_metrics, ADMINISTRATORS },
    { "GET", "/api/openapi.json", route_openapi, VIEWERS },
};

const size_t api_route_count = ARRAY_LEN(api_routes);
