// Gives a model's tests their tools, whether the program is a script or an ES module.
globalThis.nitless = { test: require("node:test"), assert: require("node:assert/strict") };
