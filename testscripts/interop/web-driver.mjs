// Drives a Chromium of its own, since the shared one is refused by "termlings web".
// It opens the address in the file "address", and does each step:
//
//   node web-driver.mjs STEP...
//
//   until EXPRESSION   wait until it is true in the page
//   sh COMMAND         run it
//   screen WxH SCHEME  take that size, and light or dark
//   shot FILE          save the whole page as a PNG
//
// It prints each request, error and breach of the page's policy.
import { execSync, spawn } from "node:child_process";
import fs from "node:fs";

const flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--hide-scrollbars"];
if (process.getuid() === 0) flags.push("--no-sandbox");
const chromium = spawn("chromium", [...flags, "--remote-debugging-pipe", `--user-data-dir=${fs.mkdtempSync("chromium-")}`], {
  stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
});

const answers = [];
let rest = "";
chromium.stdio[4].setEncoding("utf8").on("data", (chunk) => {
  const messages = (rest + chunk).split("\0");
  rest = messages.pop();
  for (const { id, result, error, method, params } of messages.map((message) => JSON.parse(message))) {
    if (id) answers[id - 1](result ?? { error });
    if (method === "Network.requestWillBeSent") console.log("request", params.request.url.slice(0, 80), params.request.headers.Referer ?? "");
    if (method === "Runtime.exceptionThrown") console.log("error", params.exceptionDetails.exception.description);
    if (method === "Runtime.consoleAPICalled") console.log("console", params.args[0].description);
    if (method === "Log.entryAdded" && params.entry.source === "security") console.log("breach", params.entry.text);
  }
});

let sessionId;
const call = (method, params) =>
  new Promise((resolve) => chromium.stdio[3].write(JSON.stringify({ id: answers.push(resolve), method, params, sessionId }) + "\0"));
const evaluate = async (expression) => (await call("Runtime.evaluate", { expression, returnByValue: true })).result?.value;

const steps = {
  async until(expression) {
    const deadline = Date.now() + 1000 * (process.env.PATIENCE || 60);
    const helpers = "const $ = (s) => document.querySelector(s), shows = (s, text) => $(s).innerText.includes(text);";
    while (!(await evaluate(`{ ${helpers} Boolean(${expression}) }`))) {
      if (Date.now() > deadline) throw new Error(`never true: ${expression}\n${await evaluate("document.body.innerText")}`);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  },
  sh: (command) => execSync(command, { stdio: ["ignore", "ignore", "inherit"] }),
  async screen(words) {
    const [width, height, value] = words.split(/[x ]/);
    await call("Emulation.setDeviceMetricsOverride", { width: +width, height: +height, deviceScaleFactor: 1, mobile: width < 600 });
    await call("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
  },
  async shot(file) {
    fs.writeFileSync(file, (await call("Page.captureScreenshot", { captureBeyondViewport: true })).data, "base64");
  },
};

try {
  const { targetId } = await call("Target.createTarget", { url: "about:blank" });
  ({ sessionId } = await call("Target.attachToTarget", { targetId, flatten: true }));
  for (const domain of ["Network", "Runtime", "Log"]) await call(`${domain}.enable`);
  await call("Page.navigate", { url: fs.readFileSync("address", "utf8").trim() });
  for (const step of process.argv.slice(2)) await steps[step.split(" ")[0]](step.replace(/^\S+ /, ""));
} finally {
  sessionId = undefined;
  call("Browser.close");
}
