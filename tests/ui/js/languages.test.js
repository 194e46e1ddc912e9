import assert from "node:assert/strict";
import test from "node:test";

import { namedLanguages } from "../../../ui/editor/dialogs/languages.js";

const header = (...fields) => `msgid ""\nmsgstr ""\n${fields.map((field) => `"${field}\\n"\n`).join("")}`;

for (const [name, text, expected] of [
  ["app.po", header("Language-Team: de", "Language: pt_BR"), ["en", "pt-BR"]],
  ["app.PO", header("X-Source-Language: ja", "Language: en"), ["ja", "en"]],
  ["one-line.po", 'msgid ""\nmsgstr "Project: a\\nLanguage: fr\\n"', ["en", "fr"]],
  ["app.pot", header("Language: "), ["en", undefined]],
  ["template.pot", header("Language: en"), ["en", undefined]],
  ["job.xlf", '<xliff srcLang="de" trgLang="fr-CA">', ["de", "fr-CA"]],
  ["job.sdlxliff", "<xliff><file source-language='ja'>", ["ja", undefined]],
  ["about-xliff.txt", 'Write source-language="ja".', [undefined, undefined]],
]) {
  test(`the languages of ${name}`, async () => {
    const { from, to, usualSource } = await namedLanguages(new File([text], name));
    assert.deepEqual([from ?? usualSource, to], expected);
  });
}
