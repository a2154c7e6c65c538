paths:
  /api/connections:
    get:
      operationId: listConnections
      tags: [Administration]
      summary: Lists every source, without credentials
      x-role: administrator
      responses:
        "200":
          description: In order
          content:
            application/json:
              schema:
                type: object
                required: [connections]
                properties:
                  connections:
                    type: array
                    items:
                      type: object
                      required: [name, origin, engine, database, demo, ok]
                      properties:
                        name: {type: string}
                        origin: {enum: [settings, store]}
                        engine: {type: string}
                        database: {type: string}
                        demo: {type: boolean}
                        ok: {type: boolean}
                        error: {$ref: "#/components/schemas/Error"}
                        updatedBy: {type: string}
                        updatedAt: {type: string}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addConnection
      tags: [Administration]
      summary: Connects, then adds the source
      x-role: administrator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, url]
              properties:
                name: {type: string}
                url: {type: string}
                token: {type: string, description: For an MCP server}
                dialect: {enum: [postgres, sqlite, mysql]}
      responses: {"201": {description: Added}, default: {$ref: "#/components/responses/Error"}}
  /api/connections/test:
    post:
      operationId: testConnection
      tags: [Administration]
      summary: Connects, and lists the visible databases
      x-role: administrator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              properties:
                url: {type: string}
                token: {type: string, description: For an MCP server}
                dialect: {enum: [postgres, sqlite, mysql]}
      responses:
        "200":
          description: It works
          content:
            application/json:
              schema:
                type: object
                required: [ok, engine, database, version, databases, truncated]
                properties:
                  ok: {type: boolean}
                  engine: {type: string}
                  database: {type: string}
                  version: {type: string}
                  excessRights: {type: string}
                  databases: {type: array, items: {type: string}}
                  truncated: {type: boolean}
        default: {$ref: "#/components/responses/Error"}
  /api/connections/{name}:
    put:
      operationId: replaceConnection
      tags: [Administration]
      summary: Connects, then replaces the source's credential
      x-role: administrator
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              properties:
                url: {type: string}
                token: {type: string, description: For an MCP server}
                dialect: {enum: [postgres, sqlite, mysql]}
      responses: {"204": {description: Replaced}, default: {$ref: "#/components/responses/Error"}}
    delete:
      operationId: deleteConnection
      tags: [Administration]
      summary: Removes a source that was added at run time
      x-role: administrator
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses: {"204": {description: Removed}, default: {$ref: "#/components/responses/Error"}}
  /api/model/test:
    post:
      operationId: testModel
      tags: [Administration]
      summary: Sends the model one tiny request
      x-role: administrator
      responses:
        "200":
          description: It works
          content:
            application/json:
              schema:
                type: object
                required: [ok, provider, name]
                properties: {ok: {type: boolean}, provider: {type: string}, name: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /api/audit:
    get:
      operationId: searchAudit
      tags: [Administration]
      summary: Searches the audit log
      x-role: administrator
      parameters:
        - {name: q, in: query, schema: {type: string}}
        - {name: user, in: query, schema: {type: string}}
        - {name: source, in: query, schema: {type: string}}
        - {name: chat, in: query, schema: {type: string}}
        - {name: verdict, in: query, schema: {type: string}}
        - {name: action, in: query, schema: {type: string}}
        - {name: from, in: query, schema: {type: string}}
        - {name: to, in: query, schema: {type: string}}
        - {name: before, in: query, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer}}
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries:
                    type: array
                    items:
                      type: object
                      required: [id, at, user, via, source, chat, action, verdict, detail, subject]
                      properties:
                        id: {type: integer}
                        at: {type: string}
                        user: {type: string}
                        via: {type: string}
                        source: {type: string}
                        chat: {type: string}
                        action: {type: string}
                        verdict: {type: string}
                        detail: {type: string}
                        subject: {type: string}
                  next: {type: integer, description: The value of before for more}
        default: {$ref: "#/components/responses/Error"}
  /api/audit/export:
    get:
      operationId: exportAudit
      tags: [Administration]
      summary: Streams every matching entry
      x-role: administrator
      parameters:
        - {name: q, in: query, schema: {type: string}}
        - {name: user, in: query, schema: {type: string}}
        - {name: source, in: query, schema: {type: string}}
        - {name: chat, in: query, schema: {type: string}}
        - {name: verdict, in: query, schema: {type: string}}
        - {name: action, in: query, schema: {type: string}}
        - {name: from, in: query, schema: {type: string}}
        - {name: to, in: query, schema: {type: string}}
        - {name: before, in: query, schema: {type: integer}}
        - {name: format, in: query, schema: {enum: [csv, jsonl]}}
      responses:
        "200": {description: A file, content: {text/csv: {}, application/jsonl: {}}}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: readMetrics
      tags: [Administration]
      summary: This replica's metrics
      x-role: administrator
      responses:
        "200": {description: In Prometheus's format, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
