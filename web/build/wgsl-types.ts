// Writes WGSL declarations from C++ ones, so that the shaders and the core cannot disagree about them.

/** The C++ types that WGSL has built in. Each has the same size and alignment in both. */
const BUILT_IN: Record<string, string> = {
  "std::int32_t": "i32",
  float: "f32",
  "alignas(8) Size": "vec2i",
  Point: "vec2i",
  Strides: "vec4i",
};

const withoutComments = (source: string) => source.replace(/\/\/.*/g, "");
const upperSnakeCase = (name: string) => name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toUpperCase();

/** Every struct of a header. Throws for a member that it cannot translate. */
export function wgslStructs(header: string): string {
  const source = withoutComments(header);
  const structs = [...source.matchAll(/^struct (?:alignas\(\w+\) )?(\w+) \{([^}]*)\};/gm)].filter(
    ([, name]) => !BUILT_IN[name!],
  );
  const isAligned = (type: string) => source.includes(`struct alignas(16) ${type} {`);

  function memberOf(declaration: string, index: number): string {
    const [, type = "", name] = /^(.+?) (\w+)(?: = .+)?$/.exec(declaration) ?? [];
    const [, element = type, length] = /^std::array<(\w+), (\w+)>$/.exec(type) ?? [];
    // The first member's alignment rounds the struct's size up, as `alignas` does.
    if (BUILT_IN[type]) return `${index === 0 ? "@align(16) " : ""}${name}: ${BUILT_IN[type]}`;
    if (BUILT_IN[element] || !isAligned(element)) throw new Error(`WGSL has no type for "${declaration}".`);
    // Firefox does not pass a member's alignment up to its struct, so each use of a struct repeats it.
    if (!length) return `@align(16) ${name}: ${element}`;
    const count = new RegExp(`constexpr int ${length} = (\\d+);`).exec(source)?.[1] ?? length;
    return `@align(16) ${name}: array<${element}, ${count}>`;
  }

  return structs
    .map(([, name, body]) => {
      const declarations = body!.split(";").map((declaration) => declaration.trim());
      return `struct ${name} { ${declarations.filter(Boolean).map(memberOf).join(", ")} }`;
    })
    .join("\n");
}

/** A constant for each enumerator, such as PADDING_ZEROS. An enum that is just called `Kind` takes `owner` as its name. */
export function wgslEnumerators(header: string, owner: string): string {
  return [...withoutComments(header).matchAll(/enum class (\w+)[^{]*\{([^}]*)\}/g)]
    .flatMap(([, name, body]) => {
      if (body!.includes("=")) throw new Error(`The enumerators of ${name} must count from 0.`);
      const prefix = upperSnakeCase(name === "Kind" ? owner : name!);
      return body!
        .match(/\w+/g)!
        .map((member, value) => `const ${prefix}_${upperSnakeCase(member)} = ${value};`);
    })
    .join("\n");
}
