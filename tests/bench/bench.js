// Prints the tables of docs/performance.md. scripts/bench gets the inputs and starts it.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { corpus, drop, showTab } from "../web/support.js";
import * as measure from "./measure.js";
import { alternately, command, input, median, shell, timeAction, timeOpen, withPage } from "./measure.js";

const rocsparse = input("librocsparse.so.0.1");
const torch = input("torch.whl");
const small = corpus("amdhsa/args-v5-gfx1100.hsaco");

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const heading = (...cells) => (console.log(), row(...cells), row(...cells.map(() => "---")));
const time = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toPrecision(seconds < 10 ? 2 : 3)} s`);
const cost = ({ seconds, megabytes }) => `${time(seconds)}, ${Math.round(megabytes)} MB`;
const beside = (peer, ours) => `**${(peer.seconds / ours.seconds).toFixed(1)}x** (${cost(ours)})`;

async function withFolder(use) {
  const folder = mkdtempSync(join(tmpdir(), "kernscope-bench-"));
  await use(folder);
  rmSync(folder, { recursive: true });
}

/** Runs `use` with a folder that holds each module of the library as a file. */
const withExtracted = (library, use) =>
  withFolder((folder) => {
    spawnSync(command, ["extract", library, "-o", folder]);
    return use(folder);
  });

async function peers() {
  heading("Input", "Peer", "Its cost", "Page", "Command");
  const compare = async (name, title, runPeer, inPage, flag) => {
    // This also brings the file into the page cache.
    shell('cat "$1"', input(name));
    const path = input(name);
    const [peer, ...ours] = await alternately(() => runPeer(path), () => inPage(path), () => measure.kernscope(flag, path));
    row(name, title, cost(peer), `${inPage === measure.open ? "" : "export: "}${beside(peer, ours[0])}`, `\`${flag}\`: ${beside(peer, ours[1])}`);
  };
  // llvm-objdump writes beside its input, hence the link.
  const llvm = (path) => shell('ln -s "$1" in && llvm-objdump-22 --offloading in && llvm-readelf-22 --notes in.*amdgcn*', path);
  const cuobjdump = (flag) => (path) => shell('exec "$@"', input("cuobjdump"), flag, path);
  await compare("librocsparse.so.0.1", "`llvm-objdump --offloading`, `llvm-readelf --notes`", llvm, measure.open, "--csv");
  for (const name of ["libcublasLt.so.13", "libcublas.so.13", "libcusparse.so.12", "libnccl.so.2"]) {
    await compare(name, "`cuobjdump -res-usage`", cuobjdump("-res-usage"), measure.open, "--csv");
  }
  const unzipFirst = (path) => shell('unzip -qj "$2" "*/libtorch_cuda.so" && "$1" -res-usage libtorch_cuda.so', input("cuobjdump"), path);
  await compare("torch.whl", "`unzip` of `libtorch_cuda.so`, `cuobjdump -res-usage`", unzipFirst, measure.open, "--csv");
  await compare("libcublas.so.13", "`cuobjdump -elf`", cuobjdump("-elf"), measure.exportJson, "--json");
  await withExtracted(input("libggml-vulkan.so"), (folder) => {
    const reflect = () => shell('for file in "$1"/*; do spirv-cross --reflect --output /dev/null "$file" 2>/dev/null; done; true', folder);
    return compare("libggml-vulkan.so", "`spirv-cross --reflect` on each module", reflect, measure.open, "--json");
  });
}

