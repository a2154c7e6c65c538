/** Holds requests and replies to the OpenAPI document. */
import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import { expect } from "vitest";
import type { Json } from "../../support/json.ts";

/** Clients should allow for new members, but here one that is not described is a fault. */
function closed(node: Json): Json {
  if (Array.isArray(node)) return node.map(closed);
  if (typeof node !== "object") return node;
  const members = Object.entries(node).map(([key, value]) => [key, closed(value)]);
  const isDescribed = node.properties && [node.type].flat().includes("object");
  return { ...(isDescribed && { additionalProperties: false }), ...Object.fromEntries(members) };
}

export function readDocument(document: Json) {
  const ajv = new Ajv2020({ strict: false, allErrors: true });
  const { components } = closed(document);
  const operations: Record<string, Json> = Object.fromEntries(
    Object.entries<Json>(document.paths).flatMap(([path, item]) =>
      Object.entries(item).map(([method, it]) => [`${method.toUpperCase()} ${path}`, it]),
    ),
  );
  const validators = new Map<Json, ValidateFunction>();

  function expectFit(schema: Json, value: Json) {
    if (!validators.has(schema))
      validators.set(schema, ajv.compile({ ...closed(schema), components }));
    const validate = validators.get(schema)!;
    const faults = validate(value) ? [] : validate.errors;
    expect(faults, JSON.stringify(value).slice(0, 500)).toEqual([]);
  }

  return {
    operations,

    expectRequest(route: string, query: string, body: Json) {
      const { parameters = [], requestBody } = operations[route];
      expect(parameters.map(({ name }: Json) => name)).toEqual(
        expect.arrayContaining([...new URLSearchParams(query).keys()]),
      );
      expect(requestBody !== undefined).toBe(body !== undefined);
      if (typeof body === "object") expectFit(requestBody.content["application/json"].schema, body);
    },

    /** Gives the body, if it is JSON. */
    async expectReply(route: string, response: Response): Promise<Json> {
      const { status, headers } = response;
      const described =
        status >= 400 ? document.components.responses.Error : operations[route].responses[status];
      const type = headers.get("content-type")?.split(";")[0];
      expect(described, `the status ${status}`).toBeDefined();
      expect(Object.keys(described.content ?? { undefined })).toContain(String(type));
      if (type !== "application/json") return response.body?.cancel();
      const body = await response.json();
      expectFit(described.content[type].schema, body);
      return body;
    },
  };
}
