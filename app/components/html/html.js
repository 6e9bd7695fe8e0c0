// Shows HTML that the server has escaped, and reports what is done to elements with a data-action.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector("#root");
  if (root.shown !== data) {
    const focused = root.getRootNode().activeElement?.id;
    const unfolded = [...root.querySelectorAll("details[id][open]")].map(({ id }) => id);
    root.innerHTML = root.shown = data;
    for (const id of unfolded) root.querySelector(`#${CSS.escape(id)}`)?.setAttribute("open", "");
    if (focused) root.querySelector(`#${CSS.escape(focused)}`)?.focus({ preventScroll: true });
  }
  const report = ({ dataset, value }) => setTriggerValue("action", [dataset.action, dataset.subject, value ?? ""]);
  root.onchange = ({ target }) => report(target);
  root.onclick = (event) => {
    const control = event.target.closest("a[data-action], button[data-action]");
    // With a modifier key held, a link opens in a new tab as any link does.
    if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    report(control.href ? { dataset: control.dataset, value: control.dataset.value } : control);
  };
}
