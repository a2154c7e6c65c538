paths:
  /api/workbench/run:
    post:
      operationId: runInWorkbench
      tags: [Workbench]
      summary: Runs a statement, and adds it to the history
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sql]
              properties:
                sql: {type: string}
                source: {type: string}
      responses:
        "200":
          description: Its result
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Result"}
        default: {$ref: "#/components/responses/Error"}
  /api/workbench/plan:
    post:
      operationId: planStatement
      tags: [Workbench]
      summary: Plans a statement without running it
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sql]
              properties:
                sql: {type: string}
                source: {type: string}
      responses:
        "200":
          description: The engine's plan, without what the catalog hides
          content:
            application/json:
              schema:
                type: object
                required: [tables, warnings, steps, truncated, withheld]
                properties:
                  tables: {type: array, items: {type: string}}
                  rows: {type: number}
                  cost: {type: number}
                  warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
                  steps: {type: array, items: {$ref: "#/components/schemas/PlanStep"}}
                  truncated: {type: boolean}
                  withheld: {type: boolean}
        default: {$ref: "#/components/responses/Error"}
  /api/workbench/names:
    get:
      operationId: listNames
      tags: [Workbench]
      summary: Lists the tables and columns as SQL spells them
      x-role: editor
      parameters:
        - {$ref: "#/components/parameters/source"}
      responses:
        "200":
          description: None is hidden
          content:
            application/json:
              schema:
                type: object
                required: [tables]
                properties:
                  tables: {type: array, items: {$ref: "#/components/schemas/NamedTable"}}
        default: {$ref: "#/components/responses/Error"}
  /api/workbench/starters:
    get:
      operationId: listStarters
      tags: [Workbench]
      summary: Gives first queries on a table
      x-role: editor
      parameters:
        - {name: table, in: query, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/source"}
      responses:
        "200":
          description: In the source's dialect
          content:
            application/json:
              schema:
                type: object
                required: [table, description, starters]
                properties:
                  table: {$ref: "#/components/schemas/NamedTable"}
                  description: {type: string}
                  starters:
                    type: array
                    items:
                      type: object
                      required: [kind, title, sql]
                      properties:
                        kind: {enum: [browse, count, category, time]}
                        title: {type: string}
                        sql: {type: string}
                        chart: {$ref: "#/components/schemas/SavedChart"}
        default: {$ref: "#/components/responses/Error"}
  /api/workbench/history:
    get:
      operationId: listHistory
      tags: [Workbench]
      summary: Lists the statements that the user ran
      x-role: editor
      parameters:
        - {$ref: "#/components/parameters/source"}
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema: {$ref: "#/components/schemas/History"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: clearHistory
      tags: [Workbench]
      summary: Forgets them all
      x-role: editor
      parameters:
        - {$ref: "#/components/parameters/source"}
      responses:
        "200":
          description: Empty
          content:
            application/json:
              schema: {$ref: "#/components/schemas/History"}
        default: {$ref: "#/components/responses/Error"}
  /api/workbench/history/{id}:
    delete:
      operationId: forgetStatement
      tags: [Workbench]
      summary: Forgets one
      x-role: editor
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/source"}
      responses:
        "200":
          description: What is left
          content:
            application/json:
              schema: {$ref: "#/components/schemas/History"}
        default: {$ref: "#/components/responses/Error"}
components:
  schemas:
    PlanStep:
      type: object
      required: [depth, operation, details]
      properties:
        depth: {type: integer}
        operation: {type: string}
        subject: {type: string}
        rows: {type: number}
        cost: {type: number}
        details:
          type: array
          items:
            type: object
            required: [name, text]
            properties:
              name: {type: string}
              text: {type: string}
    NamedTable:
      type: object
      required: [id, name, view, columns]
      properties:
        id: {type: string}
        name: {type: string}
        quoted: {type: string}
        schema:
          type: object
          required: [name]
          properties:
            name: {type: string}
            quoted: {type: string}
        view: {type: boolean}
        columns:
          type: array
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              quoted: {type: string}
              type: {type: string}
    History:
      type: object
      required: [history]
      properties:
        history:
          type: array
          items:
            type: object
            required: [id, sql, ranAt, outcome]
            properties:
              id: {type: string}
              sql: {type: string}
              ranAt: {type: string}
              outcome:
                type: object
                properties:
                  rows: {type: integer}
                  truncated: {type: boolean}
                  ms: {type: number}
                  error: {type: string}