async function feel() {
  heading("In the page, with torch.whl", "Time");
  const show = async (title, run) => row(title, time((await median(async () => ({ seconds: await run() }))).seconds));
  await show("First rows", () => withPage((page) => timeAction(page, () => drop(page, torch), "[role=gridcell]", null)));
  await show("A 15 kB file, from the drop to its layout", () => withPage((page) => timeAction(page, () => drop(page, small), ".cell")));
  await withPage(async (page, memory) => {
    await timeOpen(page, torch);
    await showTab(page, "Kernels");
    const [filter, letters] = [page.getByRole("searchbox"), [..."elementwise_kernel"]];
    await show("A keystroke in the filter", () => timeAction(page, () => filter.press(letters.shift()), "body", null));
    await filter.fill("");
    await show("A sort by name", () => timeAction(page, () => page.getByRole("columnheader", { name: "Kernel" }).click(), "body", null));
    let next = 10;
    await show("A click on a kernel", () => timeAction(page, () => page.getByRole("row").nth(next++).click(), "[aria-busy=false]"));
    for (const [view, other] of [["Overview", "Kernels"], ["Capabilities", "Kernels"], ["Kernels", "Overview"]]) {
      await show(`Changing to ${view}`, async () => (await showTab(page, other), timeAction(page, () => showTab(page, view))));
    }
    await showTab(page, "Capabilities");
    const gpus = ["RTX 5090", "H100", "T4", "A100", "GTX 1080"];
    await show("A verdict for a GPU", () => timeAction(page, () => page.getByLabel("Will it run on").fill(gpus.pop())));
    await showTab(page, "Kernels");
    row("Longest frame in 120 of scrolling", time(await page.evaluate(scroll)));
    const longest = await page.evaluate(() => window.clock.longestTask);
    row("Longest task on the main thread in all of this", longest ? time(longest / 1000) : "under 50 ms");
    const sizes = [];
    for (let round = 0; round < 10; round++) {
      await page.getByRole("button", { name: "Close the file" }).click();
      await timeOpen(page, rocsparse);
      await page.waitForTimeout(500);
      sizes.push(Math.round(await memory("VmRSS")));
    }
    row("The tab's memory after opening librocsparse once, and ten times", `${sizes[0]} MB, ${sizes[9]} MB`);
  });
}

/** Runs in the page. */
async function scroll() {
  const [table, frames] = [document.querySelector("[role=grid]"), []];
  while (frames.length <= 120) {
    table.scrollTop += 100;
    frames.push(await new Promise(requestAnimationFrame));
  }
  return Math.max(...frames.slice(1).map((end, index) => end - frames[index])) / 1000;
}

const click = (page, name) => page.getByRole("button", { name, exact: true }).click();
const typeInto = (page, label, text, present) => timeAction(page, () => page.getByLabel(label).fill(text), present);

/** Each feature through each interface that has it, for one input. */
function featuresOf(path, gpu) {
  const inPage = (act) => () => measure.afterOpening(path, act);
  const asCommand = (...args) => () => measure.kernscope(...args, path);
  const asFunction = (name, ...args) => () => measure.inNode(name, ...args, path);
  const overview = inPage((page) => timeAction(page, () => showTab(page, "Overview"), ".findings"));
  const willItRun = async (page) => {
    await showTab(page, "Capabilities");
    return typeInto(page, "Will it run on", gpu);
  };
  const compare = (page) => timeAction(page, () => page.locator("header input[type=file]").last().setInputFiles(path), ".verdict");
  const filter = (page) => timeAction(page, () => page.getByRole("searchbox").fill("uses:tensor"), "body", ".code-sign");
  const copyStruct = async (page) => {
    await page.context().grantPermissions(["clipboard-write"]);
    await page.getByText("Copy as…").click();
    return timeAction(page, () => click(page, "C and C++"));
  };
  const values = async (page) => {
    await click(page, "My bytes…");
    return typeInto(page, "Dump", "01 ".repeat(64), ".my-value");
  };
  const checkStruct = async (page) => {
    await click(page, "Check my struct…");
    return typeInto(page, "C or C++ declarations", "struct Arguments { int n; float *x; };", "[aria-label='Check my struct'] table");
  };
  const saveModule = async (page) => {
    await showTab(page, "Metadata");
    return measure.timeDownload(page, "Save module");
  };
  return {
    "The table": [() => measure.open(path), asCommand()],
    "The report": [() => measure.exportJson(path), asCommand("--json"), asFunction("inspect")],
    Findings: [overview, asCommand("findings"), asFunction("findings")],
    Sizes: [overview, asCommand("size"), asFunction("size")],
    "Will it run": [inPage(willItRun), asCommand("runs-on", gpu), asFunction("runsOn", gpu)],
    "`uses:tensor`": [inPage(filter), asCommand("--filter", "uses:tensor")],
    "Compare with itself": [inPage(compare), asCommand("diff", path), asFunction("diff", path)],
    "A dump's values": [inPage(values)],
    "Check a struct": [inPage(checkStruct)],
    "Copy a struct; all structs": [inPage(copyStruct), asCommand("struct", "--lang", "c")],
    "Save a module; extract all": [inPage(saveModule), asCommand("extract", "-o", "out")],
  };
}

