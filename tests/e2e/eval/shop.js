// A shop whose tools come and go. It tells its server of every change.
import { object, read, route, text, write } from "../check/shell.js";

const orders = () => JSON.parse(localStorage.orders ?? "[]");
const size = { ...text("The size."), enum: ["Small", "Large"] };
const toppings = { type: "array", description: "What goes on it.", items: { type: "string" } };

read("orders.list", undefined, () => ({ orders: orders(), language: navigator.language, user: localStorage.user, cookie: document.cookie }));
write("order", object({ size, toppings }, ["size"]), async (input) => {
  await fetch("/ordered");
  localStorage.orders = JSON.stringify([...orders(), { id: `A${orders().length + 1}`, ...input }]);
  return { id: orders().at(-1).id };
});
write("open_basket", undefined, () => (history.pushState(null, "", "/basket"), dispatchEvent(new PopStateEvent("popstate")), "opened"));
write("close_account", undefined, () => fetch("/closed").then(() => "closed"));
write("reload", undefined, () => "reloaded");
read("stock", undefined, () => ({ isError: true, content: [{ type: "text", text: "No stock list." }] }));
read("hangs", undefined, () => new Promise(() => {}));
route((signal) => setTimeout(() => write("pay", object({ id: text("The order.") }), ({ id }) => `paid ${id}`, { signal }), 200));

if (location.pathname === "/sign-in") {
  localStorage.user = "u1";
  document.cookie = "session=s1; max-age=600";
}
