// Runs a .jslib in Chromium, and makes there each call that the testee prints.
// Usage: node page.mjs CHROMIUM JSLIB TESTEE...

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(`${process.env.XMLDEF_NODE_MODULES}/`);
const { chromium } = require("playwright-core");
const { transformSync } = require("esbuild");
const [executablePath, jslib, program, ...programArguments] = process.argv.slice(2);

/** As Emscripten does: it evaluates the library while building, and emits the text of each member. */
function link(source) {
  const library = {};
  const autoAddDeps = (members, name) => {
    if (!(name in members)) throw new Error(`${name} is not in the library`);
  };
  new Function("autoAddDeps", "mergeInto", "LibraryManager", source)(autoAddDeps, Object.assign, {
    library,
  });
  let script = "";
  for (const [name, member] of Object.entries(library)) {
    const text = typeof member === "function" ? member.toString() : JSON.stringify(member);
    script += `var ${name.replace("$", "")} = ${text};\n`;
  }
  return script;
}

/** Runs in the page. It passes arguments through the heap, as IL2CPP does. */
function call(line) {
  const pointer = 1024;
  // A heap that has grown is a new array.
  window.HEAPU8 = new Uint8Array(1 << 21);
  window.UTF8ToString = (start) =>
    new TextDecoder().decode(HEAPU8.subarray(start, HEAPU8.indexOf(0, start)));
  const [name, first, offset, count, base64] = line.split(" ");
  if (name === "XmldefSocketOpen") {
    HEAPU8.set(new TextEncoder().encode(first), pointer);
    return `${window[name](pointer)}`;
  }
  const start = pointer + Number(offset ?? 0);
  HEAPU8.set(
    Uint8Array.from(atob(base64 ?? ""), (character) => character.charCodeAt(0)),
    start,
  );
  const result = window[name](Number(first), pointer, Number(offset), Number(count));
  const received = HEAPU8.subarray(start, start + Math.max(result ?? 0, 0));
  return `${result} ${btoa(Array.from(received, (byte) => String.fromCharCode(byte)).join(""))}`;
}

const source = readFileSync(jslib, "utf8");
const [asEs5, asWritten] = ["es5", "esnext"].map(
  (target) => transformSync(source, { target }).code,
);
if (asEs5 !== asWritten) throw new Error("Unity takes only ECMAScript 5 in a .jslib");

const site = createServer((_, response) => response.end("<!doctype html>"));
await once(site.listen(0, "127.0.0.1"), "listening");
const browser = await chromium.launch({ executablePath });
let testee;
try {
  const page = await browser.newPage();
  page.on("pageerror", (error) => {
    console.error(error);
    process.exitCode = 1;
  });
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  await page.addScriptTag({ content: link(source) });

  testee = spawn(program, programArguments, { stdio: ["pipe", "pipe", "inherit"] });
  const exit = once(testee, "exit");
  for await (const line of createInterface({ input: testee.stdout })) {
    if (line.startsWith("XmldefSocket")) testee.stdin.write(`${await page.evaluate(call, line)}\n`);
    else console.log(line);
  }
  const [status] = await exit;
  if (status !== 0) throw new Error(`the testee ended with ${status}`);
  const open = await page.evaluate(() => Object.keys(XmldefSockets.byHandle));
  if (open.length > 0) throw new Error(`the sockets ${open} were never closed`);
} finally {
  testee?.kill();
  await browser.close();
  site.close();
}
