paths:
  /signin:
    get:
      operationId: signInByLink
      tags: [Accounts]
      summary: Signs a browser in with the operator's token
      x-role: anyone
      security: []
      parameters: [{name: token, in: query, required: true, schema: {type: string}}]
      responses:
        "303": {description: To the page}
        default: {$ref: "#/components/responses/Error"}
  /api/signin:
    post:
      operationId: signIn
      tags: [Accounts]
      summary: Starts a session, from a name and password or a token
      x-role: anyone
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {name: {type: string}, password: {type: string}, token: {type: string}}
      responses:
        "204": {description: With the cookie}
        default: {$ref: "#/components/responses/Error"}
  /api/signout:
    post:
      operationId: signOut
      tags: [Accounts]
      summary: Ends the cookie's session
      x-role: anyone
      security: []
      responses: {"204": {description: Ended}, default: {$ref: "#/components/responses/Error"}}
  /api/me:
    get:
      operationId: readMe
      tags: [Accounts]
      summary: The caller's account
      x-role: viewer
      responses:
        "200":
          description: The account
          content:
            application/json:
              schema:
                type: object
                required: [name, role, sources, databaseRole, dailyTokens, hasPassword, signedInBy]
                properties:
                  name: {type: string}
                  role: {$ref: "#/components/schemas/Role"}
                  sources: {type: [array, "null"], items: {type: string}}
                  databaseRole: {type: [string, "null"]}
                  dailyTokens: {type: [integer, "null"]}
                  hasPassword: {type: boolean}
                  signedInBy: {enum: [session, token, proxy]}
        default: {$ref: "#/components/responses/Error"}
  /api/me/password:
    post:
      operationId: changePassword
      tags: [Accounts]
      summary: Changes the caller's password
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [current, password]
              properties: {current: {type: string}, password: {type: string}}
      responses: {"204": {description: Changed}, default: {$ref: "#/components/responses/Error"}}
  /api/users:
    get:
      operationId: listUsers
      tags: [Accounts]
      summary: Lists the users
      x-role: administrator
      responses:
        "200":
          description: By name
          content:
            application/json:
              schema:
                type: object
                required: [users]
                properties: {users: {type: array, items: {$ref: "#/components/schemas/User"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addUser
      tags: [Accounts]
      summary: Adds a user
      x-role: administrator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
                role: {$ref: "#/components/schemas/Role"}
                password: {type: [string, "null"]}
                sources: {type: [array, "null"], items: {type: string}, description: null for all}
                databaseRole: {type: [string, "null"]}
                dailyTokens: {type: [integer, "null"]}
                disabled: {type: boolean}
      responses:
        "200":
          description: The user
          content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/users/{name}:
    patch:
      operationId: changeUser
      tags: [Accounts]
      summary: Changes the fields that are given
      x-role: administrator
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                role: {$ref: "#/components/schemas/Role"}
                password: {type: [string, "null"]}
                sources: {type: [array, "null"], items: {type: string}, description: null for all}
                databaseRole: {type: [string, "null"]}
                dailyTokens: {type: [integer, "null"]}
                disabled: {type: boolean}
      responses:
        "200":
          description: The user
          content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeUser
      tags: [Accounts]
      summary: Removes a user, and all that they own
      x-role: administrator
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses: {"204": {description: Removed}, default: {$ref: "#/components/responses/Error"}}
  /api/tokens:
    get:
      operationId: listTokens
      tags: [Accounts]
      summary: Lists the caller's API tokens; for an administrator, all
      x-role: viewer
      responses:
        "200":
          description: Oldest first
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties: {tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createToken
      tags: [Accounts]
      summary: Makes an API token; an administrator may name its user
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                label: {type: string}
                user: {type: string}
                days: {type: [number, "null"], description: "Until it expires; by default never"}
      responses:
        "200":
          description: The token, with its secret
          content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/tokens/{id}:
    delete:
      operationId: revokeToken
      tags: [Accounts]
      summary: Revokes an API token
      x-role: viewer
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses: {"204": {description: Revoked}, default: {$ref: "#/components/responses/Error"}}
  /api/usage:
    get:
      operationId: readUsage
      tags: [Accounts]
      summary: The caller's turns and tokens; for an administrator, everyone's
      x-role: viewer
      parameters: [{name: days, in: query, schema: {type: integer}}]
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required: [today, dailyTokens, usage]
                properties:
                  today: {type: string}
                  dailyTokens: {type: integer}
                  usage:
                    type: array
                    items:
                      type: object
                      required: [day, user, turns, tokens]
                      properties:
                        day: {type: string}
                        user: {type: string}
                        turns: {type: integer}
                        tokens: {type: integer}
        default: {$ref: "#/components/responses/Error"}
components:
  schemas:
    User:
      type: object
      required: [name, role, sources, databaseRole, dailyTokens, hasPassword, disabled, createdAt]
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        sources: {type: [array, "null"], items: {type: string}}
        databaseRole: {type: [string, "null"]}
        dailyTokens: {type: [integer, "null"]}
        hasPassword: {type: boolean}
        disabled: {type: boolean}
        createdAt: {type: string}
    Token:
      type: object
      required: [id, user, label, createdAt, expiresAt]
      properties:
        id: {type: string}
        user: {type: string}
        label: {type: string}
        createdAt: {type: string}
        expiresAt: {type: [string, "null"]}
        token: {type: string, description: "The secret, given only when it is made"}
