// A loopback stand-in for OpenAI's Chat Completions and Anthropic's Messages. It refuses what their documents refuse.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { serveSite } from "../support/browser.mjs";

export const KEY = "stand-in-key-0123456789";
const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;

const openai = {
  isSignedIn: (headers) => headers.authorization === `Bearer ${KEY}`,
  error: (type, message) => ({ error: { type, code: type, message } }),
  read({ messages: [system, ...messages], tools }) {
    assert.equal(system.role, "system");
    assert.notDeepEqual(tools, [], "tools must not be empty");
    let open = [];
    for (const message of messages) {
      if (message.role === "tool") assert.equal(message.tool_call_id, open.shift(), "a tool message must answer a call");
      else assert.deepEqual(open, [], "every call must be answered");
      if (message.tool_calls) open = message.tool_calls.map((call) => (JSON.parse(call.function.arguments), call.id));
      for (const call of message.tool_calls ?? []) assert.match(call.function.name, TOOL_NAME);
      for (const call of message.tool_calls ?? []) assert.ok(!call.id.startsWith("call_") || call.extra_content, "the signature must come back");
    }
    const texts = (role) => messages.filter((message) => message.role === role).map(({ content }) => content);
    const offers = (tools ?? []).map(({ function: { name, description, parameters } }) => ({ name, description, schema: parameters }));
    for (const { type, items } of offers.flatMap(({ schema }) => Object.values(schema.properties))) {
      assert.ok(type !== "array" || items, "array schema missing items");
    }
    return { system: system.content, said: texts("user"), results: texts("tool"), tools: offers };
  },
  write({ text = null, calls = [], filtered }) {
    const tool_calls = calls.map(([name, input], index) => ({
      id: `call_${index}`,
      type: "function",
      function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
      extra_content: { google: { thought_signature: "signed" } },
    }));
    const message = { role: "assistant", content: text, refusal: null, ...(calls.length && { tool_calls }) };
    const finish_reason = filtered ? "content_filter" : calls.length ? "tool_calls" : "stop";
    return { choices: [{ index: 0, message, finish_reason }], usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 } };
  },
};

const anthropic = {
  isSignedIn: (headers) => headers["x-api-key"] === KEY && headers["anthropic-version"] === "2023-06-01",
  error: (type, message) => ({ type: "error", error: { type, message } }),
  read({ system, messages, tools = [], max_tokens }) {
    assert.ok(max_tokens > 0);
    let open = [];
    for (const [index, { role, content }] of messages.entries()) {
      assert.equal(role, index % 2 ? "assistant" : "user");
      assert.ok(content.length && content.every((block) => block.text !== ""), "content must not be empty");
      assert.deepEqual(content.slice(0, open.length).map((block) => block.tool_use_id), open, "results must follow their calls");
      open = content.filter(({ type }) => type === "tool_use").map(({ id }) => id);
      if (open[0]?.startsWith("toolu_")) assert.equal(content[0].signature, "signed", "thinking must come back");
    }
    const blocks = (type) => messages.filter(({ role }) => role === "user").flatMap(({ content }) => content).filter((block) => block.type === type);
    const offers = tools.map(({ name, description, input_schema }) => ({ name, description, schema: input_schema }));
    return { system, said: blocks("text").map(({ text }) => text), results: blocks("tool_result").map(({ content }) => content), tools: offers };
  },
  write({ text, calls = [], filtered }) {
    const uses = calls.map(([name, input], index) => ({ type: "tool_use", id: `toolu_${index}`, name, input }));
    const content = [{ type: "thinking", thinking: "Hm.", signature: "signed" }, ...(text ? [{ type: "text", text }] : []), ...uses];
    const stop_reason = filtered ? "refusal" : calls.length ? "tool_use" : "end_turn";
    return { type: "message", role: "assistant", content, stop_reason, usage: { input_tokens: 100, output_tokens: 10 } };
  },
};

const APIS = { "/v1/chat/completions": openai, "/v1beta/openai/chat/completions": openai, "/v1/messages": anthropic };

/**
 * Serves both APIs until the test ends. `decide` gets `{ model, system, said, results, tools }` and gives
 * `{ text, calls: [[name, input]] }`, `{ filtered }`, or a refusal `{ status, type, message, headers }`.
 */
export async function serveProvider(t, decide) {
  const asked = [];
  const site = await serveSite({}, async (request, response) => {
    const send = (status, body, headers) => response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    const api = APIS[request.url];
    if (!api) return send(404, {});
    if (!api.isSignedIn(request.headers)) return send(401, api.error("authentication_error", `Incorrect key: ${request.headers.authorization}`));
    let prompt;
    try {
      const body = await json(request);
      prompt = { model: body.model, at: Date.now(), ...api.read(body) };
      for (const { name, schema } of prompt.tools) assert.ok(TOOL_NAME.test(name) && schema.type === "object", `bad tool ${name}`);
    } catch (error) {
      return send(400, api.error("invalid_request_error", error.message));
    }
    asked.push(prompt);
    const answer = await decide(prompt);
    return answer.status ? send(answer.status, api.error(answer.type, answer.message), answer.headers) : send(200, api.write(answer));
  });
  t.after(site.stop);
  const env = { OPENAI_BASE_URL: `${site.url}/v1`, ANTHROPIC_BASE_URL: site.url, GOOGLE_GEMINI_BASE_URL: site.url, OLLAMA_HOST: site.url };
  for (const provider of ["OPENAI", "ANTHROPIC", "GEMINI", "OLLAMA"]) env[`${provider}_API_KEY`] = KEY;
  return { asked, env };
}

/** A model that gives, for each thing said, these answers one after the other, and then says "Done." */
export const scripted = (script) => ({ said, results }) => {
  const answers = script[said.at(-1)] ?? [];
  let made = 0;
  return answers.find(({ calls = [] }) => (made += calls.length || Infinity) > results.length) ?? { text: "Done." };
};

export const calling = (name, input = {}) => ({ calls: [[name, input]] });
