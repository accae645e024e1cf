// The game's server, and a proxy before it that can cut links and outlives a restart.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export async function startGame(t, program) {
  const folder = mkdtempSync(join(tmpdir(), "xmldef-page-"));
  const sockets = new Set();
  let server: ChildProcess;
  let port = 0;
  let isCut = false;

  async function start() {
    const options = { cwd: folder, stdio: ["ignore", "pipe", "inherit"] };
    server = spawn(program, ["serve", "--address", "127.0.0.1:0"], options);
    for await (const line of createInterface(server.stdout)) {
      if (line.startsWith("play at ")) {
        port = Number(new URL(line.slice("play at ".length)).port);
        return;
      }
    }
    throw new Error("the server has printed no address");
  }

  function cut() {
    isCut = true;
    for (const socket of sockets) {
      socket.destroy();
    }
  }

  const proxy = createServer((near) => {
    if (isCut) {
      near.destroy();
      return;
    }
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) {
      sockets.add(socket.setNoDelay());
      socket.on("error", () => near.destroy());
    }
    near.pipe(far).pipe(near);
  });
  t.after(() => {
    cut();
    proxy.close();
    server.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  await start();
  await once(proxy.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${proxy.address().port}/`,
    cut,
    mend() {
      isCut = false;
    },
    async killAndRestart() {
      server.kill("SIGKILL");
      await once(server, "exit");
      await start();
      isCut = false;
    },
  };
}

export async function startBrowser(t) {
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = places.find(existsSync);
  if (!executablePath) {
    throw new Error("there is no chromium on the PATH");
  }
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic"],
  });
  t.after(() => browser.close());
  return browser;
}
