// Draws what /live sends. What agents and people wrote only ever becomes a text node.

const parts = {};
const problems = {};
const $ = (id) => document.getElementById(id);

// Elements

// el("p.note.small", ...children) leaves out the children that are false or empty.
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  node.append(...children.flat().filter(Boolean));
  return node;
}

function styled(node, property, value) {
  if (value) node.style.setProperty(property, value);
  return node;
}

// fill keeps the children that have not changed, and so their animation and selection.
function fill(id, ...nodes) {
  const parent = $(id);
  const spare = new Set(parent.children);
  const wanted = nodes.flat().filter(Boolean).map((node) => {
    const same = [...spare].find((old) => old.isEqualNode(node));
    spare.delete(same);
    return same ?? node;
  });
  spare.forEach((old) => old.remove());
  wanted.forEach((node, i) => parent.children[i] === node || parent.insertBefore(node, parent.children[i] ?? null));
}

// Words

const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const tokens = (n) => new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format(n);
const dollars = (usd) => "$" + usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2);
const tokensOf = (t) => t.inputTokens + t.outputTokens + t.cacheReadTokens + t.cacheWriteTokens;
const dotted = (...words) => words.filter(Boolean).flatMap((word, i) => [i > 0 && " · ", el("span", word)]);

function cost(total) {
  if (total.costUsd === null && !total.pricedUsd) return `${tokens(tokensOf(total))} tokens`;
  return (total.estimated ? "~" : "") + dollars(total.pricedUsd) + (total.costUsd === null ? "+" : "");
}

const timeOfDay = (ms) => new Date(ms).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

function clock(ms) {
  const isNear = Math.abs(Date.now() - ms) < 20 * 3600e3;
  return isNear ? timeOfDay(ms) : new Date(ms).toLocaleDateString([], { month: "short", day: "numeric" });
}

