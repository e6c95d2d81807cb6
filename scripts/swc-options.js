/** One set of compiler options for the package and for Jest, so that tests run the code that ships. */
export function swcOptions(moduleType) {
  return {
    swcrc: false,
    module: { type: moduleType },
    jsc: {
      target: 'es2023',
      parser: { syntax: 'typescript', decorators: true },
      transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
      keepClassNames: true,
    },
  };
}
