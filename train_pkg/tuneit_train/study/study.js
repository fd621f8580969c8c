// Builds the questions, remembers the answers, and saves them as a file.

const form = byId("questions");
const player = new Player(release);
const STORE = `tuneit-study-${data.id}`;
let sounding = null;
let state = recalled() ?? newListener();

function newListener() {
  return { listener: crypto.getRandomValues(new Uint32Array(2)).join("-"), answers: data.questions.map(() => null), saved: 0 };
}

// Where a browser refuses storage, the tab's history still lasts through a reload.
function recalled() {
  try {
    return JSON.parse(localStorage.getItem(STORE));
  } catch {
    return history.state;
  }
}

function remember(changes) {
  state = { ...state, ...changes };
  try {
    localStorage.setItem(STORE, JSON.stringify(state));
  } catch {
    history.replaceState(state, "");
  }
  showAnswers();
}

function showAnswers() {
  for (const input of form.querySelectorAll("input")) input.checked = state.answers[input.name] === input.value;
  show(byId("count"), `${state.answers.filter(Boolean).length} of ${state.answers.length} answered`);
  show(byId("status"), !state.saved ? "" : state.changed ? "Changed since you saved: save again." : "Saved to your downloads. Thank you.");
}

function release() {
  player.stop();
  if (sounding) Object.assign(sounding.button, { ariaPressed: false, textContent: sounding.text });
  sounding = null;
}

function showProgress() {
  if (sounding) show(sounding.button, `Stop (${clock(player.time)})`);
}

function clipButton(clip, text) {
  const button = element("button", { type: "button", ariaPressed: false }, text);
  button.addEventListener("click", () => {
    const wasSounding = sounding?.button === button;
    release();
    if (wasSounding) return;
    sounding = { button, text };
    button.ariaPressed = true;
    player.play(clip, 0, data.seconds);
    showProgress();
  });
  return button;
}

data.questions.forEach(({ clips }, number) => {
  const isPair = clips.length === 2;
  const prompt = isPair ? "How well does the second clip keep the melody of the first? 1 is poorly, 5 is fully." : "Which genre is this?";
  const buttons = clips.map((clip, index) => clipButton(clip, isPair ? ["Play the first", "Play the second"][index] : "Play"));
  const choices = (isPair ? data.ratings : data.choices).map((value) =>
    element("label", { className: "choice" }, element("input", { type: "radio", name: number, value, autocomplete: "off" }), value),
  );
  const legend = element("legend", {}, `${number + 1}. ${prompt}`);
  form.append(element("fieldset", { className: "card" }, legend, element("div", { className: "controls" }, ...buttons), ...choices));
});

form.addEventListener("change", ({ target }) => {
  target.closest("fieldset").classList.remove("skipped");
  remember({ answers: state.answers.with(Number(target.name), target.value), changed: true });
});

byId("save").addEventListener("click", () => {
  const skipped = state.answers.indexOf(null);
  if (skipped >= 0) {
    const question = form.children[skipped];
    question.classList.add("skipped");
    question.querySelector("button").focus({ preventScroll: true });
    question.scrollIntoView({ block: "start" });
    show(byId("status"), `Question ${skipped + 1} has no answer.`);
    return;
  }
  // The time tells the tally which of a listener's files is the latest, even if the clock is put back.
  remember({ saved: Math.max(Date.now(), state.saved + 1), changed: false });
  const { listener, answers, saved } = state;
  const file = new Blob([JSON.stringify({ study: data.id, listener, saved, answers })]);
  element("a", { href: URL.createObjectURL(file), download: `answers-${listener}.json` }).click();
});

byId("fresh").addEventListener("click", () => {
  if (!state.changed || confirm("The answers here have not been saved. Clear them?")) remember({ ...newListener(), changed: false });
});

// Another tab of the same study is the same listener.
addEventListener("storage", () => {
  state = recalled() ?? state;
  showAnswers();
});
setInterval(showProgress, 250);
remember({});
