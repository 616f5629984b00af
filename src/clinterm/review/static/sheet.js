// The voting sheet, for a clinician at another desk. Reading one is previewed, and can be undone.

import { alone } from "./actions.js";
import { download, post } from "./api.js";
import { ask, counted, fill, h, table } from "./dom.js";
import { say } from "./messages.js";

const LISTED = 200; // rows of each kind in a preview
const worded = (ballot) => (ballot ? ballot.slice(2).filter(Boolean).join(", ") : "");

/** `draw` is given the server's results whenever a sheet has changed the votes. */
export function votingSheet(draw) {
  const name = h("input", { maxlength: 60 });
  const size = h("input", { type: "number", min: 1, max: 20000, value: 200 });
  const file = h("input", { type: "file", accept: ".xlsx,.xls,.ods,.csv,.tsv", onchange });
  const latest = h("div.controls");

  function onchange() {
    const [chosen] = file.files;
    if (chosen) alone(read)(chosen).then(() => (file.value = ""));
  }

  async function read(chosen) {
    const sheet = new Blob([await chosen.arrayBuffer()]); // what is previewed is what is saved
    const query = { file: chosen.name, for: name.value };
    const replace = h("input", { type: "checkbox" });
    const content = preview(await post("sheet/preview", sheet, query), replace);
    ask("Read this sheet?", content, "Save the votes", async () => {
      const answer = await post("sheet", sheet, replace.checked ? { ...query, replace: 1 } : query);
      draw(answer);
      say(`Saved: ${counted(answer.votes, "vote")}.`);
    }, { wide: true, careful: true });
  }

  function list(sheets) {
    const sheet = sheets.at(-1);
    const onclick = alone(async () => {
      draw(await post(`sheet/${sheet.number}/undo`));
      say("Undone: the votes are as they were before that sheet.");
    });
    fill(latest, sheet && [
      h("span.muted", {}, `The latest sheet brought ${counted(sheet.votes, "vote")} from ${sheet.reviewers.join(", ")}.`),
      h("button", { onclick }, "Undo that sheet"),
    ]);
  }

  const onclick = alone(() => download("sheet", "voting-sheet.xlsx", { for: name.value, terms: size.value }));
  const card = h(
    "section.card", {},
    h("h3", {}, "Voting sheet"),
    h("p.muted", {}, "For a clinician at another desk, to fill in with Excel. It holds terms and short examples, and no one’s votes."),
    h("div.controls.fields", {}, h("label.field", {}, "Clinician’s name", name), h("label.field", {}, "Terms", size), h("button", { onclick }, "Download sheet")),
    h("label.field", {}, "Read a filled sheet", file),
    latest,
  );
  return { card, list };
}

function preview({ rows, named }, replace) {
  const [added, differing, same] = ["new", "replaces", "same"].map((effect) => rows.filter((row) => row.effect === effect));
  const leftOut = rows.filter((row) => !row.ballot);
  const reviewers = [...new Set(rows.filter((row) => row.ballot).map((row) => row.ballot[1]))];
  const renamed = named.length === 1 && reviewers.length === 1 && named[0].toLowerCase() !== reviewers[0].toLowerCase();
  const part = (title, listed, columns, cells, open) => listed.length > 0 && h(
    "details", { open }, h("summary", {}, title),
    table(["#Row", "Term", ...columns], listed.slice(0, LISTED).map((row) =>
      h("tr", {}, h("td.figure", {}, `${row.line}`), [row.term, ...cells(row)].map((cell) => h("td", {}, cell))))),
    listed.length > LISTED && h("p.muted", {}, `These are the first ${LISTED}.`),
  );
  return [
    reviewers.length > 0 && h(
      "p", {}, "The votes will be filed under ", h("b", {}, reviewers.join(", ")),
      renamed ? `, as you typed. The sheet itself names ${named[0]}.` : ".",
    ),
    part(`${counted(added.length, "new vote")} will be saved`, added, ["Vote"], (row) => [worded(row.ballot)], added.length < 9),
    part(`${counted(differing.length, "vote")} in the store will be kept, though the sheet differs`, differing, ["Stored", "Sheet"], (row) => [worded(row.earlier), worded(row.ballot)], true),
    differing.length > 0 && h("p", {}, h("label", {}, replace, " Use the sheet’s votes for these too")),
    part(`${counted(leftOut.length, "row")} will be left out`, leftOut, ["Because"], (row) => [row.effect], true),
    same.length > 0 && h("p.muted", {}, `Already stored: ${counted(same.length, "vote")}.`),
  ];
}
