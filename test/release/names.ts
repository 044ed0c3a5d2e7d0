// Names every part of the packages' API as a path from an export, so that a private type may be renamed or moved.
// A path's steps are separated by spaces: `.member`, `[]` for a record's values, `(0)` for a parameter, `()` for a
// result, and `"word"` for a literal.
import ts from 'typescript';
import { entryPoints, isOurs, programOf } from './program.ts';

/** Loads the API from source. */
export function loadApi() {
  const program = programOf(entryPoints.map(({ file }) => file));
  const checker = program.getTypeChecker();

  /** An entry point's exports, as steps. A value is `name`, and a type is `type:name`. */
  function* exportsOf(file: string) {
    for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) {
      const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const isTypeOnly = exported.declarations.some(ts.isTypeOnlyExportDeclaration);
      if (symbol.flags & ts.SymbolFlags.Value && !isTypeOnly) yield [exported.name, checker.getTypeOfSymbol(symbol)];
      if (symbol.flags & ts.SymbolFlags.Type) yield [`type:${exported.name}`, checker.getDeclaredTypeOfSymbol(symbol)];
    }
  }

  const isVisible = (declaration: ts.Declaration) =>
    isOurs(declaration) &&
    !(ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier);
  // A member of a record, or of a type that is inferred from a destructured parameter, has no declaration.
  const isPublic = ({ name, declarations = [] }: ts.Symbol) =>
    !/^(#|__@|prototype$)/.test(name) && declarations.every(isVisible);

  /** The types that a type wraps: a union's members, a type parameter's constraint, or the `T` of `Promise<T>`. */
  function partsOf(type: ts.Type) {
    if (type.isUnionOrIntersection()) return type.types;
    if (type.flags & ts.TypeFlags.Instantiable) return [checker.getBaseConstraintOfType(type) ?? type];
    const isForeignGeneric = type.objectFlags & ts.ObjectFlags.Reference && !type.symbol?.declarations?.some(isOurs);
    return isForeignGeneric ? checker.getTypeArguments(type) : undefined;
  }

  /** The steps that lead on from a type. Wrappers are looked through. */
  function* stepsFrom(type: ts.Type, skip: (type: ts.Type) => boolean, within = new Set()) {
    if (within.has(type)) return;
    within.add(type);
    if (type.isStringLiteral()) return yield [JSON.stringify(type.value)];
    const parts = partsOf(type);
    for (const part of parts ?? []) if (!skip(part)) yield* stepsFrom(part, skip, within);
    if (parts || !(type.flags & ts.TypeFlags.Object)) return;

    for (const member of type.getProperties().filter(isPublic)) {
      yield [`.${member.name}`, checker.getNonNullableType(checker.getTypeOfSymbol(member))];
    }
    for (const index of checker.getIndexInfosOfType(type)) yield ['[]', index.type];
    for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
      for (const [index, parameter] of signature.parameters.entries()) {
        yield [`(${index})`, checker.getNonNullableType(checker.getTypeOfSymbol(parameter))];
      }
      yield ['()', signature.getReturnType()];
    }
  }

  const roots = new Map(entryPoints.map(({ specifier, file }) => [specifier, [...exportsOf(file)]]));

  return {
    /** Every part of the API. A type that several paths lead to is spelt out once, under the shortest. */
    all() {
      const paths = [...roots].flatMap(([specifier, steps]) =>
        steps.map(([step, type]) => ({ path: `${specifier} ${step}`, type, isExport: true })),
      );
      const listed = new Set(paths.map(({ type }) => type));
      const isListed = (type) => listed.has(type) && !type.isStringLiteral();
      // The loop also visits the paths that it adds.
      for (const { path, type, isExport } of paths) {
        if (!type || (isListed(type) && !isExport)) continue;
        listed.add(type);
        for (const [step, next] of stepsFrom(type, isListed)) paths.push({ path: `${path} ${step}`, type: next });
      }
      return paths.map(({ path }) => path).filter((path) => !path.endsWith('()'));
    },

    /** Whether a path exists. */
    has(path: string) {
      const [specifier, ...wanted] = path.match(/"(?:[^"\\]|\\.)*"|\S+/g);
      let offered = roots.get(specifier) ?? [];
      return wanted.every((name) => {
        const taken = offered.filter(([step]) => step === name);
        offered = taken.flatMap(([, type]) => (type ? [...stepsFrom(type, () => false)] : []));
        return taken.length > 0;
      });
    },
  };
}
