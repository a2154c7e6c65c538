openapi: 3.1.0
info:
  title: Assay
  version: $version
  description: Ask a database a question in plain language. An operation's x-role is the least role that may call it.
security: [{token: []}, {session: []}]
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    session: {type: apiKey, in: cookie, name: assay_signin}
  parameters:
    source:
      name: source
      in: query
      description: By default, the first that the user may use
      schema: {type: string}
  responses:
    Error:
      description: The cause and, where one is known, the remedy. 429 and 503 may have Retry-After
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties: {error: {$ref: "#/components/schemas/Error"}}
  schemas:
    Error:
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}
        hint: {type: string}
        position: {type: integer, description: "In a statement's characters, from 1"}
        path: {type: string}
        line: {type: integer}
        column: {type: integer}
    Role: {enum: [viewer, editor, administrator]}
    Problem:
      type: object
      required: [path, line, column, message]
      properties:
        path: {type: string}
        line: {type: integer}
        column: {type: integer}
        message: {type: string}
        conflict: {type: boolean}
    SourceStatus:
      type: object
      required: [name, engine, database, demo, ok]
      properties:
        name: {type: string}
        engine: {type: string}
        database: {type: string}
        demo: {type: boolean}
        ok: {type: boolean}
        error: {$ref: "#/components/schemas/Error"}
        timeZone: {type: string}
        remoteCaveat: {type: string}
        catalog:
          type: object
          required: [origin, tables, views, revision, problems]
          properties:
            origin: {enum: [folder, generated, demo]}
            tables: {type: integer}
            views: {type: integer}
            revision: {type: integer}
            edits: {type: integer}
            problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
paths:
  /healthz:
    get:
      operationId: checkHealth
      tags: [Service]
      summary: Whether this replica takes requests
      x-role: anyone
      security: []
      responses:
        "200": {description: It does, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/status:
    get:
      operationId: readStatus
      tags: [Service]
      summary: The model, sources and jail
      x-role: viewer
      responses:
        "200":
          description: The status
          content:
            application/json:
              schema:
                type: object
                required: [version, user, model, sources, jail]
                properties:
                  version: {type: string}
                  user:
                    type: object
                    required: [name, role]
                    properties: {name: {type: string}, role: {$ref: "#/components/schemas/Role"}}
                  model:
                    type: object
                    required: [mode]
                    properties:
                      mode: {enum: [model, verified]}
                      provider: {type: string}
                      name: {type: string}
                  sources: {type: array, items: {$ref: "#/components/schemas/SourceStatus"}}
                  jail:
                    type: object
                    required: [seccomp, namespaces, landlock]
                    properties:
                      seccomp: {type: boolean}
                      namespaces: {type: boolean}
                      landlock: {type: boolean}
        default: {$ref: "#/components/responses/Error"}
  /api/openapi.json:
    get:
      operationId: readOpenApi
      tags: [Service]
      summary: This document
      x-role: viewer
      responses:
        "200": {description: OpenAPI 3.1, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /mcp:
    post:
      operationId: callMcp
      tags: [Service]
      summary: One message of the Model Context Protocol
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/source"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        "200":
          description: The JSON-RPC reply
          content: {application/json: {schema: {type: object}}}
        "202": {description: A notification was taken}
        default: {$ref: "#/components/responses/Error"}
