paths:
  /api/catalog/tables:
    get:
      operationId: listTables
      tags: [Catalog]
      summary: Lists the visible tables, with their columns' names
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/source"}]
      responses:
        "200":
          description: All of them
          content:
            application/json:
              schema:
                type: object
                required: [tables]
                properties:
                  tables:
                    type: array
                    items:
                      type: object
                      required: [id, schema, name, view, summary, synonyms, columns]
                      properties:
                        id: {type: string}
                        schema: {type: string}
                        name: {type: string}
                        view: {type: boolean}
                        path: {type: string, description: For editors}
                        summary: {type: string}
                        synonyms: {type: array, items: {type: string}}
                        columns: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /api/catalog/table:
    get:
      operationId: readTable
      tags: [Catalog]
      summary: Describes one table, its columns and its joins
      x-role: viewer
      parameters:
        - {name: table, in: query, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/source"}
      responses:
        "200":
          description: The table
          content:
            application/json:
              schema:
                type: object
                required: [id, schema, name, view, description, draft, synonyms, rules, columns, joins]
                properties:
                  id: {type: string}
                  schema: {type: string}
                  name: {type: string}
                  view: {type: boolean}
                  path: {type: string, description: For editors}
                  description: {type: string}
                  draft: {type: boolean}
                  rows: {type: integer, description: An estimate}
                  synonyms: {type: array, items: {type: string}}
                  rules: {type: array, items: {type: string}}
                  columns: {type: array, items: {$ref: "#/components/schemas/CatalogColumn"}}
                  joins: {type: array, items: {$ref: "#/components/schemas/CatalogJoin"}}
        default: {$ref: "#/components/responses/Error"}
  /api/catalog/map:
    post:
      operationId: mapTables
      tags: [Catalog]
      summary: Gives a neighbourhood of tables, and the joins among them
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/source"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                expand:
                  type: array
                  maxItems: 100
                  items: {type: string}
                  description: Each in turn adds that table and up to 12 more of its neighbours
      responses:
        "200":
          description: At most 100 tables
          content:
            application/json:
              schema:
                type: object
                required: [total, full, tables, joins]
                properties:
                  centre: {type: string}
                  total: {type: integer}
                  full: {type: boolean}
                  tables:
                    type: array
                    items:
                      type: object
                      required: [id, schema, name, view, columnCount, more]
                      properties:
                        id: {type: string}
                        schema: {type: string}
                        name: {type: string}
                        view: {type: boolean}
                        columnCount: {type: integer}
                        more: {type: integer, description: Its neighbours that are left out}
                  joins: {type: array, items: {$ref: "#/components/schemas/CatalogJoin"}}
        default: {$ref: "#/components/responses/Error"}
  /api/catalog/sample:
    post:
      operationId: sampleTable
      tags: [Catalog]
      summary: Reads 20 rows of a table through the gateway
      x-role: editor
      parameters: [{$ref: "#/components/parameters/source"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [table], properties: {table: {type: string}}}
      responses:
        "200":
          description: The rows
          content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/catalog/drift:
    post:
      operationId: checkDrift
      tags: [Catalog]
      summary: Compares one table, or the whole catalog, with the database
      x-role: editor
      parameters: [{$ref: "#/components/parameters/source"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, properties: {table: {type: string}}}
      responses:
        "200":
          description: By file and line
          content:
            application/json:
              schema:
                type: object
                required: [findings, warnings]
                properties:
                  findings: {type: array, items: {$ref: "#/components/schemas/CatalogFinding"}}
                  warnings: {type: array, items: {$ref: "#/components/schemas/CatalogFinding"}}
        default: {$ref: "#/components/responses/Error"}
  /api/catalog/validate/{path}:
    post:
      operationId: validateFile
      tags: [Catalog]
      summary: Checks a file's text with the rest of the catalog, and saves nothing
      x-role: editor
      parameters:
        - {name: path, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/source"}
      requestBody: {required: true, content: {text/plain: {}}}
      responses:
        "200":
          description: The first problem, if there is any
          content:
            application/json:
              schema:
                type: object
                required: [problems]
                properties:
                  problems: {type: array, items: {$ref: "#/components/schemas/CatalogFinding"}}
        default: {$ref: "#/components/responses/Error"}
components:
  schemas:
    CatalogColumn:
      type: object
      required: [name, type, description, draft, primaryKey, hidden, synonyms, lists]
      properties:
        name: {type: string}
        type: {type: string}
        description: {type: string}
        draft: {type: boolean}
        primaryKey: {type: boolean}
        hidden: {type: boolean, description: Only editors get a hidden column}
        synonyms: {type: array, items: {type: string}}
        lists:
          type: array
          items:
            type: object
            required: [values, complete, sampled]
            properties:
              values: {type: array, items: {type: string}}
              meanings: {type: array, items: {type: string}}
              min: {type: string}
              max: {type: string}
              complete: {type: boolean}
              sampled: {type: boolean}
    CatalogJoin:
      type: object
      required: [from, fromColumns, to, toColumns, type, inferred, description]
      properties:
        from: {type: string}
        fromColumns: {type: array, items: {type: string}}
        to: {type: string}
        toColumns: {type: array, items: {type: string}}
        type: {type: string, enum: [many-to-one, one-to-one, one-to-many, many-to-many]}
        inferred: {type: boolean}
        description: {type: string}
    CatalogFinding:
      type: object
      required: [path, line, message]
      properties:
        path: {type: string}
        line: {type: integer}
        column: {type: integer}
        message: {type: string}
