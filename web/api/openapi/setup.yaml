paths:
  /api/setup:
    get:
      operationId: checkSetup
      tags: [Administration]
      summary: Tests the sources, and says what the service lacks
      x-role: administrator
      responses:
        "200":
          description: What was seen, and how to mend it
          content:
            application/json:
              schema:
                type: object
                required: [checks]
                properties:
                  checks:
                    type: array
                    items:
                      type: object
                      required: [name, status, message]
                      properties:
                        name:
                          {
                            type: string,
                            enum: [database, role, remote, catalog, model, administrator, jail],
                          }
                        source: { type: string }
                        status: { type: string, enum: [ok, warning, failed] }
                        message: { type: string }
                        hint: { type: string }
        default: { $ref: "#/components/responses/Error" }
