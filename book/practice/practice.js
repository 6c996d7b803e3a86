"use strict";

/** Each problem's draws, by name. The scripts that publish/practice.py writes fill it. */
const practicePools = {};

(() => {
  const VERDICTS = {
    right: "<b>Right.</b>",
    carried: "<b>Right method.</b> This follows from your earlier answer, which needs mending.",
    mistake: "<b>Not right.</b>",
    wrong: "<b>Not right.</b> Check your working, or open the solution.",
  };

  function say(form, { verdict, message = "" }) {
    const line = form.querySelector(".verdict");
    const words = verdict === "unanswered" ? "" : `${VERDICTS[verdict] ?? ""} ${message}`;
    if (line.dataset.words === words) return; // or a screen reader would say it again
    Object.assign(line.dataset, { verdict, words });
    line.innerHTML = words;
    typeset(line);
  }

  /** Every checked answer is marked afresh, because mending one changes what follows from it. */
  function connectForms(forms, parts) {
    const answers = parts.map(() => null);
    const markAll = () =>
      marking.markQuestion(parts, answers).forEach((mark, position) => {
        if (answers[position] !== null) say(forms[position], mark);
      });
    forms.forEach((form, position) => {
      form.oninput = () => {
        answers[position] = null;
        say(form, { verdict: "unanswered" });
      };
      form.onsubmit = (event) => {
        event.preventDefault();
        const [typed, { kind, percent }] = [form.elements.answer.value, parts[position]];
        try {
          if (kind === "choice" && !typed) throw new RangeError("Choose an option first.");
          answers[position] = marking.readNumber(typed, percent);
        } catch ({ message }) {
          // The message quotes what she typed, which must not be taken for HTML.
          say(form, { verdict: "unreadable", message: new Option(message).innerHTML });
        }
        markAll();
      };
    });
  }

  function connectCopy(button) {
    button.hidden = !navigator.clipboard;
    button.onclick = async () => {
      await navigator.clipboard.writeText(button.dataset.copy);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy as Python"), 1500);
    };
  }

  function show(body, pool, position) {
    const { question, solution, parts } = pool[position];
    body.innerHTML = `<div class="set" tabindex="-1">Set ${position + 1} of ${pool.length}</div>
      ${question}
      <details class="admonition solution">
        <summary class="admonition-title">Solution</summary>${solution}
      </details>
      <button type="button" class="again">New numbers</button>`;
    typeset(body);
    watchWidths(body);
    connectForms([...body.querySelectorAll("form")], parts);
    body.querySelectorAll("[data-copy]").forEach(connectCopy);
    body.querySelector(".again").onclick = () => {
      show(body, pool, (position + 1) % pool.length);
      body.querySelector(".set").focus();
    };
  }

  for (const box of document.querySelectorAll("details.practice")) {
    const [name, body] = [box.dataset.problem, box.lastElementChild];
    box.ontoggle = () => {
      if (!box.open || Object.hasOwn(practicePools, name)) return;
      const script = document.createElement("script");
      script.src = `${document.documentElement.dataset.content_root}_static/practice/${name}.js`;
      script.onload = () => show(body, practicePools[name], 0);
      script.onerror = () => {
        body.innerHTML = '<p role="alert">The problem did not load. Close it and open it again.</p>';
      };
      document.head.append(script);
    };
  }
})();
