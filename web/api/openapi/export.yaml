paths:
  /api/export:
    post:
      operationId: exportRows
      tags: [Asking]
      summary: Gives a result, or every row of a statement, as CSV or XLSX
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Takes one of sql, chatId, tileId and result
              required: [format]
              properties:
                format: {enum: [csv, xlsx]}
                sql: {type: string, description: For editors; it is run in full}
                source: {type: string}
                chatId: {type: string}
                resultId: {type: string}
                full: {type: boolean, description: Runs the statement of one's own chat again}
                tileId: {type: string}
                result: {$ref: "#/components/schemas/Result"}
                whole: {type: boolean, description: Sends nothing until the file is complete}
      responses:
        "200":
          description: A file. If a streamed one fails, the connection is dropped
          content:
            text/csv: {}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        default: {$ref: "#/components/responses/Error"}
