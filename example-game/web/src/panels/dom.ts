// Finding and making elements. Text only ever goes in as text, so no player can put markup on another's page.

export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof type)) {
    throw new Error(`the page has no ${type.name} with the id "${id}"`);
  }
  return element;
}

export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** Leaves an unchanged text alone, so that it can be called in every frame. */
export function setText(id: string, text: string): void {
  const element = byId(id, HTMLElement);
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

export function onClick(id: string, listener: () => void): void {
  const button = byId(id, HTMLButtonElement);
  button.addEventListener("click", (event) => {
    // After a pointer's click, Enter should open the chat, and not press this again.
    if (event.detail > 0) {
      button.blur();
    }
    listener();
  });
}

export function onSubmit(id: string, listener: () => void): void {
  byId(id, HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    listener();
  });
}
