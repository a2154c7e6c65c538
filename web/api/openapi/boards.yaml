paths:
  /api/boards:
    get:
      operationId: listBoards
      tags: [Boards]
      summary: Lists the user's boards
      x-role: viewer
      responses:
        "200":
          description: By name
          content:
            application/json:
              schema:
                type: object
                required: [boards]
                properties:
                  boards:
                    type: array
                    items:
                      type: object
                      required: [id, name, updatedAt, tileCount]
                      properties:
                        id: {type: string}
                        name: {type: string}
                        updatedAt: {type: string}
                        tileCount: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /api/boards/{id}:
    get:
      operationId: readBoard
      tags: [Boards]
      summary: Reads a board, and runs nothing
      x-role: viewer
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: With its tiles in order
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Board"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: changeBoard
      tags: [Boards]
      summary: Renames a board, or reorders its tiles
      x-role: viewer
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string}
                order: {type: array, items: {type: string}}
      responses:
        "200":
          description: As it now is
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Board"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteBoard
      tags: [Boards]
      summary: Deletes a board with its tiles
      x-role: viewer
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Error"}
  /api/tiles:
    post:
      operationId: pinTile
      tags: [Boards]
      summary: Pins a result of the user's chat, or for editors a statement
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [title]
              properties:
                title: {type: string}
                boardId: {type: string}
                boardName: {type: string, description: In place of boardId. The board is made if none has this name}
                chatId: {type: string}
                resultId: {type: string}
                sql: {type: string, description: In place of chatId and resultId}
                source: {type: string}
                chart: {oneOf: [{$ref: "#/components/schemas/SavedChart"}, {type: "null"}]}
      responses:
        "200":
          description: The new tile
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PlacedTile"}
        default: {$ref: "#/components/responses/Error"}
  /api/tiles/{id}:
    patch:
      operationId: changeTile
      tags: [Boards]
      summary: Changes a tile's title or chart
      x-role: viewer
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                title: {type: string}
                chart: {oneOf: [{$ref: "#/components/schemas/SavedChart"}, {type: "null"}]}
      responses:
        "200":
          description: As it now is
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PlacedTile"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: unpinTile
      tags: [Boards]
      summary: Unpins a tile
      x-role: viewer
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Error"}
  /api/tiles/{id}/run:
    post:
      operationId: runTile
      tags: [Boards]
      summary: Runs a tile's statement, with no model
      x-role: viewer
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: Its result
          content:
            application/json:
              schema:
                type: object
                required: [result, ranAt]
                properties:
                  result: {$ref: "#/components/schemas/Result"}
                  ranAt: {type: string}
        default: {$ref: "#/components/responses/Error"}
components:
  schemas:
    SavedChart:
      type: object
      required: [chartType, y]
      properties:
        chartType: {enum: [bar, line, area, pie, scatter, metric]}
        x: {type: string}
        y: {type: array, items: {type: string}}
        series: {type: string}
        stacked: {type: boolean}
    Tile:
      type: object
      required: [id, title, source, sql, chart]
      properties:
        id: {type: string}
        title: {type: string}
        source: {type: string}
        sql: {type: string}
        chart: {oneOf: [{$ref: "#/components/schemas/SavedChart"}, {type: "null"}]}
    Board:
      type: object
      required: [id, name, updatedAt, tiles]
      properties:
        id: {type: string}
        name: {type: string}
        updatedAt: {type: string}
        tiles: {type: array, items: {$ref: "#/components/schemas/Tile"}}
    PlacedTile:
      type: object
      required: [board, tile]
      properties:
        board:
          type: object
          required: [id, name, updatedAt]
          properties:
            id: {type: string}
            name: {type: string}
            updatedAt: {type: string}
        tile: {$ref: "#/components/schemas/Tile"}
