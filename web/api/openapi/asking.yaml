paths:
  /api/ask:
    post:
      operationId: ask
      tags: [Asking]
      summary: Answers a question, or goes on after approvals
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                question: {type: string}
                chatId: {type: [string, "null"]}
                source: {type: string}
                approvals:
                  type: array
                  items:
                    type: object
                    required: [id, approved]
                    properties:
                      id: {type: string}
                      approved: {type: boolean}
                      sql: {type: string, description: The user's edit}
                      reason: {type: string}
      responses:
        "200":
          description: The answer
          content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/chat:
    post:
      operationId: chat
      tags: [Asking]
      summary: Streams the answer to the last message
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id, messages]
              properties:
                id: {type: string}
                messages: {type: array, items: {$ref: "#/components/schemas/Message"}}
                trigger: {enum: [submit-message, regenerate-message]}
                messageId: {type: string}
                source: {type: string}
                edits: {type: object, description: Edited SQL by approval id}
      responses:
        "200": {description: The AI SDK's UI message stream, content: {text/event-stream: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/chat/{id}/stream:
    get:
      operationId: resumeChat
      tags: [Asking]
      summary: Replays the running turn from its start
      x-role: viewer
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The AI SDK's UI message stream, content: {text/event-stream: {}}}
        "204": {description: No turn is running}
        default: {$ref: "#/components/responses/Error"}
  /api/chat/{id}/stop:
    post:
      operationId: stopChat
      tags: [Asking]
      summary: Stops the running turn
      x-role: viewer
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: Once it is stored
          content:
            application/json:
              schema: {type: object, required: [stopped], properties: {stopped: {type: boolean}}}
        default: {$ref: "#/components/responses/Error"}
  /api/suggestions:
    get:
      operationId: listSuggestions
      tags: [Asking]
      summary: Verified questions to start from
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/source"}]
      responses:
        "200":
          description: Twelve at most
          content:
            application/json:
              schema:
                type: object
                required: [questions]
                properties: {questions: {type: array, items: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /api/chats:
    get:
      operationId: listChats
      tags: [Asking]
      summary: Lists or searches the caller's chats
      x-role: viewer
      parameters:
        - {name: q, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer}}
        - {name: offset, in: query, schema: {type: integer}}
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required: [chats, more]
                properties:
                  chats:
                    type: array
                    items:
                      type: object
                      required: [id, title, source, shared, updatedAt]
                      properties:
                        id: {type: string}
                        title: {type: string}
                        source: {type: string}
                        shared: {type: boolean}
                        updatedAt: {type: string}
                  more: {type: boolean}
        default: {$ref: "#/components/responses/Error"}
  /api/chats/{id}:
    get:
      operationId: readChat
      tags: [Asking]
      summary: Reads one of the caller's chats, or a shared one
      x-role: viewer
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: The chat
          content:
            application/json:
              schema:
                type: object
                required: [id, title, source, shared, mine, running, messages]
                properties:
                  id: {type: string}
                  title: {type: string}
                  source: {type: string}
                  shared: {type: boolean}
                  mine: {type: boolean}
                  running: {type: boolean}
                  messages: {type: array, items: {$ref: "#/components/schemas/Message"}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: changeChat
      tags: [Asking]
      summary: Renames or shares a chat
      x-role: viewer
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, properties: {title: {type: string}, shared: {type: boolean}}}
      responses:
        "200":
          description: The chat
          content:
            application/json:
              schema:
                type: object
                required: [id, title, source, shared]
                properties:
                  id: {type: string}
                  title: {type: string}
                  source: {type: string}
                  shared: {type: boolean}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteChat
      tags: [Asking]
      summary: Deletes a chat
      x-role: viewer
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses: {"204": {description: Deleted}, default: {$ref: "#/components/responses/Error"}}
  /api/chats/{id}/feedback:
    post:
      operationId: rateAnswer
      tags: [Asking]
      summary: Rates an answer
      x-role: viewer
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [messageId, rating]
              properties:
                messageId: {type: string}
                rating: {type: [string, "null"], description: "up, down, or null to withdraw it"}
                comment: {type: string}
      responses: {"204": {description: Kept}, default: {$ref: "#/components/responses/Error"}}
  /api/sql:
    post:
      operationId: runSql
      tags: [Asking]
      summary: Runs one statement through the gateway
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sql]
              properties: {sql: {type: string}, source: {type: string}}
      responses:
        "200":
          description: Its result
          content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}
        default: {$ref: "#/components/responses/Error"}
