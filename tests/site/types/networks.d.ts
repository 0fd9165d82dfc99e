// The same program, built with the networks.
export * from "./core.js";
export { default } from "./core.js";
