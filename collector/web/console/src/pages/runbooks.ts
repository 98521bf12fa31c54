// The collector puts the runbooks' text into the document, so that they need no other request.
import type { Page } from "../widgets";

export function runbooksPage(): Page {
  const content = document.getElementById("content");
  content?.classList.add("card", "runbooks");
  const mounted = () => document.getElementById(location.hash.slice(1))?.scrollIntoView();
  return { title: "Runbooks", body: content, mounted };
}
