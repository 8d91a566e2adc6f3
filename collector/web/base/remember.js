// Repeats a costly step only when its own inputs change.

/**
 * @template {unknown[]} Inputs
 * @template Result
 * @param {(...inputs: Inputs) => Result} compute
 * @returns {(...inputs: Inputs) => Result}
 */
export function rememberLast(compute) {
  /** @type {{ inputs: Inputs, result: Result } | undefined} */
  let last;
  return (...inputs) => {
    if (!last?.inputs.every((input, index) => input === inputs[index])) {
      last = { inputs, result: compute(...inputs) };
    }
    return last.result;
  };
}