function age(ms) {
  const minutes = Math.floor((Date.now() - ms) / 60e3);
  if (!ms || minutes < 1) return "";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

const tones = new Map(Object.entries({
  busy: ["working", "in-progress", "claimed", "checking", "moving"],
  good: ["idle", "completed", "landed", "passed"],
  warn: ["blocked", "limited", "review", "waiting"],
  bad: ["failed", "conflict", "rejected"],
}).flatMap(([tone, states]) => states.map((state) => [state, tone])));

const badge = (state, more) => el(`span.state.${tones.get(state) ?? "quiet"}`, state.replace("-", " "), more && ` ${more}`);

// Agents

const pictureOf = (slug) => (Object.hasOwn(parts.avatars ?? {}, slug) ? parts.avatars[slug] : undefined);

// Teammates' faces can be of one colour, so the chart has its own: a golden angle apart.
function colored(node, slug) {
  const place = Object.keys(parts.avatars ?? {}).indexOf(slug);
  return styled(node, "--agent", place >= 0 && `oklch(${place % 2 ? 0.74 : 0.64} 0.13 ${(255 + place * 137.5) % 360})`);
}

function nameOf(address) {
  if (address === "OWNER" || address === "human:default") return "you";
  const slug = address.replace(/^agent:/, "");
  return parts.team.agents.find((a) => a.agent === slug)?.name ?? slug;
}

function image(kind, svg) {
  return Object.assign(el(`img.${kind}`), { alt: "", src: "data:image/svg+xml," + encodeURIComponent(svg) });
}

function avatar(slug, talks) {
  const picture = pictureOf(slug);
  return el("span.avatar", picture && image("still", picture.still), picture && talks && image("talking", picture.talking));
}

function branchWords(branch) {
  if (!branch) return [];
  return [branch.ahead > 0 && `${branch.ahead} ahead`, branch.behind > 0 && `${branch.behind} behind`];
}

function agentCard(a) {
  const isWell = a.state === "working" || a.state === "idle";
  const reasons = dotted(!isWell && a.why, a.until && `until ${clock(a.until)}`, a.paused && "mail is paused");
  const card = el(`li.agent${a.needs.length ? ".needy" : ""}${a.online ? "" : ".away"}`,
    avatar(a.agent, a.state === "working"),
    el("div.who", el("h3", a.name), el("p.muted", dotted(a.name.toLowerCase() !== a.agent && a.agent, a.role.toLowerCase() !== a.agent && a.role))),
    badge(a.state, age(a.since)),
    el("div.doing", a.task && el("p.clamp", a.task.title), reasons.length > 0 && el("p.muted.clamp", reasons)),
    el("p.facts", el("span.muted", dotted(...branchWords(a.branch), a.machine && `on ${a.machine}`)), a.today.requests > 0 && el("b", cost(a.today))));
  return colored(card, a.agent);
}

function needRow(a, need) {
  const [verb, command] = {
    question: ["asks", `request answer ${need.id}`],
    review: ["wants your review", `land show ${need.id}`],
    "in-the-way": ["cannot land", `land show ${need.id}`],
    budget: ["is out of budget", "usage budget"],
    blocked: ["is blocked", `attach ${a.agent}`],
    failed: ["has failed", `attach ${a.agent}`],
    offline: ["is offline", `spawn ${a.agent}`],
    paused: ["is paused", `inbox ${a.agent} --resume`],
  }[need.kind] ?? ["needs you", `presence ${a.agent}`];
  return el("li", avatar(a.agent), el("p", el("b", a.name), ` ${verb}: `, el("span", need.why)), el("code", `termlings ${command}`));
}

function drawTeam({ project, agents, problems: ofTeam, spend }) {
  const needs = agents.flatMap((a) => a.needs.map((need) => needRow(a, need)));
  const troubles = [...new Set([...ofTeam, ...Object.values(problems)])].filter(Boolean);
  const rows = [...needs, ...troubles.map((trouble) => el("li", el("span.avatar.alarm", "!"), el("p", trouble)))];
  $("attention").hidden = rows.length === 0;
  fill("needs", rows);
  fill("agents", agents.length ? agents.map(agentCard) : el("li.empty", "No agents yet. ", el("code", "termlings create"), " adds one."));
  const working = agents.filter((a) => a.state === "working").length;
  const online = agents.filter((a) => a.online).length;
  $("project").textContent = project;
  $("summary").textContent = `${working} working · ${online} of ${agents.length} online · ${cost(spend.today)} today`;
  document.title = `${rows.length ? `(${rows.length}) ` : ""}${project || "team"} · termlings`;
}

// Landings and tasks

function row(state, title, details, isOver) {
  return el(`li.item${isOver ? ".over" : ""}`, badge(state), el("div", el("p.clamp", title), details.length > 0 && el("p.muted.clamp", details)));
}

function landingRow(l, isOver) {
  const details = dotted(nameOf(l.agent), l.commits > 0 && count(l.commits, "commit"), l.dryRun && "dry run", clock(l.updatedAt),
    l.state === "review" && l.reviewer && `waits for ${nameOf(l.reviewer)}`, l.state !== "review" && l.reason);
  return row(l.state, l.subject || `The work of ${nameOf(l.agent)}`, details, isOver);
}

function drawLandings({ landings, recent }) {
  const rows = [...landings.map((l) => landingRow(l, false)), ...recent.map((l) => landingRow(l, true))];
  $("landing-count").textContent = landings.length ? `${landings.length} in the queue` : "";
  fill("landings", rows.length ? rows : el("li.empty", "Nobody has asked to land yet."));
}

function drawTasks({ shown, unfinished, completed }) {
  const rows = shown.map((t) => row(t.status, t.title, dotted(t.assignee && nameOf(t.assignee), t.why), t.status === "completed"));
  const unshown = unfinished - shown.filter((t) => t.status !== "completed").length;
  $("task-count").textContent = unfinished + completed ? `${completed} of ${unfinished + completed} completed` : "";
  fill("tasks", rows.length ? rows : el("li.empty", "No tasks."), unshown > 0 && el("li.empty", `${unshown} more: `, el("code", "termlings task list")));
}

// Spend

function gauge({ agent, key, cap, spent }) {
  const amount = key === "tokensPerDay" ? tokens : dollars;
  const label = `${agent ? nameOf(agent) : "Team"}, ${{ usdPerRun: "this run", tokensPerDay: "tokens today" }[key] ?? "today"}`;
  const share = spent >= cap ? 1 : spent / cap;
  const tone = share === 1 ? "bad" : share >= 0.8 ? "warn" : "good";
  return el(`div.gauge.${tone}`, el("span", label), el("span", el("b", amount(spent)), ` of ${amount(cap)}`),
    el("div.track", styled(el("i"), "width", `${share * 100}%`)));
}

function chart({ start, step, bars }) {
  // A team whose models have no price is drawn in tokens.
  const inMoney = bars.some((bar) => Object.values(bar).some((spent) => spent.usd > 0));
  const amount = inMoney ? dollars : (n) => `${tokens(n)} tokens`;
  const stacks = bars.map((bar) => Object.entries(bar).map(([slug, spent]) => ({ slug, value: inMoney ? spent.usd : spent.tokens })));
  const sum = (stack) => stack.reduce((total, { value }) => total + value, 0);
  const peak = Math.max(...stacks.map(sum));
  if (!peak) return [el("p.empty", "Nothing spent in the last day.")];
  const columns = stacks.map((stack, i) => {
    const slices = stack.map(({ slug, value }) => colored(styled(el("i"), "height", `${(value / peak) * 100}%`), slug));
    return Object.assign(el("div", slices), { title: `${timeOfDay(start + i * step)} ${amount(sum(stack))}` });
  });
  const all = stacks.flat();
  const shares = [...new Set(all.map(({ slug }) => slug))].map((slug) => ({ slug, value: sum(all.filter((part) => part.slug === slug)) }));
  shares.sort((a, b) => b.value - a.value);
  const scale = `${amount(peak)} in ${step / 60e3} min`;
  return [
    el("p.scale", scale),
    Object.assign(el("div.chart", columns), { role: "img", ariaLabel: `${amount(sum(all))} since ${timeOfDay(start)}; at most ${scale}` }),
    el("p.axis", [0, 1, 2, 3].map((quarter) => el("span", timeOfDay(start + (quarter * bars.length * step) / 4)))),
    el("p.legend", shares.map(({ slug, value }) => colored(el("span", el("i"), el("span", nameOf(slug)), el("span.muted", amount(value))), slug))),
  ];
}

function drawSpend({ today, caps }, history) {
  $("spend-count").textContent = today.requests ? `${cost(today)} today · ${count(today.requests, "request")}` : "";
  fill("spend", caps.map(gauge), history && chart(history),
    today.unpricedModels && el("p.muted", `No price is known for ${today.unpricedModels.join(", ")}.`));
}

// Feed

function postRow({ at, agent, name, to, text, failed }) {
  const words = to ? [el("span.muted", " to ", el("span", to)), el("span.said.clamp", text)] : [" ", el("span", text)];
  return el(`li.post${to ? "" : ".deed"}${failed ? ".bad" : ""}`, avatar(agent), el(to ? "p" : "p.clamp", el("b", name), words), el("time", clock(at)));
}

function draw() {
  const { team, tasks, spend, feed } = parts;
  document.querySelector("main").hidden = !team;
  if (!team) return;
  drawTeam(team);
  drawLandings(team);
  drawSpend(team.spend, spend);
  if (tasks) drawTasks(tasks);
  if (feed) fill("feed", feed.length ? feed.map(postRow) : el("li.empty", "Nothing has happened yet."));
}

// The connection

function showLink(state, tone, notice = "") {
  $("link").className = `state ${tone}`;
  $("link").textContent = state;
  $("notice").textContent = notice;
  $("notice").hidden = !notice;
  document.body.classList.toggle("stale", state !== "live");
}

// The token leaves the address bar, where a shared screen would show it. This tab keeps it for reloads.
function takeToken() {
  if (/^#\w+$/.test(location.hash)) sessionStorage.token = location.hash.slice(1);
  history.replaceState(null, "", "/");
}

async function readLines(body, onLines) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    onLines(lines.filter(Boolean));
  }
}

