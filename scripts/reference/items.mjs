// Reads what the reference says of each public function, class, member and type.
import ts from 'typescript';
import {isOwn, publicApi, resolved} from '../api.mjs';
import {readSnippet} from '../snippet.mjs';
import {placeOf} from './sections.mjs';
import {isClosed, isInternal, signaturesOf} from './signatures.mjs';
import {namedTypes} from './types.mjs';

/** The module that `tf` stands for in an entry's examples, where that is not the main entry. */
const TF_OF = {'tilewise/tfjs': '@tensorflow/tfjs', 'tilewise/tfjs-node': 'tilewise/tfjs-node'};

const OF_EVERY_ERROR = new Set(['name', 'message', 'stack', 'cause', 'reason']);

const declarationOf = (symbol) => symbol.valueDeclaration ?? symbol.declarations?.[0];

/** `example` with the imports that it needs. One that needs only the main entry's `tf` stays as it is. */
function withImports(example, entry, values) {
  const {globals, imports} = readSnippet(example);
  const candidates = [...values.filter((value) => value.entry === entry), ...values];
  const named = new Map();
  for (const name of globals.filter((name) => !(name in globalThis))) {
    const from = candidates.find((value) => value.name === name && value.entry !== 'tilewise')?.entry;
    if (from) named.set(from, [...(named.get(from) ?? []), name]);
  }
  const lines = [...named].map(([from, names]) => `import {${names.sort().join(', ')}} from '${from}';`);
  if (globals.includes('tf') && (entry !== 'tilewise' || lines.length || imports.length)) {
    lines.unshift(`import * as tf from '${TF_OF[entry] ?? 'tilewise'}';`);
  }
  return lines.length ? `${lines.join('\n')}\n\n${example}` : example;
}

/**
 * Everything public as `{section, entry, name, heading, signatures, text, examples}`, in the page's order. A member of a class also has
 * the class's item as its `owner`, and a class has the symbols of its `bases`.
 */
export function referenceItems() {
  const {program, checker, values} = publicApi();
  const exported = new Set(values.map(({symbol}) => declarationOf(symbol)));

  /** In `{decodePng}` the doc comment is on the function, not on the property. */
  function documented(symbol) {
    const value = checker.getShorthandAssignmentValueSymbol(declarationOf(symbol));
    return value && !symbol.getDocumentationComment(checker).length ? resolved(checker, value) : symbol;
  }
  const textOf = (symbol) => ts.displayPartsToString(documented(symbol).getDocumentationComment(checker));

  function isShown(member) {
    const node = declarationOf(member);
    if (!isOwn(node) || isClosed(node) || isInternal(member)) return false;
    // A chained method is declared by its function, which has an entry already.
    return /^[a-z]\w*$/i.test(member.name) && !exported.has(node) && !ts.isExportSpecifier(node);
  }

  /** A class's static members, or an object's functions, but for those that only ever throw. */
  function staticsOf(symbol) {
    const returns = (call) => !(call.getReturnType().flags & ts.TypeFlags.Never);
    const isFunction = (member) => checker.getTypeOfSymbol(member).getCallSignatures().some(returns);
    const members = checker.getTypeOfSymbol(symbol).getProperties().filter(isShown);
    return symbol.flags & ts.SymbolFlags.Class ? members : members.filter(isFunction);
  }

  const hasInstances = (symbol) => symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface);

  /** The public classes that a class extends, as types. */
  function basesOf(symbol) {
    const bases = hasInstances(symbol) ? checker.getDeclaredTypeOfSymbol(symbol).getBaseTypes() : [];
    return (bases ?? []).filter((base) => exported.has(base.symbol?.valueDeclaration));
  }

  /** The members of a class's instances, but for those that a public base class shows. */
  function membersOf(symbol) {
    if (!hasInstances(symbol)) return [];
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    const isBoilerplate = (member) => type.getProperty('message') && OF_EVERY_ERROR.has(member.name);
    const isInherited = (member) =>
      basesOf(symbol).some((base) => base.getProperty(member.name)?.declarations?.[0] === member.declarations[0]);
    return type.getProperties().filter((member) => isShown(member) && !isBoilerplate(member) && !isInherited(member));
  }

  function itemsOf({section, entry, name, symbol}) {
    // Headings make the links, so each differs from the others in more than its case.
    const isTaken = values.find((value) => value.name === name).entry !== entry;
    const describe = (fullName, described, owner) => ({
      section,
      entry,
      name: fullName,
      heading: `${described.flags & ts.SymbolFlags.Class ? 'class ' : ''}${fullName}${isTaken ? ` (${entry})` : ''}`,
      signatures: signaturesOf(checker, fullName, described),
      text: textOf(described),
      examples: documented(described)
        .getJsDocTags()
        .filter((tag) => tag.name === 'example')
        .map((tag) => withImports(ts.displayPartsToString(tag.text), entry, values)),
      file: declarationOf(described).getSourceFile(),
      symbol: described,
      bases: basesOf(described).map((base) => base.symbol),
      owner,
    });
    const own = describe(name, symbol);
    return [
      own,
      ...staticsOf(symbol).map((member) => describe(`${name}.${member.name}`, member)),
      ...membersOf(symbol).map((member) => describe(`${name}#${member.name}`, member, own)),
    ];
  }

  const placed = values.map((value) => ({...value, ...placeOf(value)})).sort((a, b) => a.rank - b.rank);
  const items = placed.flatMap(itemsOf);
  return [...items, ...namedTypes(program, items)];
}
