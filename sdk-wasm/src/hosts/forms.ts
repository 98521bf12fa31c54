// Declarative tools: forms that the browser itself fills in, validates and submits.
//
// No function of the app is registered, so a call is pieced together from events. `toolactivated`
// comes last: after `submit` for a good call, after `invalid` for a broken constraint, and alone
// for a bad parameter or for a form that now waits for a person.

import { begin, elapsedOf, type ActiveCall } from "../calls/call.js";
import { end, follow, settle, wait } from "../calls/running.js";
import type { Tool } from "../calls/tool.js";
import type { Validation } from "../core/bridge.js";
import { Fact } from "../core/facts.js";
import { pagePath } from "../path.js";
import { setTimer } from "../timers.js";
import { attempt, intercept, listen } from "../util.js";
import { isAwaited, live } from "./registry.js";

type Control = HTMLInputElement;
type AgentSubmit = SubmitEvent & { agentInvoked?: boolean };
type ToolEvent = Event & { toolName: string };
type NavigateEvent = Event & { userInitiated: boolean; downloadRequest: string | null; destination: { sameDocument: boolean } };

/** How long a submit handler that gave no response has to start a navigation in its place. */
const NAVIGATION_WAIT_MS = 1000;
const MISSING_RESPONSE = { name: "missing_response", message: "preventDefault() was called without respondWith()" };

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
let eventSource: object | undefined;
/** The latest call of each form, and whether it still waits for a person. */
const calls = new Map<HTMLFormElement, [call: ActiveCall, waiting: boolean]>();
/** What happened to a self-submitting form just before `toolactivated`. */
const before = new WeakMap<HTMLFormElement, Validation | "submitted">();
/** Submit events that have had no `respondWith` yet. */
const unanswered = new WeakMap<object, ActiveCall>();
/** Runs once the handlers of the latest submit have. */
let afterSubmit: (() => void) | undefined;
/** Ends the call of a submit that was prevented and not answered. */
let stopWaitingForNavigation: (() => void) | undefined;
/** Whether a script has begun to take the page to another document since that submit. */
let leaving = false;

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
const cancelInactive = (): void => {
  for (const form of calls.keys()) if (attempt(isActive, form) === false) cancel(form);
};

const faultOf = ({ name, validity }: Control): Validation | undefined => {
  const broken = Object.entries(CONSTRAINTS).find(([state]) => validity[state as keyof ValidityState]);
  return broken && ["failed", `/${name}`, broken[1]];
};

/** With `novalidate` the browser submits a form whatever its controls hold. */
const validationOf = (form: HTMLFormElement): Validation => {
  const controls = [...document.querySelectorAll<Control>(":invalid")].filter((control) => control.form === form);
  return controls.map(faultOf).find(Boolean) ?? ["passed"];
};

const beginAt = (form: HTMLFormElement): ActiveCall => {
  const name = nameOf(form);
  const tool: Tool = { name, path: live.get(name)?.path ?? pagePath(), declarative: true };
  if (!submitsItself(form)) tool.options = { deadlineMs: 0 };
  const call = begin(tool);
  wait(call);
  return call;
};

/** The browser fails a call whose submit was prevented and not answered, but completes it if the page then navigates. */
const waitForNavigation = (call: ActiveCall): void => {
  const elapsed = elapsedOf(call);
  const cancelTimer = setTimer(concludeForms, NAVIGATION_WAIT_MS);
  stopWaitingForNavigation = () => {
    stopWaitingForNavigation = undefined;
    cancelTimer();
    attempt(() => settle(call, leaving ? undefined : MISSING_RESPONSE, !leaving, elapsed));
  };
};

const onSubmit = (event: AgentSubmit): void => {
  const form = event.target as HTMLFormElement;
  if (!event.agentInvoked || isWrapped(nameOf(form))) return;
  concludeForms();
  leaving = false;
  const [earlier, waiting] = calls.get(form) ?? [];
  const call = waiting ? earlier! : beginAt(form);
  calls.set(form, [call, false]);
  call.validation = validationOf(form);
  if (!waiting) before.set(form, "submitted");
  unanswered.set(event, call);

  afterSubmit = () => {
    if (event.eventPhase !== Event.NONE) return; // A handler has called `flush`.
    if (!form.isConnected) calls.delete(form); // A form that its submit handler removes is still answered.
    if (!unanswered.delete(event)) return;
    calls.delete(form);
    if (event.defaultPrevented) waitForNavigation(call);
    else attempt(settle, call); // The form navigates.
  };
  setTimer(afterSubmit);
};

const onInvalid = (event: Event): void => {
  const control = event.target as Control;
  const { form } = control;
  if (!form || !submitsItself(form) || !isActive(form) || before.has(form)) return;
  before.set(form, faultOf(control) ?? ["failed", `/${control.name}`, "form"]);
  setTimer(() => before.delete(form)); // The app may have run checkValidity() itself.
};

/** The form that an event is about. Chrome 155 and older fire on `window`, and later ones on the context: the first to do so is followed. */
const formOf = (event: ToolEvent, target: object): HTMLFormElement | undefined => {
  const form = isWrapped(event.toolName) ? undefined : findForm(event.toolName);
  if (form) eventSource ??= target;
  return target === eventSource ? form : undefined;
};

const onActivated = (form: HTMLFormElement): void => {
  const validation = before.get(form);
  before.delete(form);
  if (validation === "submitted") return;
  const call = beginAt(form);
  if (!submitsItself(form) && isActive(form)) {
    cancel(form);
    calls.set(form, [call, true]);
  } else {
    call.validation = validation ?? ["failed", "", "form"];
    end(call, Fact.Invalid);
  }
};

const watchToolEvents = (target: object): void => {
  listen(target, "toolactivated", (event: ToolEvent) => {
    afterSubmit?.();
    const form = formOf(event, target);
    if (form) onActivated(form);
  });
  listen(target, "toolcancel", (event: ToolEvent) => {
    const form = formOf(event, target);
    if (form) cancel(form, Fact.Aborted);
  });
};

const watchPage = (): void => {
  listen(window, "submit", onSubmit);
  listen(window, "invalid", onInvalid);
  listen(window, "reset", () => calls.size && setTimer(cancelInactive));
  watchToolEvents(window);

  const { navigation } = window as { navigation?: EventTarget };
  listen(navigation, "navigate", (event: NavigateEvent) => {
    leaving = !event.destination.sameDocument && !event.userInitiated && event.downloadRequest === null;
  });
  // A router has kept the navigation within the document.
  listen(navigation, "currententrychange", () => {
    leaving = false;
  });
};

export const watchForms = (context: object): void => {
  if (!watching) watchPage();
  watching = true;
  intercept(SubmitEvent.prototype, "respondWith", (method, event, args) => {
    const result = Reflect.apply(method, event, args);
    const call = unanswered.get(event as object);
    if (unanswered.delete(event as object)) follow(call!, Promise.resolve(args[0]).finally(cancelInactive));
    return result;
  });
  watchToolEvents(context);
  listen(context, "toolchange", cancelInactive);
};

/** Ends a call whose form gave no response. It has succeeded if the form is taking the page away. */
export const concludeForms = (): void => {
  afterSubmit?.();
  stopWaitingForNavigation?.();
};
