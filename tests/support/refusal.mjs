/** True for a deliberate refusal; false for a wasm trap, a missing function or a slip in the code. */
export function isRefusal(error) {
  if (!(error instanceof Error) || error instanceof WebAssembly.RuntimeError) return false;
  if (error instanceof ReferenceError) return false;
  return !/is not a (function|constructor)|Cannot read prop|is not iterable|not registered for backend/.test(
    error.message,
  );
}
