import type { Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';

/** Keeps a session in the browser. */
export class SessionCookie {
  constructor(
    private readonly name: string,
    private readonly lifetimeMilliseconds: number,
  ) {}

  read(http: Context): string | undefined {
    return getCookie(http, this.name);
  }

  /** No value clears it. */
  write(http: Context, value?: string): void {
    // Behind a proxy that ends TLS, the browser's own `Origin` still tells.
    const protocols = [http.req.url, http.req.header('Origin'), http.req.header('X-Forwarded-Proto')];
    setCookie(http, this.name, value ?? '', {
      // With no path, the browser takes the folder of this request: the API's, wherever a proxy has put it.
      path: undefined,
      httpOnly: true,
      sameSite: 'Strict',
      secure: protocols.some((protocol) => protocol?.startsWith('https')),
      maxAge: value ? Math.floor(this.lifetimeMilliseconds / 1000) : 0,
    });
  }
}