async function features() {
  const inputs = [["A 15 kB file", small, "RX 7900 XTX"], ["librocsparse", rocsparse, "MI210"], ["libcusparse", input("libcusparse.so.12"), "H100"]];
  for (const [title, path, gpu] of inputs) {
    heading(title, "Page", "Command", "JavaScript");
    for (const [feature, interfaces] of Object.entries(featuresOf(path, gpu))) {
      const cells = ["", "", ""];
      for (const [index, run] of interfaces.entries()) {
        const result = await median(run);
        cells[index] = cost(result) + (result.longestTask > 0.1 ? `; a task of ${time(result.longestTask)}` : "");
      }
      row(feature, ...cells);
    }
  }
}

async function inputs() {
  heading("Input", "Page: open", "Page: export", "`kernscope --csv`", "`kernscope --json`", "`inspect` in Node");
  const throughAll = async (title, path, isFile = true) => {
    const runs = [measure.open, measure.exportJson, (path) => measure.kernscope("--csv", path), (path) => measure.kernscope("--json", path)];
    if (isFile) runs.push((path) => measure.inNode("inspect", path));
    const cells = ["", "", "", "", ""];
    for (const [index, run] of runs.entries()) cells[index] = cost(await median(() => run(path)));
    row(title, ...cells);
  };
  const names = ["libccl.so.1.0", "bitsandbytes.whl", "amd_aiter.whl", "onemkl_sycl_dft.whl", "onnxruntime-directml.whl", "librocrand1.deb"];
  for (const name of names) await throughAll(name, input(name));
  await withExtracted(input("libccl.so.1.0"), (folder) => {
    readdirSync(folder).slice(5000).forEach((name) => rmSync(join(folder, name)));
    return throughAll("5,000 of libccl's modules as a folder", folder, false);
  });
  for (const count of [20_000, 200_000]) {
    await withFolder((folder) => {
      const entries = Array.from({ length: count }, (_, index) => `.entry _Z7k${1e5 + index}Pfi(.param .u64 a, .param .u32 b) {}\n`);
      writeFileSync(join(folder, "ptx"), `.version 8.0\n.target sm_80\n${entries.join("")}`);
      return throughAll(`PTX of ${count.toLocaleString("en")} kernels`, join(folder, "ptx"));
    });
  }
}

async function floors() {
  heading("Input", "The page's reads", "As many bytes in two reads, in plain JavaScript");
  for (const name of ["librocsparse.so.0.1", "libcublasLt.so.13", "libcublas.so.13", "libggml-vulkan.so"]) {
    const { seconds, reads, megabytes } = await median(() => measure.replayReads(input(name)));
    row(name, `${reads}, of ${Math.round(megabytes)} MB`, time(seconds));
  }
}

async function visit() {
  heading("The host sends the site", "Download", "From navigation to a sample's layout");
  for (const [title, isGzipped] of [["Gzipped", true], ["Uncompressed", false]]) {
    const { seconds, megabytes } = await measure.firstVisit(isGzipped);
    row(title, `${megabytes.toFixed(1)} MB`, time(seconds));
  }
}

const tables = { visit, peers, floors, feel, features, inputs };
console.log(`${cpus().length} cores of ${cpus()[0].model}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(tables)) await tables[name]();