// listen returns when the stream ends, or has missed two of the server's heartbeats.
async function listen() {
  const ending = new AbortController();
  let silence;
  const expectMore = () => {
    clearTimeout(silence);
    silence = setTimeout(() => ending.abort(), 40e3);
  };
  expectMore();
  const response = await fetch("live", { headers: { Authorization: `Bearer ${sessionStorage.token}` }, signal: ending.signal });
  if (response.status === 401) return "refused";
  if (!response.ok) return "lost";
  await readLines(response.body, (lines) => {
    expectMore();
    for (const { part, value, problem } of lines.map((line) => JSON.parse(line))) {
      parts[part] = value;
      problems[part] = problem;
    }
    if (document.body.classList.contains("stale")) showLink("live", "good");
    draw(); // also at a heartbeat, for the ages
  });
  return "lost";
}

async function follow() {
  showLink("connecting", "quiet");
  while ((await listen().catch(console.warn)) !== "refused") {
    showLink("reconnecting", "warn", "The connection is lost, so this is out of date. Are termlings web and your tunnel still running?");
    await new Promise((resolve) => setTimeout(resolve, 3000));
  }
  showLink("locked", "bad", "Open the whole address that termlings web printed, with the part after #. Each start makes a new one.");
}

addEventListener("hashchange", () => location.reload());
takeToken();
follow();
