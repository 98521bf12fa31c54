// Declarative tools: forms that the browser itself fills in, validates and submits.
//
// No function of the app is registered, so a call is pieced together from events. `toolactivated`
// comes last: after `submit` for a good call, after `invalid` for a broken constraint, and alone
// for a bad parameter or for a form that now waits for a person.

import { begin, type ActiveCall } from "../calls/call.js";
import { end, follow, settle, wait } from "../calls/running.js";
import type { Tool } from "../calls/tool.js";
import type { Validation } from "../core/bridge.js";
import { Fact } from "../core/facts.js";
import { attempt, intercept, listen, pagePath } from "../util.js";
import { isAwaited, live } from "./registry.js";

type Control = HTMLInputElement;
type AgentSubmit = SubmitEvent & { agentInvoked?: boolean };
type ToolEvent = Event & { toolName: string };

const CONSTRAINTS = {
  valueMissing: "required",
  patternMismatch: "pattern",
  rangeUnderflow: "minimum",
  rangeOverflow: "maximum",
  stepMismatch: "multipleOf",
  tooShort: "minLength",
  tooLong: "maxLength",
  typeMismatch: "format",
} as const;

/** Names whose calls go through a wrapped `execute`, as a polyfill's forms do. */
const isWrapped = (name: string) => isAwaited(name) || (live.has(name) && !live.get(name)!.listed);
let watching = false;
/** The latest call of each form, and whether it still waits for a person. */
const calls = new Map<HTMLFormElement, [call: ActiveCall, waiting: boolean]>();
/** What happened to a self-submitting form just before `toolactivated`. */
const before = new WeakMap<HTMLFormElement, Validation>();
/** Submit events that have had no `respondWith` yet. */
const unanswered = new WeakMap<object, ActiveCall>();
let concludeSubmit: (() => void) | undefined;

const nameOf = (form: HTMLFormElement) => form.getAttribute("toolname") ?? "";
export const submitsItself = (form: HTMLFormElement) => form.hasAttribute("toolautosubmit");
// A control named "matches" hides the form's own method.
const isActive = (form: HTMLFormElement) => Element.prototype.matches.call(form, ":tool-form-active");

export const findForm = (name: string): HTMLFormElement | undefined =>
  [...document.forms].find((form) => nameOf(form) === name);

const cancel = (form: HTMLFormElement, fact = Fact.Cancelled): void => {
  if (calls.has(form)) end(calls.get(form)![0], fact);
  calls.delete(form);
};

/** A reset, a removal or a change to the form's controls cancels its call, and only its state shows that. */
const cancelInactive = () => attempt(() => calls.forEach((_, form) => isActive(form) || cancel(form)));

const beginAt = (form: HTMLFormElement): ActiveCall => {
  const name = nameOf(form);
  const tool: Tool = { name, path: live.get(name)?.path ?? pagePath(), declarative: true };
  if (!submitsItself(form)) tool.options = { deadlineMs: 0 };
  const call = begin(tool);
  wait(call);
  return call;
};

const onSubmit = (event: AgentSubmit): void => {
  const form = event.target as HTMLFormElement;
  if (!event.agentInvoked || isWrapped(nameOf(form))) return;
  const [earlier, waiting] = calls.get(form) ?? [];
  const call = waiting ? earlier! : beginAt(form);
  calls.set(form, [call, false]);
  call._validation = ["passed"];
  if (!waiting) before.set(form, call._validation);
  unanswered.set(event, call);

  // With no `respondWith`, the form navigates, or the browser fails the call if that was prevented.
  concludeSubmit = () => {
    if (!form.isConnected) calls.delete(form); // A form that its submit handler removes is still answered.
    if (!unanswered.delete(event)) return;
    if (!event.defaultPrevented) return attempt(settle, call);
    attempt(settle, call, { name: "missing_response", message: "preventDefault() was called without respondWith()" }, true);
  };
  setTimeout(concludeSubmit);
};

const onInvalid = (event: Event): void => {
  const { form, name, validity } = event.target as Control;
  if (!form || !submitsItself(form) || !isActive(form) || before.has(form)) return;
  const broken = (Object.keys(CONSTRAINTS) as (keyof typeof CONSTRAINTS)[]).find((state) => validity[state]);
  before.set(form, ["failed", `/${name}`, broken ? CONSTRAINTS[broken] : "form"]);
  setTimeout(() => before.delete(form)); // The app may have run checkValidity() itself.
};

const onActivated = ({ toolName }: ToolEvent): void => {
  concludeSubmit?.();
  const form = !isWrapped(toolName) && findForm(toolName);
  if (!form) return;
  const validation = before.get(form);
  before.delete(form);
  if (validation?.[0] === "passed") return;
  const call = beginAt(form);
  if (!submitsItself(form) && isActive(form)) {
    cancel(form);
    calls.set(form, [call, true]);
  } else {
    call._validation = validation ?? ["failed", "", "form"];
    end(call, Fact.Invalid);
  }
};

export const watchForms = (context: object): void => {
  if (!watching) {
    watching = true;
    listen(window, "submit", onSubmit);
    listen(window, "invalid", onInvalid);
    listen(window, "reset", () => calls.size && setTimeout(cancelInactive));
  }
  intercept(SubmitEvent.prototype, "respondWith", (method, event, args) => {
    const result = Reflect.apply(method, event, args);
    const call = unanswered.get(event as object);
    if (unanswered.delete(event as object)) follow(call!, Promise.resolve(args[0]).finally(cancelInactive));
    return result;
  });
  listen(context, "toolactivated", onActivated);
  listen(context, "toolcancel", ({ toolName }: ToolEvent) => {
    const form = findForm(toolName);
    if (form) cancel(form, Fact.Aborted);
  });
  listen(context, "toolchange", cancelInactive);
};

/** Ends a call whose form is taking the page away: that is how it succeeds. */
export const concludeForms = (): void => concludeSubmit?.();
