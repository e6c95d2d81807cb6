import { z } from 'zod';

/** The messages here complete the sentence "option cannot be value: ...". */

export const flag = z.boolean({ error: 'expected true or false' });
export const text = z.string({ error: 'expected text' });
export const word = text.trim().min(1, { error: 'expected text that is not blank' });
export const textMap = z.record(z.string(), text, { error: 'expected keys with text values' });

export function wholeNumber(least: number, most?: number): z.ZodNumber {
  const error = `expected a whole number ${most === undefined ? `of at least ${least}` : `from ${least} to ${most}`}`;
  return z
    .number({ error })
    .min(least, { error, abort: true })
    .max(most ?? Number.MAX_SAFE_INTEGER, { error, abort: true })
    .int({ error });
}

export const positiveNumber = z.number({ error: 'expected a number above 0' }).positive('expected a number above 0');

export function list<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item, { error: 'expected a list' });
}

/** Turns a parser that throws into a transform that reports the parser's message. */
export function parsedBy<Input, Output>(
  parse: (input: Input) => Output,
): (input: Input, context: z.RefinementCtx<Input>) => Output {
  return (input, context) => {
    try {
      return parse(input);
    } catch (error) {
      context.addIssue({ code: 'custom', message: (error as Error).message });
      return z.NEVER;
    }
  };
}
