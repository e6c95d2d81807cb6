import type { AlertHandler } from '../alert.js';
import type { Channel } from './channel.js';

/** Instances know a handler by its class name, and by its place among those of that name. */
export function handlerChannel(handler: AlertHandler, earlier: readonly AlertHandler[]): Channel {
  const nameOf = (each: AlertHandler): string => each.constructor?.name ?? 'Object';
  const namesakes = earlier.filter((each) => nameOf(each) === nameOf(handler));
  return {
    name: `the alert handler ${nameOf(handler)}`,
    destination: `${nameOf(handler)} ${namesakes.length}`,
    readByPeople: false,
    send: async ([alert]) => void (await handler.handleAlert(alert!)),
  };
}
