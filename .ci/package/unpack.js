#!/usr/bin/env node
// Unpacks the binaries, and puts a link to them in its own place, so
// that later calls do not start Node. npm runs it after installing; where install
// scripts are off, the first call of termlings does.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const root = path.dirname(__dirname);
const tool = path.join(root, "native/libexec/termlings/termlings");

function unpack() {
  const { os, cpu } = require("../package.json");
  const here = `${process.platform} on ${process.arch}`;
  if (here !== `${os} on ${cpu}`) throw new Error(`this package is for ${os} on ${cpu}; install the one for ${here}`);
  const payload = path.join(root, "native.tar.xz");
  const temp = fs.mkdtempSync(path.join(root, "unpacking-"));
  try {
    if (spawnSync("tar", ["-xJof", payload, "-C", temp, "--strip-components=1"], { stdio: "inherit" }).status !== 0) {
      throw new Error("cannot unpack the binaries; install tar and xz, and check that the disk has room");
    }
    fs.chmodSync(temp, 0o755);
    fs.symlinkSync(path.relative(__dirname, tool), path.join(temp, "link"));
    fs.renameSync(temp, path.join(root, "native"));
    fs.renameSync(path.join(root, "native/link"), __filename);
    fs.rmSync(payload);
  } finally {
    fs.rmSync(temp, { recursive: true, force: true });
  }
}

try {
  if (!fs.existsSync(tool)) unpack();
} catch (error) {
  if (!fs.existsSync(tool)) { // or another call was quicker
    console.error(`termlings: ${error.message}`);
    if (error.code === "EACCES") console.error("termlings: hint: run termlings once as the user who installed it");
    process.exit(1);
  }
}
process.exit(spawnSync(tool, process.argv.slice(2), { stdio: "inherit" }).status ?? 1);