components:
  schemas:
    Warning:
      type: object
      required: [code, message]
      properties: {code: {type: string}, message: {type: string}, result: {type: string}}
    Result:
      type: object
      required: [id, sql, columns, rows, truncated, ms, warnings]
      properties:
        id: {type: string}
        sql: {type: string}
        columns:
          type: array
          items:
            type: object
            required: [name, type, kind]
            properties:
              name: {type: string}
              type: {type: string}
              kind: {enum: [text, number, date, boolean]}
        rows:
          type: array
          items:
            type: array
            items: {type: [string, "null"], description: The engine's exact text}
        truncated: {type: boolean}
        ms: {type: number}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
    Chart:
      type: object
      required: [chartType, title, y]
      properties:
        chartType: {enum: [bar, line, area, pie, scatter, metric]}
        title: {type: string}
        x: {type: string}
        y: {type: array, items: {type: string}}
        series: {type: string}
        stacked: {type: boolean}
        result: {type: string}
    Figure:
      type: object
      required: [text, status, offset]
      properties:
        text: {type: string}
        status: {enum: [supported, unsupported]}
        offset: {type: integer, description: In code points}
        result: {type: string}
        row: {type: integer}
        column: {type: integer}
        how: {type: string}
    Approval:
      type: object
      required: [id, toolCallId, sql, tables, assumptions, caveats, warnings, estimate]
      properties:
        id: {type: string}
        toolCallId: {type: string}
        sql: {type: string}
        tables: {type: array, items: {type: string}}
        assumptions: {type: array, items: {type: string}}
        caveats: {type: array, items: {type: string}}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
        estimate: {type: object, properties: {rows: {type: number}, cost: {type: number}}}
    Answer:
      type: object
      required:
        - chatId
        - answer
        - results
        - charts
        - status
        - mode
        - figures
        - warnings
        - assumptions
        - caveats
        - confidence
        - usage
        - timeZone
      properties:
        chatId: {type: string}
        answer: {type: string, description: Markdown}
        results: {type: array, items: {$ref: "#/components/schemas/Result"}}
        charts: {type: array, items: {$ref: "#/components/schemas/Chart"}}
        status: {enum: [complete, awaiting-approval]}
        mode: {enum: [model, question, verified, unanswered]}
        suggestions: {type: array, items: {type: string}}
        figures: {type: array, items: {$ref: "#/components/schemas/Figure"}}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
        assumptions: {type: array, items: {type: string}}
        caveats: {type: array, items: {type: string}}
        confidence: {enum: [high, medium, low, none]}
        verifiedQuery:
          type: object
          required: [question, path]
          properties: {question: {type: string}, path: {type: string}}
        approvals: {type: array, items: {$ref: "#/components/schemas/Approval"}}
        usage:
          type: object
          required: [rounds, inputTokens, cachedInputTokens, outputTokens]
          properties:
            rounds: {type: integer}
            inputTokens: {type: integer}
            cachedInputTokens: {type: integer}
            outputTokens: {type: integer}
        timeZone: {type: string}
    Message:
      type: object
      required: [id, role, parts]
      properties:
        id: {type: string}
        role: {enum: [user, assistant]}
        metadata: {type: object}
        parts: {type: array, items: {type: object}}
      description: In the AI SDK's form
