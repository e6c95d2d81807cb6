import type { DynamicModule } from '@nestjs/common';
import { type ConfigFactory, ConfigModule, registerAs } from '@nestjs/config';
import { z } from 'zod';

/** Relative to the working directory, which is the top of the repository. */
export const CONFIG_FOLDER = 'apps/inventory-sync';

/** The message names the variable and leaves its value out, since a URL may hold a password. */
function variable<Value>(name: string, schema: z.ZodType<Value>, expected: string): Value {
  const { success, data } = schema.safeParse(process.env[name] || undefined);
  if (!success) throw new Error(`Set ${name} to ${expected}. See ${CONFIG_FOLDER}/.env.example`);
  return data;
}

export const redisSettings = registerAs('redis', () => ({
  url: variable('REDIS_URL', z.url({ protocol: /^rediss?$/ }), 'a URL such as redis://host:6379'),
}));

export const mysqlSettings = registerAs('mysql', () => ({
  url: variable('MYSQL_URL', z.url({ protocol: /^mysql$/ }), 'a URL such as mysql://user:password@host:3306/database'),
}));

export const httpSettings = registerAs('http', () => ({
  host: process.env.HTTP_HOST || '127.0.0.1',
  port: variable('HTTP_PORT', z.coerce.number().int().min(0).max(65_535).default(3000), 'a port from 0 to 65535'),
}));

/** Reads `.env`, then runs the factories. */
export function configModule(...load: ConfigFactory[]): Promise<DynamicModule> {
  return ConfigModule.forRoot({ isGlobal: true, envFilePath: `${CONFIG_FOLDER}/.env`, load });
}
