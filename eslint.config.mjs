import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/*", "!resources/", "!resources/page/", "!resources/page/*.js"] },
  js.configs.recommended,
  { languageOptions: { sourceType: "script", globals: globals.browser } },
];
