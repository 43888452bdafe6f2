// Lints and type-checks the page's script: `node lint.mjs PAGE TOOLS`, where TOOLS holds node_modules.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const [page, tools] = process.argv.slice(2);
const require = createRequire(resolve(tools, "node_modules"));
const { ESLint } = require("eslint");

// Blank lines stand in for the markup, so that line numbers are the page's.
const [, markup, script] = /^(.*?<script>)(.*)<\/script>/s.exec(readFileSync(page, "utf8"));
const extracted = resolve(tools, "index.html.js");
writeFileSync(extracted, markup.replace(/[^\n]/g, "") + script);

const compiler = spawnSync(process.execPath, [
  require.resolve("typescript/bin/tsc"), extracted, "--allowJs", "--checkJs", "--strict", "--noEmit",
  "--target", "es2022", "--lib", "es2022,dom,dom.iterable", "--typeRoots", "none", "--skipLibCheck",
], { stdio: "inherit" });

const linter = new ESLint({
  cwd: resolve(tools),
  overrideConfigFile: true,
  overrideConfig: [require("@eslint/js").configs.recommended, {
    languageOptions: { ecmaVersion: 2022, sourceType: "script" },
    rules: {
      "no-undef": "off", // tsc knows the browser's globals.
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => (
          { property, message: "Players' text must stay text." }
        )),
      ],
    },
  }],
});
const results = await linter.lintFiles(extracted);
process.stdout.write((await linter.loadFormatter()).format(results));
process.exitCode = compiler.status === 0 && !results.some(({ messages }) => messages.length) ? 0 : 1;
