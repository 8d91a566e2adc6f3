# Joins an ES module and all that it imports into one classic script, so that make needs no Node.
# Usage: awk -f bundle.awk ENTRY.js [CARRIED.js]
#
# A carried entry does not run. It becomes the global function carriedScript, whose text, called
# with true, is a whole script. The modules that the two entries share appear once.
#
# Indentation, lines of comment and some spaces are left out, so no template literal may span lines.
# Each module keeps its own scope. Only these forms are understood, at the start of a line:
#   import { a, b } from "./relative.js";          (on one line or several)
#   export function|async function|class|const NAME

function fail(message) {
    print "bundle.awk: " message > "/dev/stderr"
    exit 1
}

function resolve(importer, relative,    path) {
    path = importer
    sub(/[^\/]*$/, "", path)
    while (sub(/^\.\.\//, "", relative))
        sub(/[^\/]*\/$/, "", path)
    sub(/^\.\//, "", relative)
    return path relative
}

# Drops the spaces beside punctuation, up to where a string, a pattern or a comment could begin.
function tighten(line,    rest, done) {
    if (match(line, /["'`\/]/)) {
        rest = substr(line, RSTART)
        line = substr(line, 1, RSTART - 1)
    }
    while (match(line, / [={}(?:&|*]|[={},;?:)&|*>] /)) {
        done = done substr(line, 1, RSTART - 1)
        if (substr(line, RSTART, 1) == " ") {
            line = substr(line, RSTART + 1)
        } else {
            done = done substr(line, RSTART, 1)
            line = substr(line, RSTART + 2)
        }
    }
    return done line rest
}

# Prints the module after its imports, and returns its number.
function emit(path,    line, status, body, exported, importing, parts, words, imported, commenting) {
    if (path in number)
        return number[path]
    if (path in opened)
        fail(path " imports itself through other modules")
    opened[path] = 1
    while ((status = (getline line < path)) > 0) {
        if (tolower(line) ~ /<\/?script|<!--|\]\]>/)
            fail(path " holds text that would end the script inside a page or an SVG: " line)
        if (sub(/^import [{]/, "const {", line))
            importing = 1
        if (importing && line ~ / as /)
            fail(path " renames an import: " line)
        if (importing && match(line, / from "[^"]*";$/)) {
            split(substr(line, RSTART), parts, "\"")
            line = substr(line, 1, RSTART - 1)
            imported = emit(resolve(path, parts[2]))
            line = line " = module" imported ";"
            importing = 0
        } else if (match(line, /^export (async function|function|class|const) [A-Za-z0-9_]+/)) {
            words = split(substr(line, 1, RLENGTH), parts, " ")
            exported = exported " " parts[words] ","
            sub(/^export /, "", line)
        } else if (line ~ /^(import|export) /) {
            fail(path " uses a form of import or export that is not supported: " line)
        }
        sub(/^ +/, "", line)
        if (line == "/**")
            commenting = 1
        if (!commenting && line != "" && line !~ /^(\/\/.*|\/\*\*([^*]|\*[^\/])*\*\/)$/)
            body = body tighten(line) "\n"
        if (line ~ /\*\/$/)
            commenting = 0
    }
    if (status < 0)
        fail("cannot read " path)
    close(path)
    number[path] = ++modules
    print "const module" number[path] " = " (path == ARGV[2] ? "runs && " : "") "(() => {\n" body "return {" exported " };\n})();"
    return number[path]
}

function carry(path,    entry, shared, module) {
    print "globalThis.carriedScript = (runs) => {"
    entry = emit(path)
    for (module = 1; module < entry; module++)
        shared = shared " module" module ","
    print "return {" shared " };\n};\nconst {" shared " } = globalThis.carriedScript(false);"
}

BEGIN {
    print "\"use strict\";"
    if (ARGC > 2)
        carry(ARGV[2])
    emit(ARGV[1])
}
