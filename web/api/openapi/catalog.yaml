paths:
  /api/catalog/search:
    get:
      operationId: searchCatalog
      tags: [Catalog]
      summary: Ranks tables for a question
      x-role: viewer
      parameters:
        - {name: q, in: query, required: true, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer}}
        - {$ref: "#/components/parameters/source"}
      responses:
        "200":
          description: Likeliest first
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
                      required: [name, path, score]
                      properties:
                        name: {type: string}
                        path: {type: string}
                        score: {type: number}
        default: {$ref: "#/components/responses/Error"}
  /api/catalog/queries:
    post:
      operationId: saveQuery
      tags: [Catalog]
      summary: Runs a statement, and saves it as a verified query
      x-role: editor
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [question, sql]
              properties:
                question: {type: string}
                sql: {type: string}
                chart: {$ref: "#/components/schemas/Chart"}
                source: {type: string}
      responses:
        "201":
          description: Its file
          content:
            application/json:
              schema: {type: object, required: [path], properties: {path: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /api/catalog/files:
    get:
      operationId: listFiles
      tags: [Catalog]
      summary: Lists the files, and the edits that the store keeps
      x-role: editor
      parameters: [{$ref: "#/components/parameters/source"}]
      responses:
        "200":
          description: In order
          content:
            application/json:
              schema:
                type: object
                required: [files, edits]
                properties:
                  files: {type: array, items: {type: string}}
                  edits:
                    type: array
                    items:
                      type: object
                      required: [path, deleted, conflict, editedBy, editedAt]
                      properties:
                        path: {type: string}
                        deleted: {type: boolean}
                        conflict: {type: boolean}
                        editedBy: {type: string}
                        editedAt: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/catalog/files/{path}:
    get:
      operationId: readFile
      tags: [Catalog]
      summary: Reads a file; its path may hold slashes
      x-role: editor
      parameters:
        - {name: path, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/source"}
      responses:
        "200": {description: "Its bytes, with an ETag", content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: writeFile
      tags: [Catalog]
      summary: Validates and writes a file
      x-role: editor
      parameters:
        - {name: path, in: path, required: true, schema: {type: string}}
        - name: resolve
          in: query
          schema: {type: boolean, description: Replaces a stored edit that is in conflict}
        - {name: If-Match, in: header, description: The ETag that was read, schema: {type: string}}
        - {name: If-None-Match, in: header, description: "* to create only", schema: {type: string}}
        - {$ref: "#/components/parameters/source"}
      requestBody: {required: true, content: {text/plain: {}}}
      responses:
        "201": {description: Created}
        "204": {description: Replaced}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteFile
      tags: [Catalog]
      summary: Deletes a file
      x-role: editor
      parameters:
        - {name: path, in: path, required: true, schema: {type: string}}
        - {name: If-Match, in: header, description: The ETag that was read, schema: {type: string}}
        - {$ref: "#/components/parameters/source"}
      responses: {"204": {description: Deleted}, default: {$ref: "#/components/responses/Error"}}
  /api/catalog/edits/{path}:
    get:
      operationId: readEdit
      tags: [Catalog]
      summary: Reads a stored edit, in force or not
      x-role: editor
      parameters:
        - {name: path, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/source"}
      responses:
        "200": {description: "Its bytes, with an ETag", content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: discardEdit
      tags: [Catalog]
      summary: Discards a stored edit
      x-role: editor
      parameters:
        - {name: path, in: path, required: true, schema: {type: string}}
        - {name: If-Match, in: header, description: The ETag that was read, schema: {type: string}}
        - {$ref: "#/components/parameters/source"}
      responses: {"204": {description: Discarded}, default: {$ref: "#/components/responses/Error"}}
  /api/catalog/export:
    get:
      operationId: exportCatalog
      tags: [Catalog]
      summary: All the files, with the stored edits
      x-role: editor
      parameters: [{$ref: "#/components/parameters/source"}]
      responses:
        "200": {description: An archive, content: {application/x-tar: {}}}
        default: {$ref: "#/components/responses/Error"}
