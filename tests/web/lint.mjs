// Lints and type-checks the page's modules: `node lint.mjs TOOLS`, where TOOLS holds node_modules.
// The namespace `Wire` is written from docs/schemas/ into TOOLS/wire.d.ts.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const modules = resolve(root, "client/web/js"), tools = resolve(process.argv.at(-1));
const require = createRequire(resolve(tools, "node_modules"));
const { ESLint } = require("eslint");

/** The TypeScript type for a JSON Schema. The page decodes nil as `undefined`. */
function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map((item, at) => `(${typeOf(item)})${at < schema.minItems ? "" : "?"}`)}]`;
  if (schema.type === "array") return `(${typeOf(schema.items ?? {})})[]`;
  if (schema.properties) {
    const field = ([name, value]) => `${name}${schema.required.includes(name) ? "" : "?"}: ${typeOf(value)}`;
    return `{ ${Object.entries(schema.properties).map(field).join("; ")} }`;
  }
  return { integer: "number", null: "undefined" }[schema.type] ?? schema.type ?? "unknown";
}

const [client, server, scene] = ["client", "server", "scene"].map((name) => (
  JSON.parse(readFileSync(resolve(root, `docs/schemas/${name}.schema.json`), "utf8"))
));
const types = {
  ...client.$defs, ...server.$defs, ...scene.$defs,
  Request: client, Message: { anyOf: [server, scene] }, Widget: scene.$defs.Scene.properties.body,
};
const declarations = resolve(tools, "wire.d.ts");
const lines = Object.entries(types).map(([name, schema]) => `  type ${name} = ${typeOf(schema)};\n`);
writeFileSync(declarations, `declare namespace Wire {\n${lines.join("")}}\n`);

const compiler = spawnSync(process.execPath, [
  require.resolve("typescript/bin/tsc"), declarations, resolve(modules, "main.js"), "--allowJs", "--checkJs", "--strict", "--noEmit",
  "--module", "es2022", "--target", "es2022", "--lib", "es2022,dom,dom.iterable", "--typeRoots", "none", "--skipDefaultLibCheck",
], { stdio: "inherit" });

const linter = new ESLint({
  cwd: modules,
  overrideConfigFile: true,
  overrideConfig: [require("@eslint/js").configs.recommended, {
    languageOptions: { ecmaVersion: 2022, sourceType: "module" },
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
const results = await linter.lintFiles(".");
process.stdout.write((await linter.loadFormatter()).format(results));
process.exitCode = compiler.status === 0 && !results.some(({ messages }) => messages.length) ? 0 : 1;
