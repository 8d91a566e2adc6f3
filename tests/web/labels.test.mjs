import assert from "node:assert/strict";
import { test } from "node:test";
import { unqualified } from "../../collector/web/base/format.js";

test("a label that does not fit keeps the part of the name that tells it apart", () => {
  const expected = {
    main: "main",
    "shop::Cart::total": "total",
    "std::vector<std::string>::push_back": "push_back",
    "std::sort<std::pair<int, int> >": "sort<std::pair<int, int> >",
    "(anonymous namespace)::parse": "parse",
    "shop::Cart::operator<": "operator<",
    "<shop::Cart as core::fmt::Debug>::fmt": "fmt",
    "shop::run::{{closure}}": "run::{{closure}}",
    "shop::run::{lambda(int)#1}::operator()": "run::{lambda(int)#1}::operator()",
    "[wait: read pipe]": "[wait: read pipe]",
  };
  for (const [name, label] of Object.entries(expected)) assert.equal(unqualified(name), label);
});
